#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>

#include "loam/events.hpp"
#include "sim/particles/grid/cell_grid.hpp"

namespace loam {

// Walks the cells along a line, in the manner of Amanatides and Woo. It crosses edges and never a corner, so
// no wall is too thin to meet it. It starts in the world, and its caller stops at the wall around that at the
// latest.
class Ray {
 public:
  Ray(const CellGrid& cells, Point from, Point to)
      : x_(from.x, to.x, cells.width()),
        y_(from.y, to.y, cells.height()),
        lead_(x_.to_border * y_.length - y_.to_border * x_.length) {}

  // Into the next cell, or returns false if the line ends in this one.
  bool advance() {
    if (x_.cell == x_.last && y_.cell == y_.last) return false;
    // As arithmetic, since no processor could predict the staircase.
    sideways_ = static_cast<int>(y_.cell == y_.last) |
                (static_cast<int>(x_.cell != x_.last) & static_cast<int>(lead_ < 0));
    x_.cell += x_.step & -sideways_;
    y_.cell += y_.step & (sideways_ - 1);
    lead_ += lead_gains_[sideways_];
    return true;
  }

  CellCoord cell() const { return {x_.cell, y_.cell}; }

  // Of the last advance: whether it crossed an upright edge, the cell that it left, and at what share of the
  // line.
  bool went_sideways() const { return sideways_ != 0; }
  CellCoord last_cell() const {
    return went_sideways() ? CellCoord{x_.cell - x_.step, y_.cell} : CellCoord{x_.cell, y_.cell - y_.step};
  }
  double share() const {
    const Axis& it = went_sideways() ? x_ : y_;
    return std::min((it.to_border + (std::abs(it.cell - it.first) - 1)) / it.length, 1.0);
  }

 private:
  struct Axis {
    Axis(double from, double to, int side)
        : first(static_cast<int>(from)),
          last(to < 0 ? -1 : static_cast<int>(std::min<double>(to, side))),
          step(to < from ? -1 : 1),
          length(std::abs(to - from)),
          to_border(to < from ? from - first : first + 1 - from) {}

    int first, last, step;
    int cell = first;
    double length;
    double to_border;  // From the start.
  };

  Axis x_, y_;
  double lead_;  // Negative while the line meets an upright edge first.
  std::array<double, 2> lead_gains_{-x_.length, y_.length};
  int sideways_ = 0;
};

}  // namespace loam
