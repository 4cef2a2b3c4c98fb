#pragma once

#include "core/random_stream.hpp"
#include "loam/controller.hpp"
#include "sim/organisms/stores/population.hpp"
#include "sim/organisms/stores/target_cache.hpp"
#include "sim/settings/kernel_choice.hpp"

// System 3: a turn and a thrust for each organism.
namespace loam::decision {

// Writes the turn that would face the target, at least for those that see it.
using Aim = void(const Positions& positions, Reads heading, const TargetCache& targets, const LaneSet& seeing,
                 Writes turn);
Aim* aim(KernelChoice choice);

// The next two get the turns that Aim wrote.

// Those that see food make for it. The others wander, each with the stream's next draw.
void forage(const LaneSet& seeing, Reads wander, double dt, RandomStream stream, const Steering& steering);

// Adds the food to what the controller is told, and asks it.
void consult(const Controller& controller, std::uint32_t seed, Perception seen, const TargetCache& targets,
             const LaneSet& seeing, const Steering& steering);

// For a block whose species has orders, which are finite.
void obey(const StandingOrders& orders, std::size_t block, const Steering& steering);

// What a controller is told apart from its senses.
Perception introspect(const Troop& troop, std::uint64_t tick);
// Throws SimulationError if it throws, or writes a number that is not finite.
void ask(const Controller& controller, std::uint32_t seed, const Perception& seen, const Steering& steering);

}  // namespace loam::decision
