#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/chunk_coord.hpp"

namespace loam::jobs {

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

// One phase in one tick.
struct PhaseTime {
  std::string name;
  bool parallel = false;
  Interval whole;
  double planning = 0;  // The serial seconds at its start, in which it counted its jobs.
  std::size_t job_count = 0;
  std::vector<Interval> jobs;
  double critical_path = 0;  // The seconds of its longest chain of jobs that wait for each other.
  std::vector<ChunkTime> chunks;
};

}  // namespace loam::jobs
