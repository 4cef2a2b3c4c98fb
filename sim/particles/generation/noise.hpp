#pragma once

#include <array>
#include <cmath>
#include <utility>

#include "core/chunk_coord.hpp"
#include "core/dice.hpp"

namespace loam {

// Smooth value noise in [-1, 1]: a draw at each whole coordinate, and an S-curve between them.
class Noise {
 public:
  // Features are about so many cells wide and high.
  Noise(Dice dice, double width, double height) : dice_(dice), width_(width), height_(height) {}

  double along(int x) const {
    const Blend across = blend(x, width_);
    return mix(knot(across.knot, 0), knot(across.knot + 1, 0), across.share);
  }

  // Calls visit(row, values) for each row of a chunk. It draws only at the knots.
  template <class Visit>
  void over(ChunkCoord chunk, Visit visit) const {
    using Row = std::array<double, chunk_side>;
    const auto row_of_knots = [&](int knot_y) {
      Row row;
      std::array<double, 2> knots{};
      for (int column = 0, last = -1; column < chunk_side; ++column) {
        const Blend across = blend(chunk.x * chunk_side + column, width_);
        if (std::exchange(last, across.knot) != across.knot)
          knots = {knot(last, knot_y), knot(last + 1, knot_y)};
        row[column] = mix(knots[0], knots[1], across.share);
      }
      return row;
    };
    Row below{};
    Row above{};
    for (int row = 0, last = -1; row < chunk_side; ++row) {
      const Blend upward = blend(chunk.y * chunk_side + row, height_);
      if (std::exchange(last, upward.knot) != upward.knot) {
        below = row_of_knots(last);
        above = row_of_knots(last + 1);
      }
      Row values;
      for (int column = 0; column < chunk_side; ++column)
        values[column] = mix(below[column], above[column], upward.share);
      visit(row, values);
    }
  }

 private:
  struct Blend {
    int knot;
    double share;
  };

  static Blend blend(int cell, double spacing) {
    const double place = cell / spacing;
    const double t = place - std::floor(place);
    return {static_cast<int>(std::floor(place)), t * t * (3 - 2 * t)};
  }
  static double mix(double a, double b, double share) { return a + (b - a) * share; }
  double knot(int x, int y) const { return dice_.with(x, y).unit() * 2 - 1; }

  Dice dice_;
  double width_;
  double height_;
};

}  // namespace loam
