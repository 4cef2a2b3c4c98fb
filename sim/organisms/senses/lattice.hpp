#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "sim/organisms/stores/space.hpp"

namespace loam {

// Kin are sensed in whole steps, so that their sums are the same in any order and at any vector width. A step
// is the power of two that makes the founders' sight 2^17 to 2^18 steps long.
class Lattice {
 public:
  static constexpr double steps_per_heading = 1 << 14;

  // An organism as its kin see it. The position keeps its low bits, which is enough to subtract a near one.
  struct Mark {
    std::int32_t x, y;
    std::int32_t ahead_x, ahead_y;
  };

  Lattice(const Space& space, double founders_sight)
      : longest_(std::max(space.width, space.height)),
        step_(std::ldexp(
            1, std::max(std::ilogb(std::min(founders_sight, longest_)) - 17, std::ilogb(longest_) - 47))),
        steps_per_unit_(1 / step_),
        columns_(std::max<std::int64_t>(steps(space.width), 1)),
        rows_(std::max<std::int64_t>(steps(space.height), 1)) {}

  double step() const { return step_; }
  // The world's sides.
  std::int64_t columns() const { return columns_; }
  std::int64_t rows() const { return rows_; }

  std::int64_t steps(double coordinate) const {
    return static_cast<std::int64_t>(coordinate * steps_per_unit_);
  }
  // To the nearest, by way of a number that is never negative.
  static std::int16_t heading_steps(double part) {
    constexpr int lift = 1 << 15;
    constexpr double lift_and_a_half = lift + 0.5;
    return static_cast<std::int16_t>(static_cast<int>(part * steps_per_heading + lift_and_a_half) - lift);
  }
  Mark mark(Point at, std::int16_t ahead_x, std::int16_t ahead_y) const {
    return {static_cast<std::int32_t>(steps(at.x)), static_cast<std::int32_t>(steps(at.y)), ahead_x, ahead_y};
  }

  // Distances are compared as squares, in binary32.
  float squared_steps(double distance) const {
    const double length = std::min(distance, 2 * longest_) * steps_per_unit_;
    return static_cast<float>(length * length);
  }

 private:
  double longest_;
  double step_;
  double steps_per_unit_;
  std::int64_t columns_;
  std::int64_t rows_;
};

}  // namespace loam
