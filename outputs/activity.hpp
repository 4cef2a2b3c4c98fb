#pragma once

#include "loam/world.hpp"

namespace loam {

// Whether its ticks have passes over cells. Cell rules need no field if there is terrain.
inline bool updates_cells(const Settings& it) { return !it.fields.empty() || !it.cells.rules.empty(); }

// Whether no chunk is awake, for matter, fields or cell rules. Organisms do not count.
inline bool is_at_rest(const World& world) {
  return world.terrain().value_or(TerrainSummary{}).awake_chunks + world.awake_field_chunks() == 0;
}

}  // namespace loam
