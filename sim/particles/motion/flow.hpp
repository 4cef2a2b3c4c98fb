#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "core/isa.hpp"
#include "sim/particles/grid/chunk_lists.hpp"
#include "sim/particles/grid/particle_grid.hpp"

namespace loam {

// Sideways moves. One stage plans them from the grid as it stands, and the next makes them. A move is planned
// by the chunk that it ends in.
class Flow {
 public:
  // The moves of one row. No two overtake each other, so at most one comes over the border.
  struct RowPlan {
    struct Crossing {
      std::int8_t side;   // Where it comes from.
      std::uint8_t from;  // A column of that chunk.
      std::uint8_t to;
      Cell mover;
      Cell displaced;
    };

    Mask steps = 0;  // Where moves by one cell end.
    Mask from = 0;   // Of the others: the n-th of these goes to the n-th of `to`.
    Mask to = 0;
    Mask wanted = 0;  // Where any move ends, even one that is called off.
    Crossing crossing{};
  };

  struct Kernels {
    // Appends a plan for each of these rows in which any draw could move something.
    ListedRows (*plan)(const ParticleGrid& grid, ChunkCoord chunk, Mask rows, std::vector<RowPlan>& plans);
    // Makes the moves that stay within the chunk, and returns their number.
    std::uint64_t (*move)(ParticleGrid& grid, ChunkCoord chunk, Mask rows, const RowPlan* plans);
  };

  Flow(ParticleGrid& grid, Isa isa, unsigned workers);

  void prepare() { plans_.prepare(); }
  bool plan(const jobs::Visit& visit);
  // Returns the number of moves.
  std::uint64_t move(ChunkCoord chunk);

  std::uint64_t held_bytes() const { return plans_.held_bytes(); }

 private:
  const RowPlan* plan_of(ChunkCoord chunk, int row) const;
  bool is_wanted(ChunkCoord chunk, int column, int row) const;
  std::uint64_t cross_borders(ChunkCoord chunk);

  ParticleGrid& grid_;
  Kernels kernels_;
  ChunkLists<RowPlan> plans_;
};

}  // namespace loam
