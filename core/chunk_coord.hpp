#pragma once

namespace loam {

// A row of a chunk is one 64-bit mask and one cache line.
inline constexpr int chunk_shift = 6;
inline constexpr int chunk_side = 1 << chunk_shift;

struct ChunkCoord {
  int x = 0;
  int y = 0;

  friend bool operator==(ChunkCoord, ChunkCoord) = default;
};

// (0, 0) is at the bottom left and y points up.
struct CellCoord {
  int x = 0;
  int y = 0;

  constexpr ChunkCoord chunk() const { return {x >> chunk_shift, y >> chunk_shift}; }
  constexpr int column() const { return x & (chunk_side - 1); }
  constexpr int row() const { return y & (chunk_side - 1); }

  friend bool operator==(CellCoord, CellCoord) = default;
};

constexpr CellCoord cell_of(ChunkCoord chunk, int column, int row) {
  return {chunk.x * chunk_side + column, chunk.y * chunk_side + row};
}

constexpr int chunks_to_cover(int cells) { return (cells + chunk_side - 1) / chunk_side; }

}  // namespace loam
