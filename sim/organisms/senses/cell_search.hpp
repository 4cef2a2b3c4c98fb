#pragma once

#include "core/dice.hpp"
#include "sim/organisms/coupling/habitat.hpp"
#include "sim/organisms/stores/paths.hpp"
#include "sim/settings/kernel_choice.hpp"

namespace loam {

// Materials that organisms look for.
struct SoughtCells {
  SoughtCells(const Habitat& within, const MaterialSet& members)
      : habitat(within),
        materials(members),
        planes(within.map() ? &within.map()->planes_of(members) : nullptr) {}

  const Habitat& habitat;
  MaterialSet materials;
  const SoughtPlanes* planes;  // For the tuned kernel.
};

namespace cell_search {

struct Query {
  const SoughtCells& sought;
  Positions positions;
  const Paths* paths;
  Reads radius;
  Dice priorities;
};

// For each organism, the sought cell whose center is nearest, of those within its radius and in view: from
// where it stands, or with `paths`, from anywhere along its path. Of several as near, the one with the lowest
// priority. Returns those who have found one.
using Nearest = LaneSet(const Query& query, Column<CellCoord>& found);
Nearest* nearest(KernelChoice choice);

}  // namespace cell_search
}  // namespace loam
