#include "studies/scale/memory_model.hpp"

#include <algorithm>

namespace loam::studies {

std::uint64_t MemoryModel::cache_of(unsigned threads) const {
  return caches[std::min<std::size_t>(threads, caches.size()) - 1];
}

bool MemoryModel::spills(unsigned threads, double size) const {
  return traffic && traffic->footprint * size > static_cast<double>(cache_of(threads));
}

double MemoryModel::bytes_of(const std::string& phase) const {
  double sum = 0;
  for (const auto& [name, bytes] : traffic->bytes) sum += phase.empty() || name == phase ? bytes : 0;
  return sum;
}

std::optional<double> MemoryModel::measured_bandwidth(unsigned threads) const {
  return bandwidths.contains(threads) ? std::optional(bandwidths.at(threads)) : std::nullopt;
}

std::optional<double> MemoryModel::peak_bandwidth() const {
  if (given_bandwidth || bandwidths.empty()) return given_bandwidth;
  return std::ranges::max_element(bandwidths, {}, [](const auto& it) { return it.second; })->second;
}

// However wide the memory is, a core draws no more than one did alone.
std::optional<double> MemoryModel::ceiling(unsigned cores) const {
  if (!spills(cores) || !bandwidths.contains(1)) return std::nullopt;
  const double of_the_cores = cores * bandwidths.at(1);
  return std::min(given_bandwidth ? of_the_cores : measured_bandwidth(cores).value_or(of_the_cores),
                  *peak_bandwidth());
}

}  // namespace loam::studies
