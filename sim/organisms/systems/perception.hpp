#pragma once

#include "sim/organisms/senses/food_search.hpp"
#include "sim/organisms/stores/target_cache.hpp"
#include "sim/settings/kernel_choice.hpp"

// System 2: each organism's target is the nearest food that it can see.
namespace loam::perception {

// Returns those that have one, and leaves it in the cache.
using Look = LaneSet(const FoodSearch& food, const Positions& positions, Reads sight, TargetCache& targets);
Look* look(KernelChoice choice);

}  // namespace loam::perception
