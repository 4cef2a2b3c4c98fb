#include "studies/scale/analysis.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "jobs/cores.hpp"

namespace loam::studies {
namespace {

constexpr double noise_limit = 0.1;
constexpr double work_tolerance = 0.1;
constexpr double jobs_per_thread = 4;

const ScaleRow& base_of(const ScaleRow& row, const ScaleResult& result) {
  return *std::ranges::find(result.rows, row.weak, &ScaleRow::weak);
}

// Judged by the parallel phase that takes longest.
bool is_short_of_jobs(const ScaleRow& row, std::uint64_t ticks) {
  const bench::Measurement& run = row.repeats.front();
  const auto heaviest = std::ranges::max(
      run.phases, {}, [](const bench::PhaseCost& phase) { return phase.jobs > 0 ? phase.seconds : 0; });
  return run.threads_used < row.threads ||
         static_cast<double>(heaviest.jobs) <
             jobs_per_thread * row.threads * static_cast<double>(ticks * heaviest.turns);
}

bool has_unequal_work(const ScaleRow& row, const ScaleRow& base) {
  const auto differs = [&](std::uint64_t Work::* kind) {
    const double expected = static_cast<double>(base.repeats.front().work.*kind) * row.threads;
    return std::abs(static_cast<double>(row.repeats.front().work.*kind) - expected) >
           work_tolerance * expected;
  };
  return differs(&Work::organism_ticks) || differs(&Work::cell_moves) || differs(&Work::awake_chunk_ticks) ||
         differs(&Work::cell_updates);
}

}  // namespace

Gain gain_of(const ScaleRow& row, const ScaleResult& result, std::string_view phase) {
  const auto seconds_of = [&](const bench::Measurement& run) {
    return phase.empty() ? run.seconds : run.phase_named(phase).seconds;
  };
  const double threads = row.threads;
  std::vector<double> times;
  std::vector<double> base_times;
  std::vector<double> ratios;
  for (std::size_t i = 0; i < row.repeats.size(); ++i) {
    times.push_back(seconds_of(row.repeats[i]));
    base_times.push_back(seconds_of(base_of(row, result).repeats[i]) * (row.weak ? threads : 1));
    ratios.push_back(base_times.back() / times.back());
  }
  // The value is the ratio of the medians, so that a reader can check it. The interval is that of the pairs.
  Gain gain{estimate_median(times), estimate_median(ratios)};
  const double speedup = gain.speedup.value = median(base_times) / gain.seconds.value;
  gain.speedup.low = std::min(gain.speedup.low, speedup);
  gain.speedup.high = std::max(gain.speedup.high, speedup);
  gain.efficiency = speedup / threads;
  if (row.threads > 1) gain.serial_fraction = (1 / speedup - 1 / threads) / (1 - 1 / threads);
  return gain;
}

std::string warnings_for(const ScaleRow& row, const ScaleResult& result, std::uint64_t ticks) {
  const Estimate seconds = gain_of(row, result).seconds;
  std::vector<std::string_view> warnings;
  if (row.threads > jobs::usable_cores()) warnings.emplace_back("oversubscribed");
  if (seconds.high - seconds.low > noise_limit * seconds.value) warnings.emplace_back("noisy");
  if (row.threads > 1 && is_short_of_jobs(row, ticks)) warnings.emplace_back("short of jobs");
  if (row.weak && has_unequal_work(row, base_of(row, result))) warnings.emplace_back("unequal work");
  if (row.repeats.front().ends_idle) warnings.emplace_back("ends idle");
  return fmt::format("{}", fmt::join(warnings, ", "));
}

double fetchable_bytes(const ScaleResult& result, std::string_view phase) {
  double bytes = std::numeric_limits<double>::infinity();
  for (const ScaleRow& row : result.rows) {
    const auto bandwidth = result.memory.measured_bandwidth(row.threads);
    if (bandwidth && result.memory.spills(row.threads) && (!row.weak || row.threads == 1))
      bytes = std::min(bytes, *bandwidth * gain_of(row, result, phase).seconds.value);
  }
  return bytes;
}

Series measured_series(const ScaleResult& result, bool weak, bool as_efficiency) {
  Series series{weak ? "Weak" : "Strong"};
  for (const ScaleRow& row : result.rows) {
    if (row.weak != weak) continue;
    const Estimate speedup = gain_of(row, result).speedup;
    const double share = as_efficiency ? row.threads : 1;
    series.points.push_back(
        {static_cast<double>(row.threads), speedup.value / share, speedup.low / share, speedup.high / share});
  }
  return series;
}

}  // namespace loam::studies
