// The plain statement of the rules of matter. A rule reads a StepContext and returns a StepAction, and only
// the kernel writes. Pressure is no rule of one cell, and has its own file.

#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <variant>

#include "sim/particles/grid/constants.hpp"
#include "sim/particles/grid/particle_grid.hpp"

namespace loam::reference {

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
// Swaps places with something that gives way.
struct MoveTo {
  Offset target;
  int mover_dx = 0;  // Who goes there: this cell, or one behind it in its row.
};
// A reaction. With no offset, a decay.
struct ReplaceTarget {
  Offset target;
  std::array<Cell, 2> after;  // This cell, and the target.
};
using StepAction = std::variant<Stay, Wait, MoveTo, ReplaceTarget>;

// is_hit(contact, layers) says whether a dart of so many layers fires that contact of its chunk.
inline StepAction reaction_rule(const StepContext& it, Contact::Kind kind, auto is_hit) {
  const Offset target = Contact::partners[kind];
  const Cell other = it.at(target.dx, target.dy);
  const Transformation& change = it.materials().transformation(it.self(), other, kind == Contact::decay);
  if (!change.may_happen()) return Stay{};
  const Contact contact = Contact::at(it.place.column(), it.place.row(), kind);
  const bool fires = change.roll == Roll::each
                         ? Draws::roll_of(contact, it.draws().reaction(it.place.chunk())) <= change.odds
                         : is_hit(contact, change.dart_layers);
  if (!fires) return Wait{};
  if (it.self() == other && it.draws().contact(it.place, kind).with(0).coin())
    return ReplaceTarget{target, {change.other, change.self}};
  return ReplaceTarget{target, {change.self, change.other}};
}

// Looks back along the row for as long as the path goes on. It takes the last mover within a drawn depth, or
// else the first beyond it.
inline std::optional<int> mover_behind(const StepContext& it, int side, int reach, auto is_on_path,
                                       auto can_move) {
  const int wanted = it.draws().depth(it.place + Offset{side, 0}, reach - 1);
  std::optional<int> found;
  for (int depth = 0, dx = 0; depth < (found ? wanted + 1 : reach) && is_on_path(dx); ++depth, dx -= side) {
    if (can_move(dx)) found = dx;
  }
  return found;
}

// In matter that is sinking and has not come to rest, weight squeezes a liquid out to the air at the side.
// This is why none climbs inside a stream of sand.
inline std::optional<int> seeping_cell(const StepContext& it, int side) {
  if (it.at(side, 0) >= it.materials().first_heavy()) return std::nullopt;
  const auto is_loose = [&](int dx) { return it.is(dx, 0, kinds::heavy) && !it.rests(dx, 0); };
  return mover_behind(it, side, rules::seep_reach, is_loose, [&](int dx) {
    const bool is_held_up =
        it.motion(dx, 0) == MotionState::none && it.at(dx, -1) >= it.materials().first_heavy();
    const bool is_loaded = it.is(dx, 1, kinds::heavy) && it.at(dx, 1) >= it.at(dx, 0);
    return !it.is(dx, 0, kinds::powder) && is_held_up && is_loaded;
  });
}

// On a face that is too steep, a grain under load pushes its row outward, past grains that are falling there.
// So a heavy pour builds a heap and no tower.
inline std::optional<int> pushing_cell(const StepContext& it, int side) {
  const bool is_steep = it.gives_way(side, -1) || (it.is_alike(side, -1) && !it.rests(side, -1));
  if (!it.is(0, 0, kinds::powder) || it.gives_way(0, -1) || !is_steep) return std::nullopt;
  return mover_behind(
      it, side, rules::push_reach, [&](int dx) { return it.is_alike(dx, 0); },
      [&](int dx) { return it.rests(dx, 0) && it.is_alike(dx, 1); });
}

// A liquid that lies on its own kind is left to pressure.
inline bool slides(const StepContext& it, int side) {
  if (!it.rests(0, 0)) return false;
  const int up = it.materials().up(it.self());
  const bool has_drop = it.gives_way(side, -up);
  if (!it.is(0, 0, kinds::fluid)) return has_drop;
  return !it.is_alike(0, -up) && (has_drop || it.is_alike(0, up));
}

// Who takes the cell beside this one. Every move stays in its row, so none slips between two corners.
inline StepAction flow_rule(const StepContext& it, int side) {
  if (!it.gives_way(side, 0)) return Stay{};
  const Offset exit{side, 0};
  if (const auto dx = seeping_cell(it, side)) return MoveTo{exit, *dx};
  if (const auto dx = pushing_cell(it, side)) return MoveTo{exit, *dx};
  if (slides(it, side)) return MoveTo{exit};
  const bool is_adrift = it.is(0, 0, kinds::light) && it.is(0, 0, kinds::fluid) && !it.rests(0, 0);
  if (is_adrift && it.draws().drifts_into(it.place + exit)) return MoveTo{exit};
  return Stay{};
}

// Half speed through anything heavy makes a plume, where full speed makes stripes.
inline StepAction fall_rule(const StepContext& it) {
  if (!it.is(0, 0, kinds::heavy) || !it.gives_way(0, -1)) return Stay{};
  if (it.is(0, -1, kinds::heavy) && !it.draws().sinks(it.place)) return Wait{};
  return MoveTo{{0, -1}};
}

inline StepAction rise_rule(const StepContext& it) {
  if (it.is(0, 0, kinds::light) && it.gives_way(0, 1)) return MoveTo{{0, 1}};
  return Stay{};
}

// A liquid that has stopped, with something heavier on it and only grains or walls to both sides.
inline bool is_buried(const StepContext& it) {
  const bool is_liquid = it.is(0, 0, kinds::heavy) && !it.is(0, 0, kinds::powder);
  if (!is_liquid || !it.materials().displaces(it.at(0, 1), it.self()) || !it.is(0, 1, kinds::heavy))
    return false;
  for (int dx = -rules::flank; dx <= rules::flank; ++dx) {
    if (dx != 0 && !it.is(dx, 0, kinds::powder) && !it.materials().is_solid(it.at(dx, 0))) return false;
  }
  return it.rests(0, 0) || it.motion(0, 0) == MotionState::none;
}

// Buried liquid leaves a stream of any width. A face that is at rest holds, so a dam of sand does not leak.
inline StepAction eject_rule(const StepContext& it, int side) {
  int dx = side;
  while (it.is(dx, 0, kinds::heavy)) dx += side;
  if (it.gives_way(dx, 0) && !it.rests(dx - side, 0)) return MoveTo{{dx, 0}};
  return Stay{};
}

// Finds every component by flood fill, and lets its high cells swap places with low open ones. Returns
// the moves.
std::uint64_t press_components(ParticleGrid& grid);

}  // namespace loam::reference
