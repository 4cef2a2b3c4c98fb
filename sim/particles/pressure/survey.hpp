#pragma once

#include "core/isa.hpp"
#include "sim/particles/grid/ground.hpp"
#include "sim/particles/pressure/tract.hpp"

namespace loam {

// Finds the pieces of bodies in those rows of a chunk that its tract names. It reads the chunks around.
// Returns whether a drop may be waiting for its turn.
using Survey = bool(const Ground& ground, ChunkCoord chunk, bool with_drops, TractDraft& tract);

Survey* survey_for(Isa isa);

}  // namespace loam
