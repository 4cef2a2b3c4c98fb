// The rule for a stride that may meet something: the world's edge, a wall or another material.
#pragma once

#include <optional>
#include <vector>

#include "sim/organisms/coupling/habitat.hpp"
#include "sim/organisms/stores/paths.hpp"

namespace loam {

// One organism on its way. It bounces off walls as a billiard ball does, with the rest of its stride.
class Stride {
 public:
  // The velocity is that in the material where it starts. It adds its path to `bent`, unless that is
  // straight.
  Stride(std::size_t lane, Point start, Point start_velocity, double start_heading, double dt,
         std::vector<Waypoint>& bent)
      : position(start),
        velocity(start_velocity),
        heading(start_heading),
        lane_(lane),
        way_(along({}, velocity, dt)),
        start_(start),
        bent_(bent) {}

  void cross_open(const Space& space);
  // It stops to dig a cell that it can afford, and takes from its reserve only to escape burial.
  void cross_terrain(const Habitat& habitat, double energy, double reserve);

  Point position;
  Point velocity;
  double heading;
  double harm = 0;  // The mean over the tick's time.
  std::optional<CellCoord> digs;

 private:
  void advance(double share);
  bool bounce(bool is_sideways);
  void note_waypoint();
  void finish();

  std::size_t lane_;
  Point way_;             // What is left of it,
  double time_left_ = 1;  // and of the tick.
  int bounces_ = 0;
  Point start_;
  std::vector<Waypoint>& bent_;
};

}  // namespace loam
