#pragma once

#include <cstdint>
#include <vector>

#include "core/list.hpp"
#include "sim/particles/pressure/surface.hpp"
#include "sim/particles/pressure/transaction.hpp"

namespace loam {

// Makes one component's moves for a tick. It sees and changes cells only through its transaction.
class Leveler {
 public:
  Leveler(const ParticleGrid& grid, Transaction& transaction) : grid_(grid), transaction_(transaction) {}

  // Returns the number of moves.
  std::uint64_t level(PieceRef component);

 private:
  // So many cells along a row, from this one.
  struct CellRun {
    CellCoord cell;
    int dx = 0;
    int count = 0;
    int height = 0;

    void shorten() {
      cell.x += dx;
      --count;
    }
  };

  struct End {
    CellCoord cell;
    int side;
    int distance;
    int height;
    int pull;  // It takes if that is above 0, and otherwise gives.
  };

  // Where a component's cells come from, or go to: first its ends, then its surface.
  struct Queue {
    List<CellRun, 512> ends;  // The next is the last.
    Surface surface;
    CellRun current;

    bool advance(int up);
  };

  void collect_ends(PieceRef piece, int up, int top, int low);
  std::int64_t share_among_ends(PieceRef component, std::int64_t cells);
  bool can_give(CellCoord cell, Cell material, int up) const;
  void lift_column(CellCoord foot, Cell material, int up);

  const ParticleGrid& grid_;
  Transaction& transaction_;
  List<End, 512> ends_;
  Queue sources_;
  Queue targets_;
};

}  // namespace loam
