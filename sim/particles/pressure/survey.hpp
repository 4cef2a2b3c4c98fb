#pragma once

#include "core/isa.hpp"
#include "sim/particles/grid/ground.hpp"
#include "sim/particles/pressure/tract.hpp"

namespace loam {

// Finds the pieces of bodies in one chunk. It reads the chunks around, and fills a tract that is clear.
// Returns whether it left out a small body, whose turn is in a later tick.
using Survey = bool(const Ground& ground, ChunkCoord chunk, Tract& tract);

Survey* survey_for(Isa isa);

}  // namespace loam
