#pragma once

#include <array>

#include "jobs/executor.hpp"
#include "sim/particles/ground.hpp"

namespace loam {

// The generator knows these by name. It needs the second group only for caves.
inline constexpr std::array rock_materials{"dirt", "stone", "gold", "ruby"};
inline constexpr std::array cave_materials{"water", "sand", "oil", "acid", "lava"};

// Fills a ground that is all air, and books what it puts there.
void generate_caverns(const CavernSettings& settings, Ground& ground, jobs::Executor& executor);

}  // namespace loam
