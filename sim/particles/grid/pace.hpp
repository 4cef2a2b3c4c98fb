#pragma once

#include <array>
#include <cstdint>

#include "sim/particles/grid/cell_grid.hpp"
#include "sim/particles/grid/chunk_plane.hpp"

namespace loam {

// What a particle was doing when the last tick ended. It is state: a still picture cannot tell a stream from
// a pillar. Cells that never move, such as air and solids, have `none`.
enum class Pace : std::uint8_t {
  none = 0,     // Held up by something that is itself on its way.
  resting = 1,  // Borne by a solid, or by resting matter. A light gas rests against a ceiling.
  falling = 2,  // It fell, or stands in a stream that has not landed yet.
  fresh = 3,    // It got here in any other way than by falling, and has not had its turn to fall.
};

// The two bits of each pace in a chunk, as a mask for each row.
struct alignas(64) PaceBits {
  std::array<Mask, chunk_side> low{};
  std::array<Mask, chunk_side> high{};

  Mask resting(int row) const { return low[row] & ~high[row]; }
  Mask falling(int row) const { return high[row] & ~low[row]; }
  Mask any(int row) const { return low[row] | high[row]; }

  Pace at(int column, int row) const {
    return static_cast<Pace>((low[row] >> column & 1) | (high[row] >> column & 1) << 1);
  }

  void set(int row, Mask columns, Pace pace) {
    const auto bits = static_cast<Mask>(pace);
    low[row] = (low[row] & ~columns) | (columns & -(bits & 1));
    high[row] = (high[row] & ~columns) | (columns & -(bits >> 1));
  }
};

// Chunks of air and rock take no memory here.
using PacePlane = ChunkPlane<PaceBits>;

// Rows -1 and 64 are those of the chunks below and above.
inline Mask resting_in(const PacePlane& paces, ChunkCoord chunk, int row) {
  return paces[{chunk.x, chunk.y + (row >> chunk_shift)}].resting(row & top_row);
}

}  // namespace loam
