#pragma once

#include "core/dice.hpp"
#include "sim/organisms/coupling/sought_cells.hpp"
#include "sim/organisms/stores/column.hpp"
#include "sim/settings/kernel_choice.hpp"

namespace loam::cell_search {

// For each organism, the sought cell whose center is nearest, of those within its radius
// and in view. Of several as near, the one with the lowest lot. Returns those who have found one.
using Nearest = LaneSet(const SoughtCells& sought, const Positions& positions, Reads radius, Dice lots,
                        Column<CellCoord>& found);
Nearest* nearest(KernelChoice choice);

}  // namespace loam::cell_search
