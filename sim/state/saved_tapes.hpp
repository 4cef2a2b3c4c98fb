#pragma once

#include "sim/organisms/life.hpp"
#include "sim/state/world_state.hpp"

// Tapes as fields of the organisms' table: gene_0, gene_1, ... and then memory_0, memory_1, ... There are as
// many of each as the species with the most has. The other species hold 0 there.
namespace loam::saved_tapes {

void declare(const Settings& settings, WorldState& state);
// If the state declares them.
void write(const Life& life, WorldState& state);
// The organisms must have been restored. Throws InputError for a number that no tape could hold.
void read(const WorldState& state, Life& life);

}  // namespace loam::saved_tapes
