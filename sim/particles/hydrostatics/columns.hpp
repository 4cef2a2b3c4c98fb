// What the rules of pressure do to cells. They are written for a liquid. For a light gas all is upside down:
// its heights count downward, and "above" and "lighter" follow them.

#pragma once

#include "sim/particles/grid/cell_grid.hpp"
#include "sim/particles/grid/constants.hpp"

namespace loam {

// The grid itself, or a transaction on it.
class CellAccess {
 public:
  virtual ~CellAccess() = default;

  virtual Cell at(CellCoord cell) = 0;
  // These two take cells that have been read.
  virtual bool rests(CellCoord cell) = 0;
  virtual void swap_cells(CellCoord one, CellCoord other) = 0;
};

struct Liquid {
  Liquid(const MaterialTable& table, Cell own) : materials(table), material(own), up(table.up(own)) {}

  int height(CellCoord cell) const { return up * cell.y; }
  CellCoord above(CellCoord cell) const { return cell + Offset{0, up}; }
  CellCoord beneath(CellCoord cell) const { return cell + Offset{0, -up}; }
  bool displaces(Cell other) const { return materials.displaces(material, other); }
  // As oil does on water, and air does not.
  bool bears(Cell other) const {
    return displaces(other) && materials.is(other, materials.kind(material) & kinds::mobile);
  }

  const MaterialTable& materials;
  Cell material;
  int up;
};

inline bool is_resting(CellAccess& cells, const Liquid& liquid, CellCoord cell) {
  return cells.at(cell) == liquid.material && cells.rests(cell);
}

// A jet makes up for the tick without pressure, with a cell that has already fallen by one.
inline CellCoord next_in_jet(CellAccess& cells, const Liquid& liquid, CellCoord cell) {
  static_assert(rules::pressure_period == 2);
  return cells.at(liquid.beneath(cell)) == liquid.materials.air() ? liquid.beneath(cell) : cell;
}

// Brings the nearest air above down to the foot, by moving the lowest cell of each layer to that layer's top.
// Fails under a roof.
bool lift_column(CellAccess& cells, const Liquid& liquid, CellCoord foot);
// The reverse: the air at the foot goes up through all that the liquid bears.
void lower_column(CellAccess& cells, const Liquid& liquid, CellCoord foot);

}  // namespace loam
