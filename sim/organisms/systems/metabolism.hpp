#pragma once

#include <vector>

#include "sim/organisms/ecosystem.hpp"

// System 6: organisms pay for living, moving, their traits and harm, and grow older.
namespace loam::metabolism {

// Returns the grains of energy that they spent.
using Burn = std::uint64_t(const Ecosystem& world, const OrganismBlock& block, Writes energy, Writes age);
Burn* burn(KernelChoice choice);

// The verbose events. The first call comes before the burn, and the second after it.
void note_starts(const OrganismBlock& block, std::vector<Event>& events);
void note_ends(const OrganismBlock& block, std::vector<Event>& events);

}  // namespace loam::metabolism
