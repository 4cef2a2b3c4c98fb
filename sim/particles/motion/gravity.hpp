#pragma once

#include <cstdint>

#include "core/isa.hpp"
#include "sim/particles/grid/particle_grid.hpp"

namespace loam {

// Falling and rising, which run along columns. Each returns whether the chunk was due.
class Gravity {
 public:
  // What a chunk tells the next one in its column about the row between them.
  struct Carry {
    Mask has_made_way = 0;  // Cells other than air, which do not make way twice.
    Mask was_falling = 0;
  };

  // Each moves a chunk's cells, also into the chunk that went before it, and turns that one's carry into
  // its own. Returns the number of moves.
  struct Kernels {
    std::uint64_t (*fall)(ParticleGrid& grid, ChunkCoord chunk, Carry& carry);
    std::uint64_t (*rise)(ParticleGrid& grid, ChunkCoord chunk, Carry& carry);
  };

  Gravity(ParticleGrid& grid, Isa isa);

  // After the chunk beneath.
  bool fall(ChunkCoord chunk, std::uint64_t& moves);
  // After the chunk above.
  bool rise(ChunkCoord chunk, std::uint64_t& moves);

 private:
  struct Left {
    std::uint64_t tick = 0;
    Carry carry;
  };

  ParticleGrid& grid_;
  Kernels kernels_;
  ChunkPlane<Left> after_falling_;
  ChunkPlane<Left> after_rising_;
};

}  // namespace loam
