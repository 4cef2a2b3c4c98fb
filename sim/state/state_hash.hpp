#pragma once

#include <string>

#include "sim/state/capture.hpp"

// docs/determinism.md lays out the streams that these hash. Each throws SimulationError for a number that is
// not finite.
namespace loam {

std::string state_hash(const Layers& layers);
// Of one layer, which the world must have.
std::string life_hash(const Layers& layers);
std::string terrain_hash(const Layers& layers);
// Of the part of the organism layer that CodeByBryant/Evo also has.
std::string kernel_hash(const Layers& layers);

}  // namespace loam
