#pragma once

#include "loam/controller.hpp"
#include "sim/organisms/ecosystem.hpp"

// System 3: a turn and a thrust for each organism.
namespace loam::decision {

// Writes the turn that would face the remembered food, at least for those that see it.
using Aim = void(const OrganismBlock& block, const LaneSet& seeing, Writes turn);
Aim* aim(KernelChoice choice);

// The next two get the turns that Aim wrote.

// Those that see food make for it. The others wander, each with the stream's next draw.
void forage(const Ecosystem& world, const OrganismBlock& block, const LaneSet& seeing, RandomStream stream,
            const Steering& steering);

// Throws SimulationError if the controller throws, or writes a number that is not finite.
void consult(const Controller& controller, const Ecosystem& world, const OrganismBlock& block,
             const LaneSet& seeing, const Steering& steering);

}  // namespace loam::decision
