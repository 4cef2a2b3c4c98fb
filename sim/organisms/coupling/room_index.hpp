#pragma once

#include <array>
#include <cstdint>

#include "core/pages.hpp"
#include "sim/particles/grid/particle_grid.hpp"

namespace loam {

// Counts the habitable cells, so as to find the n-th: chunk by chunk from the bottom left, and in each row by
// row. It is a cache, which only a world with little room ever fills.
class RoomIndex {
 public:
  RoomIndex(ParticleGrid& grid, const PerCell<bool>& is_habitable)
      : grid_(grid), is_habitable_(is_habitable) {}

  // It costs what has changed since. The others hold until a cell changes.
  void update();
  std::uint64_t size() const { return size_; }
  bool has_any_in(ChunkCoord chunk) const { return counts_[index_of(chunk)] > 0; }
  CellCoord operator[](std::uint64_t rank) const;

  std::uint64_t held_bytes() const { return resident_bytes_of(counts_, row_counts_, sums_); }

 private:
  std::size_t index_of(ChunkCoord chunk) const {
    return static_cast<std::size_t>(chunk.y) * grid_.cells.chunk_columns() + chunk.x;
  }
  void recount(ChunkCoord chunk);

  ParticleGrid& grid_;
  const PerCell<bool>& is_habitable_;
  std::uint64_t size_ = 0;
  PageVector<std::uint16_t> counts_;
  PageVector<std::array<std::uint8_t, chunk_side>> row_counts_;
  PageVector<std::uint64_t> sums_;  // A Fenwick tree of the counts, from index 1.
};

}  // namespace loam
