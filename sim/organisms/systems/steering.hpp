#pragma once

#include "sim/organisms/senses/percepts.hpp"
#include "sim/organisms/stores/population.hpp"
#include "sim/settings/kernel_choice.hpp"

// The built-in behaviors: a turn and a thrust from what an organism senses. Each turns from a threat before
// anything else, if its species flees any.
namespace loam::steering {

using Steer = void(const SpeciesBlock& block, std::uint64_t tick, const Percepts& percepts, Writes turn,
                   Writes thrust);
Steer* forage(KernelChoice choice);
Steer* flock(KernelChoice choice);

}  // namespace loam::steering
