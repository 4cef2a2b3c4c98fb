#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>

#include "core/pages.hpp"
#include "sim/particles/grid/cell_grid.hpp"

namespace loam {

// A bit for each cell of the terrain and of the ring of chunks around it. It is stored in upright strips, a
// word for each row, so that one vector holds a small patch of the world.
class BitPlane {
 public:
  using Word = std::uint32_t;
  static constexpr int strip_width = 32;

  explicit BitPlane(const CellGrid& cells)
      : stride_(std::ptrdiff_t{cells.chunk_rows() + 2} * chunk_side),
        words_(stride_ * (cells.chunk_columns() + 2) * (chunk_side / strip_width)) {}

  // The word that holds a cell. Those above it follow, and that to its right is a stride further.
  Word* word(CellCoord cell) { return &words_[index_of(cell)]; }
  const Word* word(CellCoord cell) const { return &words_[index_of(cell)]; }
  bool contains(CellCoord cell) const { return (*word(cell) >> (cell.x & last_bit) & 1) != 0; }
  std::ptrdiff_t stride() const { return stride_; }
  std::uint64_t held_bytes() const { return resident_bytes_of(words_); }

  // The first column from this cell on to the right whose bit is as wanted, or `end` if none comes before.
  int find_right(CellCoord cell, bool wanted, int end) const {
    for (; cell.x < end; cell.x = (cell.x | last_bit) + 1) {
      if (const Word found = (wanted ? *word(cell) : ~*word(cell)) >> (cell.x & last_bit))
        return std::min(cell.x + std::countr_zero(found), end);
    }
    return end;
  }
  // The same to the left, for a bit that is set.
  int find_left(CellCoord cell, int end) const {
    for (; cell.x > end; cell.x = (cell.x & ~last_bit) - 1) {
      if (const Word found = *word(cell) << (~cell.x & last_bit))
        return std::max(cell.x - std::countl_zero(found), end);
    }
    return end;
  }

 private:
  static constexpr int last_bit = strip_width - 1;

  std::size_t index_of(CellCoord cell) const {
    return static_cast<unsigned>(cell.x + chunk_side) / strip_width * stride_ + cell.y + chunk_side;
  }

  std::ptrdiff_t stride_;
  PageVector<Word> words_;
};

}  // namespace loam
