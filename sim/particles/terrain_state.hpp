#pragma once

#include <cstdint>
#include <vector>

#include "core/chunk_coord.hpp"
#include "loam/settings.hpp"
#include "sim/particles/ledger.hpp"

namespace loam {

// One side of one row's outlook, where it has word of a drop.
struct Sighting {
  CellCoord row_start;  // The row's leftmost cell in its chunk.
  bool to_the_right = false;
  std::uint8_t obstacle = 0;

  friend bool operator==(const Sighting&, const Sighting&) = default;
};

// All of the particle layer's state. A material is an index into the settings' materials.
struct TerrainState {
  std::vector<std::uint8_t> cells;  // cells[y * width + x].
  std::vector<Sighting> sightings;  // By chunk from the bottom left, then by row, left before right.
  std::vector<Account> ledger;      // By material.
  std::uint64_t settled_tick = 0;

  friend bool operator==(const TerrainState&, const TerrainState&) = default;
};

// Whether a world of these settings could hold it.
bool fits(const TerrainState& state, const Settings& settings);

}  // namespace loam
