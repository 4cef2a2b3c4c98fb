#pragma once

#include "jobs/executor.hpp"
#include "sim/particles/grid/particle_grid.hpp"

namespace loam {

// Fills a grid that is all air, and books what it puts there.
void generate_caverns(const CavernSettings& settings, ParticleGrid& grid, jobs::Executor& executor);

}  // namespace loam
