#pragma once

#include "core/isa.hpp"
#include "sim/particles/chunk_pass.hpp"

namespace loam {

// The loops of the particle layer. The two sets give the same cells.
struct ParticleKernel {
  // Rows that are not due may be skipped, unless the pass changes the row beneath.
  // Returns the rows that it visited.
  Mask (*move_chunk)(ChunkPass& pass, Mask due);
  // Lets a chunk's bottom row fall into the chunk beneath, except where `held`. Returns where it fell.
  Mask (*drop_bottom_row)(Ground& ground, ChunkCoord chunk, Mask held);
  // At least those cells of a row that could react to the right or upward, or decay.
  Mask (*unstable_cells)(const MaterialTable& materials, const RowWindow& window);
};

ParticleKernel reference_particle_kernel();
ParticleKernel tuned_particle_kernel(Isa isa);

}  // namespace loam
