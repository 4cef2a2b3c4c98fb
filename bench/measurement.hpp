#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/function_ref.hpp"
#include "sim/simulation.hpp"

namespace loam::bench {

inline constexpr unsigned most_predicted_cores = 64;

// What one phase cost over the timed ticks.
struct PhaseCost {
  std::string name;
  bool parallel = false;
  std::uint64_t jobs = 0;
  double seconds = 0;
  // From the times of single jobs. bound[p - 1] is the least that p cores could take: in each tick, what is
  // serial, plus the longer of the longest chain of jobs and an equal share of all.
  double serial_seconds = 0;
  std::array<double, most_predicted_cores> bound{};
};

struct Measurement {
  double seconds = 0;
  Work work;
  unsigned threads_used = 0;
  std::string hash;
  std::vector<PhaseCost> phases;
  bool ends_idle = false;  // Extinct, or with its terrain asleep.
};

// Creates the world, runs `warmup` ticks, and times the rest up to settings.ticks. Empty if `keep_going` says
// no.
std::optional<Measurement> measure(const Origin& origin, const Setup& setup, std::uint64_t warmup,
                                   jobs::Timing timing, FunctionRef<bool()> keep_going);

}  // namespace loam::bench
