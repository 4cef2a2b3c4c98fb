#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "core/isa.hpp"
#include "sim/particles/grid/chunk_lists.hpp"
#include "sim/particles/grid/ground.hpp"

namespace loam {

// Sideways moves. One stage plans them from the grid as it stands, and the next makes them. A move is planned
// by the chunk that it ends in.
class Flow {
 public:
  // The moves of one row. No two overtake each other, so the n-th of `from` goes to the n-th of `to`, and at
  // most one comes over the border.
  struct RowPlan {
    struct Crossing {
      std::int8_t side;   // Where it comes from, or 0 for none.
      std::uint8_t from;  // A column of that chunk.
      std::uint8_t to;
      Cell mover;
      Cell displaced;
    };

    Mask from = 0;
    Mask to = 0;
    Mask wanted = 0;  // Also by moves that are called off.
    std::uint8_t row = 0;
    Crossing crossing{};
  };

  // Appends a plan for each of these rows in which any draw could move something. Returns whether one
  // crosses.
  using Planner = bool(const Ground& ground, ChunkCoord chunk, Mask rows, std::vector<RowPlan>& plans);

  Flow(Ground& ground, Isa isa);

  void prepare(std::size_t stacks) { plans_.prepare(stacks); }
  bool plan(const jobs::Visit& visit);
  // Returns the number of moves.
  std::uint64_t move(ChunkCoord chunk);

  std::uint64_t held_bytes() const { return plans_.held_bytes(); }

 private:
  bool is_wanted(ChunkCoord chunk, int column, int row) const;

  Ground& ground_;
  Planner* planner_;
  ChunkLists<RowPlan> plans_;
};

}  // namespace loam
