#pragma once

#include "sim/organisms/ecosystem.hpp"

// System 2: each organism's target is the nearest food that it can see.
namespace loam::perception {

// Returns those that have one, and leaves it in their memory.
using Look = LaneSet(const Ecosystem& world, const OrganismBlock& block, Memory& memory);
Look* look(KernelChoice choice);

}  // namespace loam::perception
