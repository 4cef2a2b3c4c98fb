#pragma once

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <limits>
#include <string>
#include <vector>

#include "loam/version.hpp"
#include "studies/soak/trend.hpp"
#include "studies/statistics.hpp"

namespace loam::studies {

// The lowest and highest that a count has been. Samples alone would show a quick cycle as a slow one.
struct Band {
  void add(std::uint64_t count) {
    low = std::min(low, count);
    high = std::max(high, count);
  }

  std::uint64_t low = std::numeric_limits<std::uint64_t>::max();
  std::uint64_t high = 0;
};

struct Bands {
  Band population;
  Band awake_chunks;
  std::vector<Band> species;
  Band awake_field_chunks;
};

// The world at the end of some ticks, and what those ticks cost.
struct Sample {
  std::uint64_t tick = 0;
  std::uint64_t stretch = 0;  // Which process took it, from 1.
  double seconds = 0;         // Spent stepping.
  double p50 = 0;
  double p99 = 0;
  double unit_cost = 0;  // A quick tick's seconds for each unit of work. Noise only ever adds time.
  std::uint64_t resident_bytes = 0;
  std::uint64_t held_bytes = 0;  // The part of those in the world's stores and lists that grow.
  std::uint64_t population = 0;
  std::uint64_t awake_chunks = 0;
  std::string hash;
  std::uint64_t rules = terrain_rules;
  std::vector<std::uint64_t> populations;  // Of each species.
  Bands bands;                             // Over those ticks.
  std::vector<double> measures;            // NaN for one without a value.
  std::uint64_t awake_field_chunks = 0;
};

// The ticks since the last sample, whichever processes ran them.
struct Interval {
  std::uint64_t last_tick = 0;
  std::uint64_t ticks = 0;
  double seconds = 0;
  double units = 0;  // Of work.
  DurationHistogram times;
  Bands bands;
};

// A stretch of the soak. A leak ends with its process, so each has its own trend.
struct Process {
  std::string machine;  // Those of one name should be as fast as each other.
  std::uint64_t ticks = 0;
  std::uint64_t readings = 0;
  Trend memory;  // In MB beyond the world's content.
};

inline double megabytes_beyond(std::uint64_t resident_bytes, std::uint64_t held_bytes) {
  return (static_cast<double>(resident_bytes) - static_cast<double>(held_bytes)) / 1e6;
}

// All that a soak has seen. A later process goes on from it.
struct SoakLog {
  // An empty one if there is no such file. Throws InputError if it is damaged.
  static SoakLog read(const std::filesystem::path& path);
  void write(const std::filesystem::path& path) const;

  std::vector<Process> processes;
  std::vector<std::uint64_t> checkpoints;     // The ticks of those that are kept, oldest first,
  std::vector<std::string> checkpoint_files;  // and their names.
  std::vector<std::string> spare_files;       // The soak's own too, but being written or removed.
  std::vector<Sample> samples;
  Interval interval;
  DurationHistogram tick_times;
  std::string breakage;           // The broken invariants or the failed rule, if there is any,
  std::uint64_t broken_tick = 0;  // when that was found,
  std::string broken_file;        // and the name of that state. A failed rule leaves none.
};

}  // namespace loam::studies
