#pragma once

#include "core/isa.hpp"
#include "sim/particles/grid/particle_grid.hpp"
#include "sim/particles/pressure/tile.hpp"

namespace loam {

// Finds the pieces of components in those rows of a chunk that its tile names. It reads the chunks around.
// Returns whether a drop may be waiting for its turn.
using LabelKernel = bool(const ParticleGrid& grid, ChunkCoord chunk, bool with_droplets, TileBuilder& tile);

LabelKernel* label_kernel_for(Isa isa);

}  // namespace loam
