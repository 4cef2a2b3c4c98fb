#include "bench/soak/soak_log.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "loam/error.hpp"
#include "sim/io/atomic_file.hpp"
#include "sim/io/files.hpp"

namespace loam::bench {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Sample, tick, stretch, seconds, p50, p99, unit_cost, resident_bytes,
                                   content_bytes, population, awake_chunks, hash)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(DurationHistogram, counts, worst)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SoakLog, stretches, checkpoints, samples, tick_times, breakage,
                                   broken_tick)

SoakLog SoakLog::read(const std::filesystem::path& path) {
  if (!exists(path)) return {};
  try {
    return nlohmann::json::parse(read_file(path, 1 << 24));
  } catch (const nlohmann::json::exception& fault) {
    throw InputError(fmt::format("{} is damaged: {}", path.string(), fault.what()));
  }
}

void SoakLog::write(const std::filesystem::path& path) const {
  write_atomically(path, nlohmann::json(*this).dump());
}

}  // namespace loam::bench
