#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "core/chunk_coord.hpp"

namespace loam {

// PerChunk items for each chunk, in a flat row-major array. A ring of spare chunks lies all round, from -1
// to `columns` and `rows`, so that every chunk has eight neighbors and no kernel checks a bound.
template <class T, std::size_t PerChunk = 1, class Allocator = std::allocator<T>>
class ChunkPlane {
 public:
  ChunkPlane(int columns, int rows) : stride_(columns + 2), items_(stride_ * (rows + 2) * PerChunk) {}
  ChunkPlane(int columns, int rows, const T& value)
      : stride_(columns + 2), items_(stride_ * (rows + 2) * PerChunk, value) {}

  T& operator[](ChunkCoord chunk) { return items_[index(chunk)]; }
  const T& operator[](ChunkCoord chunk) const { return items_[index(chunk)]; }
  auto items(ChunkCoord chunk) { return std::span<T, PerChunk>(&(*this)[chunk], PerChunk); }
  auto items(ChunkCoord chunk) const { return std::span<const T, PerChunk>(&(*this)[chunk], PerChunk); }

 private:
  std::size_t index(ChunkCoord chunk) const { return ((chunk.y + 1) * stride_ + chunk.x + 1) * PerChunk; }

  std::size_t stride_;
  std::vector<T, Allocator> items_;
};

}  // namespace loam
