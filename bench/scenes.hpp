#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "loam/settings.hpp"

namespace loam::bench {

// A stretch of a world's life in which it neither sleeps nor dies out.
struct Scene {
  std::string name;
  Settings settings;
  std::uint64_t warmup;
  std::uint64_t ticks;
};

// The steady scene of each layer, grown by `size`.
std::vector<Scene> steady_scenes(std::uint64_t size);
// Those that strain one part of the engine.
std::vector<Scene> hard_scenes();
// A drop every four ticks into an ocean that all but fills a square world.
Scene ocean_drip(int side);

}  // namespace loam::bench
