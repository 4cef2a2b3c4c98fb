#pragma once

#include "core/isa.hpp"
#include "sim/particles/grid/ground.hpp"

namespace loam {

// Finds out what is at rest, once everything has moved.
class Footing {
 public:
  Footing(Ground& ground, Isa isa);

  // After the chunk beneath. Returns whether the chunk was due.
  bool settle(ChunkCoord chunk);

 private:
  Ground& ground_;
  void (*settle_rows_)(Ground& ground, ChunkCoord chunk, Mask rows);
};

}  // namespace loam
