#pragma once

#include "jobs/executor.hpp"
#include "sim/particles/grid/ground.hpp"

namespace loam {

// Fills a ground that is all air, and books what it puts there.
void generate_caverns(const CavernSettings& settings, Ground& ground, jobs::Executor& executor);

}  // namespace loam
