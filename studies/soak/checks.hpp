#pragma once

#include <span>
#include <string>

#include "loam/world.hpp"
#include "studies/soak/soak_log.hpp"

namespace loam::studies {

struct Thresholds {
  double memory_growth_mb = 2;
  double slowdown = 2;
  bool allow_idle = false;
};

// From the best to the worst.
enum class Finding : std::uint8_t { passed, not_judged, failed };

struct Check {
  std::string name;
  Finding finding;
  std::string detail;
};

// Both fail only a trend that keeps rising, and pass only if they could judge most of the soak. A leak shows
// within processes, so their rate is applied to the whole. Speed is followed within each, and across those of
// one machine.
Check check_memory(const SoakLog& log, const Thresholds& thresholds);
Check check_speed(const SoakLog& log, const Thresholds& thresholds);

// Fails a world that is extinct, or that nothing will wake.
Check check_activity(const World& world, std::span<const Sample> samples, const Thresholds& thresholds);

}  // namespace loam::studies
