// The rule for a stride that may meet something: the world's edge, a wall or another material.
#pragma once

#include <vector>

#include "sim/organisms/coupling/habitat.hpp"
#include "sim/organisms/stores/paths.hpp"

namespace loam {

inline constexpr std::size_t most_digs = 32;  // In one stride.

struct Dig {
  std::size_t lane;
  CellCoord cell;
};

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
  // It digs through the cells that it can afford, and takes from its reserve only to escape burial. It adds
  // them to `digs`, and goes on as if they were gone, since a claimed cell is cleared whoever wins it.
  void cross_terrain(const Habitat& habitat, double energy, double reserve, std::vector<Dig>& digs);

  Point position;
  Point velocity;
  double heading;
  double harm = 0;  // The mean over the tick's time.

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
