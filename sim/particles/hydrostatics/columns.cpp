#include "sim/particles/hydrostatics/columns.hpp"

namespace loam {

bool lift_column(CellAccess& cells, const Liquid& liquid, CellCoord foot) {
  CellCoord air = foot;
  while (liquid.bears(cells.at(air))) air = liquid.above(air);
  if (!liquid.displaces(cells.at(air))) return false;
  while (air != foot) {
    CellCoord lowest = liquid.beneath(air);
    while (lowest != foot && cells.at(liquid.beneath(lowest)) == cells.at(lowest))
      lowest = liquid.beneath(lowest);
    cells.swap_cells(lowest, air);
    air = lowest;
  }
  return true;
}

void lower_column(CellAccess& cells, const Liquid& liquid, CellCoord foot) {
  for (CellCoord air = foot; liquid.bears(cells.at(liquid.above(air)));) {
    CellCoord highest = liquid.above(air);
    while (cells.at(liquid.above(highest)) == cells.at(highest)) highest = liquid.above(highest);
    cells.swap_cells(highest, air);
    air = highest;
  }
}

}  // namespace loam
