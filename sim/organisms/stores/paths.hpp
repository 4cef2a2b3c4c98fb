// Where organisms went within a tick, for continuous collision detection: a meal or a catch counts the whole
// stride, so that a fast mover steps over nothing.
//
// Most strides are straight, and follow from the place and velocity at their end. Only the others are stored.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <span>
#include <vector>

#include "sim/organisms/stores/organism_store.hpp"
#include "sim/organisms/stores/space.hpp"

namespace loam {

// A block lists them by lane, and then by time.
struct Waypoint {
  std::size_t lane;
  double time;  // A share of the tick. Each path starts at 0 and ends at 1.
  Point place;
};

// One organism's. On a torus it leads to its end in a straight line, and so may start outside the world.
class Path {
 public:
  Path(const OrganismBlock& block, std::size_t lane, double dt, std::span<const Waypoint> bent)
      : points_(std::ranges::equal_range(bent, lane, {}, &Waypoint::lane)) {
    if (!points_.empty()) return;
    const Point end = block.positions()[lane];
    straight_ = {{{lane, 0, along(end, {block.vx[lane], block.vy[lane]}, -dt)}, {lane, 1, end}}};
    points_ = straight_;
  }
  Path(const Path&) = delete;
  Path& operator=(const Path&) = delete;

  Point end() const { return points_.back().place; }
  // Of all that lies within the margin of it.
  Box bounds(double margin) const {
    Box box = Box::around(end(), margin);
    for (const Waypoint& it : points_) {
      box.widen({it.place.x - margin, it.place.y - margin});
      box.widen({it.place.x + margin, it.place.y + margin});
    }
    return box;
  }
  // No part of it is further from its end.
  double extent() const {
    double farthest = 0;
    for (const Waypoint& it : points_) farthest = std::max(farthest, squared_distance(it.place, end()));
    return std::sqrt(farthest);
  }

  // Whether it comes within the reach of a place, at a point for which has_view(point) holds.
  bool reaches(Point place, double reach, auto has_view) const {
    const auto reaches_from = [&](Point it) {
      return squared_distance(it, place) <= reach * reach && has_view(it);
    };
    if (reaches_from(end())) return true;
    for (std::size_t leg = 1; leg < points_.size(); ++leg) {
      const Point from = points_[leg - 1].place;
      const Point way = offset_between(from, points_[leg].place);
      const double ahead = dot(offset_between(from, place), way);
      if (ahead < squared_length(way) &&
          reaches_from(ahead > 0 ? along(from, way, ahead / squared_length(way)) : from))
        return true;
    }
    return false;
  }

  // Calls visit(from, until, own_place, other_place) for each span of time in which the other is within the
  // reach, with their places halfway through it. `shift` moves the other, to its copy on a torus.
  void for_each_contact(const Path& other, Point shift, double reach, auto visit) const {
    const auto gap_at = [&](double time) {
      return along(offset_between(at(time), other.at(time)), shift, 1);
    };
    for (double start = 0; start < 1;) {
      const double stop = std::min(next_bend(start), other.next_bend(start));
      const Point gap = gap_at(start);
      if (const auto [enters, leaves] = within(gap, offset_between(gap, gap_at(stop)), reach);
          enters <= leaves) {
        const double from = start + enters * (stop - start);
        const double until = start + leaves * (stop - start);
        visit(from, until, at((from + until) / 2), other.at((from + until) / 2));
      }
      start = stop;
    }
  }

 private:
  // The shares of the way between which a point is within the reach of the origin. The first is greater if it
  // never is.
  static std::pair<double, double> within(Point from, Point way, double reach) {
    const double length = squared_length(way);
    if (length == 0) return {0, squared_length(from) <= reach * reach ? 1 : -1};
    const double nearest = -dot(from, way) / length;
    const double spare = reach * reach - squared_length(along(from, way, nearest));
    if (!(spare >= 0)) return {0, -1};
    const double half = std::sqrt(spare / length);
    return {std::max(nearest - half, 0.0), std::min(nearest + half, 1.0)};
  }

  const Waypoint* after(double time) const {
    return &*std::ranges::upper_bound(points_, time, {}, &Waypoint::time);
  }
  double next_bend(double time) const { return after(time)->time; }
  Point at(double time) const {
    if (time >= 1) return end();
    const Waypoint& to = *after(time);
    const Waypoint& from = *(&to - 1);
    return along(from.place, offset_between(from.place, to.place),
                 (time - from.time) / (to.time - from.time));
  }

  std::array<Waypoint, 2> straight_;
  std::span<const Waypoint> points_;
};

// The paths of a block that has just moved.
struct Paths {
  const OrganismBlock& block;
  double dt;
  std::span<const Waypoint> bent;

  Path operator[](std::size_t lane) const { return {block, lane, dt, bent}; }
  // No part of any is further from its end, but for rounding.
  double longest() const {
    double longest = 0;
    for (std::size_t lane = 0; lane < block.count; ++lane)
      longest = std::max(longest, squared_length({block.vx[lane] * dt, block.vy[lane] * dt}));
    for (const Waypoint& point : bent)
      longest = std::max(longest, squared_distance(point.place, block.positions()[point.lane]));
    return std::sqrt(longest);
  }
};

}  // namespace loam
