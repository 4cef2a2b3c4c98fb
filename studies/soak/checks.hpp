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

enum class Finding : std::uint8_t { passed, not_judged, failed };

struct Check {
  std::string name;
  Finding finding;
  std::string detail;
};

// A trend is judged within each process's stretch. Its first fifth is warm-up, and the rest is cut into four
// parts. It fails only if every part lies above the one before, which a noisy neighbor does not bring about.
Check check_memory(std::span<const Sample> samples, const Thresholds& thresholds);
Check check_speed(std::span<const Sample> samples, const Thresholds& thresholds);

// Fails a world that is extinct, or that nothing will wake.
Check check_activity(const World& world, std::span<const Sample> samples, const Thresholds& thresholds);

}  // namespace loam::studies
