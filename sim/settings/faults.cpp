#include "sim/settings/faults.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/text.hpp"
#include "loam/error.hpp"

namespace loam {

void Faults::add(const std::string& key, const std::string& message) {
  auto written = lines_.find(key);
  if (written == lines_.end()) written = lines_.find(key.substr(0, key.rfind('.')));
  const std::uint32_t line = written == lines_.end() ? 0 : written->second;

  std::string place;
  if (line != 0 && !source_.empty()) place = fmt::format("{}:{}: ", source_, line);
  if (written == lines_.end() && !source_.empty()) place = source_ + ": ";
  add_report(key, line, fmt::format("{}{}: {}", place, excerpt(key), message));
}

void Faults::add_report(const std::string& key, std::uint32_t line, const std::string& report) {
  if (faulty_.insert(key).second) faults_.push_back({line, report});
}

void Faults::add_conflict(std::initializer_list<std::string> keys, const std::string& message) {
  if (std::ranges::any_of(keys, [&](const std::string& key) { return has_fault(key); })) return;
  const auto* written = std::ranges::find_if(keys, [&](const std::string& key) { return was_written(key); });
  add(written == keys.end() ? *keys.begin() : *written, message);
}

void Faults::raise() const {
  constexpr std::size_t most_shown = 100;
  if (faults_.empty()) return;
  std::vector<Fault> ordered = faults_;
  std::ranges::stable_sort(ordered, {}, &Fault::line);
  ordered.resize(std::min(ordered.size(), most_shown));
  std::string report;
  for (const Fault& fault : ordered) report += fault.text + '\n';
  if (faults_.size() > most_shown) report += fmt::format("and {} more faults", faults_.size() - most_shown);
  throw InputError(std::string(trimmed(report)));
}

}  // namespace loam
