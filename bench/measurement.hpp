#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "bench/replay.hpp"
#include "core/function_ref.hpp"
#include "sim/simulation.hpp"

namespace loam::bench {

// On how many cores to replay each tick.
struct Forecast {
  std::vector<unsigned> cores;
  Overheads overheads;
};

// What one phase cost over the timed ticks.
struct PhaseCost {
  std::string name;
  bool parallel = false;
  std::uint64_t jobs = 0;
  double seconds = 0;
  double serial_seconds = 0;
  std::map<unsigned, double> predicted_seconds;  // By the cores of a forecast.
  std::uint64_t turns = 1;                       // In each tick, if it stands for several of one name.
};

struct Measurement {
  // The first of that name, which must be there.
  const PhaseCost& phase_named(std::string_view name) const;

  double seconds = 0;
  Work work;
  unsigned threads_used = 0;
  std::string hash;
  std::vector<PhaseCost> phases;
  bool ends_idle = false;          // Extinct, or without organisms and at rest.
  double interrupted_seconds = 0;  // With a forecast, those in which the thread was off its core.
};

// Creates the world, runs `warmup` ticks, and times the rest up to settings.ticks. Empty if `keep_going` says
// no. A forecast needs one thread, and the times of jobs.
std::optional<Measurement> measure(const Origin& origin, const Setup& setup, std::uint64_t warmup,
                                   jobs::Timing timing, FunctionRef<bool()> keep_going,
                                   const Forecast& forecast = {});

}  // namespace loam::bench
