#pragma once

#include "sim/organisms/life.hpp"
#include "sim/state/world_state.hpp"

// The table of tapes has one field: the whole tape of each organism in turn, by ascending id.
namespace loam::saved_tapes {

// If any species has a tape.
void declare(const Settings& settings, WorldState& state);
// If the state declares them.
void write(const Life& life, WorldState& state);
// The organisms must have been restored. Throws InputError if the tapes do not fit them.
void read(const WorldState& state, Life& life);

}  // namespace loam::saved_tapes
