#pragma once

#include <algorithm>
#include <cmath>
#include <limits>

#include "loam/events.hpp"

namespace loam {

inline double squared_length(Point offset) { return offset.x * offset.x + offset.y * offset.y; }

inline Point offset_between(Point from, Point to) { return {to.x - from.x, to.y - from.y}; }
inline double squared_distance(Point from, Point to) { return squared_length(offset_between(from, to)); }
inline double dot(Point a, Point b) { return a.x * b.x + a.y * b.y; }
inline Point along(Point from, Point way, double share) {
  return {from.x + way.x * share, from.y + way.y * share};
}

// With its edges.
struct Box {
  Point low, high;

  static Box around(Point center, double half) {
    return {{center.x - half, center.y - half}, {center.x + half, center.y + half}};
  }
  static constexpr Box everywhere() {
    constexpr double far = std::numeric_limits<double>::infinity();
    return {{-far, -far}, {far, far}};
  }

  bool contains(Point point) const {
    return point.x >= low.x && point.x <= high.x && point.y >= low.y && point.y <= high.y;
  }
  Box within(const Box& other) const {
    return {{std::max(low.x, other.low.x), std::max(low.y, other.low.y)},
            {std::min(high.x, other.high.x), std::min(high.y, other.high.y)}};
  }
  Point nearest_to(Point point) const {
    return {std::min(std::max(point.x, low.x), high.x), std::min(std::max(point.y, low.y), high.y)};
  }
  // Each corner is moved to the nearest place in the other.
  Box clamped_to(const Box& other) const { return {other.nearest_to(low), other.nearest_to(high)}; }
  Point size() const { return offset_between(low, high); }
  void widen(Point point) {
    low = {std::min(low.x, point.x), std::min(low.y, point.y)};
    high = {std::max(high.x, point.x), std::max(high.y, point.y)};
  }
};

// The world as a plane or a torus.
struct Space {
  double width;
  double height;
  bool wraps;

  // The shortest way, between two points in the world.
  [[gnu::always_inline]] Point offset(Point from, Point to) const {
    const Point plain = offset_between(from, to);
    return wraps ? Point{shortest(plain.x, width), shortest(plain.y, height)} : plain;
  }

  // A little more, so that a window of this size holds all that rounding may bring within the distance.
  double padded(double distance) const {
    return distance * (1 + 0x1p-20) + std::max(width, height) * 0x1p-48;
  }

  // On a torus, what lies over an edge is found by searching from a copy of the point that is moved by a
  // whole side. Calls visit(copy, columns, rows) for each copy that is within the radius of the world.
  template <class Visit>
  [[gnu::always_inline]] void for_each_copy(Point point, double radius, Visit visit) const {
    if (!wraps) return;
    const int left = width - point.x <= radius ? -1 : 0;
    const int right = point.x <= radius ? 1 : 0;
    for (int rows = height - point.y <= radius ? -1 : 0; rows <= (point.y <= radius ? 1 : 0); ++rows) {
      for (int columns = left; columns <= right; ++columns) {
        if (columns != 0 || rows != 0)
          visit(Point{point.x + columns * width, point.y + rows * height}, columns, rows);
      }
    }
  }

  // The place in [0, side] that a coordinate stands for on a ring of that length.
  static double wrapped(double coordinate, double side) {
    return std::clamp(coordinate - side * std::floor(coordinate / side), 0.0, side);
  }

 private:
  static double shortest(double offset, double side) {
    return offset - (offset > side / 2 ? side : 0) + (offset < -side / 2 ? side : 0);
  }
};

}  // namespace loam
