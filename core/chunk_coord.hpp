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

struct Offset {
  int dx = 0;
  int dy = 0;

  friend bool operator==(Offset, Offset) = default;
};

constexpr CellCoord operator+(CellCoord cell, Offset offset) {
  return {cell.x + offset.dx, cell.y + offset.dy};
}
constexpr ChunkCoord operator+(ChunkCoord chunk, Offset offset) {
  return {chunk.x + offset.dx, chunk.y + offset.dy};
}

constexpr CellCoord cell_of(ChunkCoord chunk, int column, int row) {
  return {chunk.x * chunk_side + column, chunk.y * chunk_side + row};
}

constexpr int chunks_to_cover(int cells) { return (cells + chunk_side - 1) / chunk_side; }

}  // namespace loam
