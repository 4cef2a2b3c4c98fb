#pragma once

#include "sim/organisms/ecosystem.hpp"

// System 8: organisms die. A birth never kills its parent, so the dying can be found before the births.
namespace loam::death {

using FindDying = LaneSet(const Ecosystem& world, const OrganismBlock& block);
FindDying* find_dying(KernelChoice choice);

// Serial. The block still holds them afterwards.
void record(Ecosystem& world, const OrganismBlock& block, const LaneSet& dying);

}  // namespace loam::death
