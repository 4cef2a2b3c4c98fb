#pragma once

#include <span>

#include "core/dice.hpp"
#include "sim/organisms/coupling/habitat.hpp"
#include "sim/organisms/stores/column.hpp"
#include "sim/settings/kernel_choice.hpp"

namespace loam::cell_search {

// For each organism, the cell of one of these materials whose center is nearest, of those within its radius
// and in view. Of several as near, the one with the lowest lot. Returns those who have found one.
using Nearest = LaneSet(const Habitat& habitat, std::span<const Cell> materials, const Positions& positions,
                        Reads radius, Dice lots, Column<CellCoord>& found);
Nearest* nearest(KernelChoice choice);

}  // namespace loam::cell_search
