#pragma once

#include "core/chunk_coord.hpp"
#include "sim/io/picture/image.hpp"

namespace loam {

class Terrain;

// A cell's shade depends on no cell that is further away than this.
inline constexpr int shading_reach = 6;

// Its material's color, with a grain and with light from above. The grain belongs to the place and not to
// the tick, so that what rests looks still and costs a video nothing.
Rgb shade(const Terrain& terrain, CellCoord cell);

}  // namespace loam
