#pragma once

#include <cstdint>
#include <vector>

#include "sim/particles/pressure/body_tree.hpp"
#include "sim/particles/pressure/surface.hpp"

namespace loam {

// Levels the bodies of resting liquid and gas. A body may be as wide as the world, so its steps are made in a
// serial phase. reference/pressure_rule.cpp states the rule.
class Pressure {
 public:
  Pressure(Ground& ground, BodyTree& tree) : ground_(ground), tree_(tree) {}

  // Returns the number of moves.
  std::uint64_t press();

 private:
  // So many cells along a row, from this one.
  struct Stretch {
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

  // Where a body's cells come from, or go to: first its ends, then its surface.
  struct Queue {
    std::vector<Stretch> ends;  // The next is the last.
    Surface surface;
    Stretch current;

    bool advance(int up);
  };

  void collect_ends(PieceRef piece, int up, int top, int low);
  std::int64_t share_among_ends(PieceRef body, std::int64_t cells);
  std::uint64_t level(PieceRef body);
  bool can_give(CellCoord cell, Cell material, int up) const;
  void lift_column(CellCoord foot, Cell material, int up);

  Ground& ground_;
  BodyTree& tree_;
  std::vector<PieceRef> uneven_;
  std::vector<End> ends_;
  Queue sources_;
  Queue targets_;
};

}  // namespace loam
