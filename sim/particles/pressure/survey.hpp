#pragma once

#include "core/isa.hpp"
#include "sim/particles/grid/ground.hpp"
#include "sim/particles/pressure/tract.hpp"

namespace loam {

// Finds the pieces of bodies in one chunk. It reads the chunks around, and fills a tract that is clear.
using Survey = void(const Ground& ground, ChunkCoord chunk, Tract& tract);

Survey* survey_for(Isa isa);

}  // namespace loam
