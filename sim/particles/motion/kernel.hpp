#pragma once

#include "core/isa.hpp"
#include "sim/particles/motion/chunk_pass.hpp"

namespace loam {

// The loops that move particles. The two sets give the same cells.
struct ParticleKernel {
  // Rows that are not due may be skipped, unless the pass changes the row beneath.
  // Returns the rows that it visited.
  Mask (*move_chunk)(ChunkPass& pass, Mask due);
  // Lets a chunk's bottom row fall into the chunk beneath, except where `held`. Returns where it fell.
  Mask (*drop_bottom_row)(Ground& ground, ChunkCoord chunk, Mask held);
};

ParticleKernel reference_particle_kernel();
ParticleKernel tuned_particle_kernel(Isa isa);

}  // namespace loam
