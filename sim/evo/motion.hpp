#pragma once

#include "sim/organisms/stores/population.hpp"
#include "sim/settings/kernel_choice.hpp"

// Evo's aiming and movement, with its trigonometry and its order of operations.
namespace loam::evo {

// Writes the turn that would face the cached target, at least for those that see it.
using Aim = void(const OrganismBlock& block, const LaneSet& seeing, Writes turn);
Aim* aim(KernelChoice choice);

// The world's edge stops them, and they keep their heading.
using Move = void(const SpeciesBlock& block, Reads turn, Reads thrust);
Move* move(KernelChoice choice);

}  // namespace loam::evo
