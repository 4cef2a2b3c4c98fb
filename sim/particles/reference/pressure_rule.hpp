#pragma once

#include <cstdint>

#include "sim/particles/grid/particle_grid.hpp"

namespace loam::reference {

// Finds every component by flood fill, and lets its high cells swap_cells places with low open ones. Returns
// the moves.
std::uint64_t press_components(ParticleGrid& grid);

}  // namespace loam::reference
