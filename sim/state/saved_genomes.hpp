#pragma once

#include "sim/organisms/life.hpp"
#include "sim/state/world_state.hpp"

// The table of genomes has one field: the whole genome of each organism in turn, by ascending id.
namespace loam::saved_genomes {

// If any species has a genome.
void declare(const Settings& settings, WorldState& state);
// If the state declares them.
void write(const Life& life, WorldState& state);
// The organisms must have been restored. Throws InputError if the genomes do not fit them.
void read(const WorldState& state, Life& life);

}  // namespace loam::saved_genomes
