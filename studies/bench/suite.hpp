#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "loam/settings.hpp"

namespace loam::studies {

// What one update is: a tick of a cell, awake or not, or of an organism that the world began with.
enum class WorkUnit : std::uint8_t { cell, organism };

struct SuiteWorld {
  std::string kind;
  bool is_large = false;  // Far beyond the caches.
  Settings settings;
  WorkUnit unit = WorkUnit::cell;
  std::uint64_t warmup = 0;
  std::uint64_t slices = 1;  // Each is timed by itself.
  std::uint64_t slice_ticks = 1;
  std::string hash;  // After the last slice.

  std::string name() const { return kind + (is_large ? "/large" : "/small"); }
  std::uint64_t timed_ticks() const { return slices * slice_ticks; }
  // In the timed ticks. The settings alone fix it, so that a build is judged only by its time.
  std::uint64_t updates() const;
};

struct Suite {
  std::uint64_t number = 0;
  double bytes_needed = 0;  // With the tuned kernels.
  std::vector<SuiteWorld> worlds;
};

// That of `loam bench`. Any change to a world, its ticks or its hash takes a new number.
Suite standard_suite();

}  // namespace loam::studies
