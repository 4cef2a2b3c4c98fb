#pragma once

#include <cstdint>

#include "core/isa.hpp"
#include "loam/events.hpp"
#include "sim/organisms/coupling/bit_plane.hpp"

namespace loam::sight_line {

// A line that only grazes a wall must be walked as a Ray, since rounding decides.
enum class Verdict : std::uint8_t { clear, blocked, grazing };

// Between two points in the world. One cell is taken to be no wall.
using Trace = Verdict(const BitPlane& walls, Point from, Point to, CellCoord ignored);
Trace* trace(Isa isa);

}  // namespace loam::sight_line
