#pragma once

#include "core/isa.hpp"
#include "sim/particles/grid/particle_grid.hpp"

namespace loam {

// Finds out what is at rest, once everything has moved.
class Support {
 public:
  Support(ParticleGrid& grid, Isa isa);

  // After the chunk beneath. Returns whether the chunk was due.
  bool settle(ChunkCoord chunk);

 private:
  ParticleGrid& grid_;
  void (*settle_rows_)(ParticleGrid& grid, ChunkCoord chunk, Mask rows);
};

}  // namespace loam
