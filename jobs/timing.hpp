#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/chunk_coord.hpp"

namespace loam::jobs {

class Stopwatch {
 public:
  double seconds() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start_ = Clock::now();
};

// Timing is off until asked for, since reading the clock would dominate a small world's tick. Each level
// includes those before it.
enum class Timing : std::uint8_t { off, phases, jobs, chunks };

// In seconds since the graph was made.
struct Interval {
  unsigned thread = 0;
  double start = 0;
  double end = 0;

  double seconds() const { return end - start; }
};

// One stage's work on one chunk.
struct ChunkTime {
  std::string_view stage;
  ChunkCoord chunk;
  Interval interval;
};

// Where a phase's jobs like to run, and what they wait for.
struct JobLinks {
  struct Job {
    std::uint32_t number;
    std::uint32_t awaited_end;  // Its part of `awaited` begins where that of the one before ends.
    double place;               // Each thread's home is an equal part of [0, 1).
  };

  std::vector<Job> jobs;  // In the order in which a thread tries them. Empty if none waits for another.
  std::vector<std::uint32_t> awaited;
};

// One phase in one tick.
struct PhaseTime {
  std::string name;
  bool parallel = false;
  Interval whole;
  double planning = 0;  // The serial seconds at its start, in which it counted its jobs.
  std::size_t job_count = 0;
  std::vector<Interval> jobs;
  JobLinks links;
  std::vector<ChunkTime> chunks;
};

}  // namespace loam::jobs
