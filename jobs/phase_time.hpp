#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace loam::jobs {

// Timing is off until asked for, since reading the clock would dominate a small world's tick.
enum class Timing : std::uint8_t { off, phases, jobs };

// In seconds since the graph was made.
struct Interval {
  unsigned thread = 0;
  double start = 0;
  double end = 0;

  double seconds() const { return end - start; }
};

// One phase in one tick.
struct PhaseTime {
  std::string name;
  bool parallel = false;
  Interval whole;
  double planning = 0;  // The serial seconds at its start, in which it counted its jobs.
  std::size_t job_count = 0;
  std::vector<Interval> jobs;  // Under Timing::jobs.
};

}  // namespace loam::jobs
