#pragma once

#include <cstdint>

#include "sim/particles/grid/ground.hpp"

namespace loam::reference {

// Finds every body by flood fill, and lets its high cells trade places with low open ones. Returns the moves.
std::uint64_t press_bodies(Ground& ground);

}  // namespace loam::reference
