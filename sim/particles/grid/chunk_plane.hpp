#pragma once

#include <cstddef>
#include <cstdint>

#include "core/chunk_coord.hpp"
#include "core/pages.hpp"
#include "core/resident_bytes.hpp"

namespace loam {

// An item for each chunk, which starts as 0. A ring of spare chunks lies all round, from -1 to `columns` and
// `rows`, so that every chunk has eight neighbors and no kernel checks a bound. It is stored column by
// column, as threads share the world out; else one's prefetcher takes lines that the other is writing.
template <class T>
class ChunkPlane {
 public:
  ChunkPlane(int columns, int rows) : stride_(rows + 2), items_(stride_ * (columns + 2)) {}

  T& operator[](ChunkCoord chunk) { return items_[index(chunk)]; }
  const T& operator[](ChunkCoord chunk) const { return items_[index(chunk)]; }
  std::uint64_t held_bytes() const { return resident_bytes_of(items_); }

 private:
  std::size_t index(ChunkCoord chunk) const { return (chunk.x + 1) * stride_ + chunk.y + 1; }

  std::size_t stride_;
  PageVector<T> items_;
};

}  // namespace loam
