#pragma once

#include <optional>
#include <span>

#include "core/dice.hpp"
#include "sim/organisms/coupling/habitat.hpp"
#include "sim/settings/kernel_choice.hpp"

namespace loam::cell_search {

// The cell of one of these materials whose center is nearest, of those within the radius and in view. Of
// several as near, the one with the lowest lot.
using Nearest = std::optional<CellCoord>(const Habitat& habitat, std::span<const Cell> materials, Point from,
                                         double radius, Dice lots);
Nearest* nearest(KernelChoice choice);

}  // namespace loam::cell_search
