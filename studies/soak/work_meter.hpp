#pragma once

#include <vector>

#include "loam/world.hpp"

namespace loam::studies {

// Counts what a world does in rough units of one forager's tick. A soak divides time by them, so that a world
// which has only become busier does not look slower.
class WorkMeter {
 public:
  explicit WorkMeter(const Settings& settings);

  // Call it after every tick.
  double units_of_tick(const World& world);
  // What a tick takes beyond those where kin crowd each other's sight. This walks the organisms.
  static double units_of_crowds(const World& world);

 private:
  std::vector<double> surcharges_;  // For an organism of each species.
  double counted_ = 0;
};

}  // namespace loam::studies
