// The words between a rule and the engine. A rule reads a StepContext and returns a StepAction, and only the
// engine writes.

#pragma once

#include <variant>

#include "sim/particles/grid/particle_grid.hpp"

namespace loam {

// One cell's view of the world. Outside it, all is wall.
struct StepContext {
  const ParticleGrid& grid;
  CellCoord place;

  const MaterialTable& materials() const { return grid.materials; }
  const Draws& draws() const { return grid.draws; }
  Cell at(int dx, int dy) const { return grid.cells[place + Offset{dx, dy}]; }
  Cell self() const { return at(0, 0); }
  MotionState motion(int dx, int dy) const { return grid.motion(place + Offset{dx, dy}); }
  bool rests(int dx, int dy) const { return motion(dx, dy) == MotionState::resting; }
  bool is(int dx, int dy, std::uint8_t kind) const { return materials().is(at(dx, dy), kind); }
  bool is_alike(int dx, int dy) const { return at(dx, dy) == self(); }
  bool gives_way(int dx, int dy) const { return materials().displaces(self(), at(dx, dy)); }
};

struct Stay {};
// Stays, although another draw might have changed that.
struct Wait {};
// Trades places with something that gives way.
struct MoveTo {
  Offset target;
  int mover_dx = 0;  // Who goes there: this cell, or one behind it in its row.
};
// A reaction. With no offset, a decay.
struct ReplaceTarget {
  Offset target;
  Cell self_becomes;
  Cell target_becomes;
};
using StepAction = std::variant<Stay, Wait, MoveTo, ReplaceTarget>;

}  // namespace loam
