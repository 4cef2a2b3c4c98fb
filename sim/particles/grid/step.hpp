// The words between a rule and the engine. A rule reads a StepContext and returns a StepAction; the engine
// turns that into a Step, and only the engine writes.

#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <variant>

#include "core/dice.hpp"
#include "sim/particles/grid/cell_grid.hpp"

namespace loam {

// Keys that keep draws for different ends apart. Their values are part of every golden hash.
enum class Purpose : std::uint8_t {
  flow = 1,
  reaction,
  far_side,
  color_order,
  reaction_order,
  fill,
  caverns,
  tap
};

struct Offset {
  int dx = 0;
  int dy = 0;

  friend bool operator==(Offset, Offset) = default;
};

constexpr CellCoord operator+(CellCoord cell, Offset offset) {
  return {cell.x + offset.dx, cell.y + offset.dy};
}

struct Stay {};
// Trades places with something that gives way.
struct MoveTo {
  Offset target;
  int tail_dx = 0;  // The row's liquid as far as here follows, so this is the place that is left.
};
// A reaction that changes both cells.
struct ReplaceTarget {
  Offset target;
  Cell self_becomes;
  Cell target_becomes;
};
// A reaction that keeps its source. With no offset, a decay.
struct ConvertTarget {
  Offset target;
  Cell target_becomes;
};
using StepAction = std::variant<Stay, MoveTo, ReplaceTarget, ConvertTarget>;

// What a row's rules may read: it and the rows below and above, through its own chunk and the two beside.
class RowWindow {
 public:
  RowWindow(const CellGrid& grid, ChunkCoord chunk, int row)
      : origin_(cell_of(chunk, 0, row)),
        rows_{&grid.row(chunk, row - 1), &grid.row(chunk, row), &grid.row(chunk, row + 1)} {}

  CellCoord place(int column) const { return {origin_.x + column, origin_.y}; }
  const CellRow& row(int dy, int chunk_dx = 0) const { return CellGrid::beside(*rows_[dy + 1], chunk_dx); }
  // Columns run from -64 to 127.
  Cell at(int column, int dy) const { return row(dy, column >> chunk_shift)[column & last_column]; }

 private:
  CellCoord origin_;
  std::array<const CellRow*, 3> rows_;
};

// For the left and the right: a liquid that displaces this cell would find a drop further along the row.
using Outlook = std::array<Cell, 2>;
inline constexpr Cell no_drop = 255;
inline constexpr Outlook no_outlook = {no_drop, no_drop};

// A side is -1 for left and +1 for right.
constexpr int side_index(int side) { return side > 0 ? 1 : 0; }

// One cell's view of the world.
struct StepContext {
  const MaterialTable& materials;
  RowWindow window;
  Dice row_dice{0};             // Of this seed, tick, purpose and row of this chunk.
  Outlook beyond = no_outlook;  // What lies past the window's two ends.
  int favored_side = 1;         // The row's way to go when both drops are out of sight.
  int column = 0;

  Cell at(int dx, int dy) const { return window.at(column + dx, dy); }
  Cell self() const { return window.row(0)[column]; }
  CellCoord place() const { return window.place(column); }
  // How many cells of the window lie to this side.
  int sight(int side) const { return side > 0 ? 2 * chunk_side - 1 - column : chunk_side + column; }
  Dice dice(int roll = 0) const { return row_dice.with(roll * chunk_side + column); }
};

// An action in the world's coordinates. It happens only if both ends still hold what the rule saw.
struct Step {
  CellCoord from;
  CellCoord to;
  std::array<Cell, 2> before;
  std::array<Cell, 2> after;
  bool pressed = false;  // Its own material lay on top of `from`.

  bool is_possible(const CellGrid& cells) const { return cells[from] == before[0] && cells[to] == before[1]; }

  void write(CellGrid& cells) const {
    cells[from] = after[0];
    cells[to] = after[1];
  }
};

// A step that leaves its chunk, and every reaction, waits for a serial phase.
using DeferredStep = Step;

inline std::optional<Step> step_of(const StepAction& action, const StepContext& context) {
  const Cell self = context.self();
  const auto step = [&](int from_dx, Offset to, Cell self_becomes, Cell target_becomes) {
    const CellCoord here = context.place();
    return Step{here + Offset{from_dx, 0},
                here + to,
                {self, context.at(to.dx, to.dy)},
                {self_becomes, target_becomes},
                context.at(from_dx, 1) == self};
  };
  if (const auto* move = std::get_if<MoveTo>(&action)) {
    return step(move->tail_dx, move->target, context.at(move->target.dx, move->target.dy), self);
  }
  if (const auto* both = std::get_if<ReplaceTarget>(&action)) {
    return step(0, both->target, both->self_becomes, both->target_becomes);
  }
  if (const auto* one = std::get_if<ConvertTarget>(&action))
    return step(0, one->target, self, one->target_becomes);
  return std::nullopt;
}

}  // namespace loam
