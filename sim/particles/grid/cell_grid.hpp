#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>

#include "core/chunk_coord.hpp"
#include "core/pages.hpp"
#include "jobs/executor.hpp"
#include "sim/particles/grid/material_table.hpp"

namespace loam {

// Bit i stands for column i of a row, or row i of a chunk.
using Mask = std::uint64_t;
inline constexpr Mask all_bits = ~Mask{0};
inline constexpr int top_row = chunk_side - 1;
inline constexpr int last_column = chunk_side - 1;

constexpr Mask bit(int i) { return Mask{1} << i; }

// How many columns are set without a break, from this one on to the right (1) or the left (-1).
constexpr int run_length(Mask columns, int first, int side) {
  return side > 0 ? std::countr_one(columns >> first) : std::countl_one(columns << (last_column - first));
}

struct alignas(64) CellRow : std::array<Cell, chunk_side> {};

// The terrain's cells. Every cell outside the world is wall, as far as a ring of spare chunks goes.
class CellGrid {
 public:
  // Looks up single cells, and a loop keeps a copy. A cell's offset is the sum of a part for x and one for y.
  struct Reader {
    static constexpr std::ptrdiff_t chunk_cells = std::ptrdiff_t{chunk_side} * chunk_side;

    const Cell* origin;
    std::ptrdiff_t gain_of_band;

    static std::ptrdiff_t across(std::ptrdiff_t x) {
      return x + (x >> chunk_shift) * (chunk_cells - chunk_side);
    }
    std::ptrdiff_t up(std::ptrdiff_t y) const { return y * chunk_side + (y >> chunk_shift) * gain_of_band; }
    Cell operator[](CellCoord cell) const { return origin[across(cell.x) + up(cell.y)]; }
  };

  // A job is a column, as in a tick.
  CellGrid(int width, int height, const MaterialTable& materials, jobs::Executor& executor)
      : width_(width),
        height_(height),
        stride_(chunk_columns() + 2),
        rows_(stride_ * (chunk_rows() + 2) * chunk_side) {
    CellRow wall{};
    wall.fill(materials.wall());
    executor.touch_first(rows_.size() * sizeof(CellRow), stride_, [&](std::size_t job) {
      for (ChunkCoord at{static_cast<int>(job) - 1, -1}; at.y <= chunk_rows(); ++at.y) {
        std::ranges::fill(chunk(at), wall);
        if (!contains(at)) continue;
        CellRow empty = wall;
        std::fill_n(empty.begin(), columns_in(at), materials.air());
        std::fill_n(chunk(at).begin(), rows_in(at), empty);
      }
    });
  }

  int width() const { return width_; }
  int height() const { return height_; }
  int chunk_columns() const { return chunks_to_cover(width_); }
  int chunk_rows() const { return chunks_to_cover(height_); }
  bool contains(ChunkCoord chunk) const {
    return chunk.x >= 0 && chunk.y >= 0 && chunk.x * chunk_side < width_ && chunk.y * chunk_side < height_;
  }
  bool contains(CellCoord cell) const {
    return cell.x >= 0 && cell.y >= 0 && cell.x < width_ && cell.y < height_;
  }
  // How much of a chunk lies inside the world.
  int columns_in(ChunkCoord chunk) const { return std::min(chunk_side, width_ - chunk.x * chunk_side); }
  int rows_in(ChunkCoord chunk) const { return std::min(chunk_side, height_ - chunk.y * chunk_side); }

  Cell& operator[](CellCoord cell) { return chunk(cell.chunk())[cell.row()][cell.column()]; }
  Cell operator[](CellCoord cell) const { return reader()[cell]; }
  Reader reader() const {
    return {reinterpret_cast<const Cell*>(chunk({0, 0}).data()),
            static_cast<std::ptrdiff_t>(stride_ - 1) * Reader::chunk_cells};
  }
  std::span<CellRow, chunk_side> chunk(ChunkCoord chunk) {
    return std::span(rows_).subspan(first_row_of(chunk)).first<chunk_side>();
  }
  std::span<const CellRow, chunk_side> chunk(ChunkCoord chunk) const {
    return std::span(rows_).subspan(first_row_of(chunk)).first<chunk_side>();
  }

  // Rows -1 and 64 are those of the chunks below and above.
  const CellRow& row(ChunkCoord at, int row) const {
    return chunk({at.x, at.y + (row >> chunk_shift)})[row & top_row];
  }
  // The same row of a chunk to the left or right.
  static const CellRow& beside(const CellRow& row, int chunk_dx) {
    return (&row)[std::ptrdiff_t{chunk_dx} * chunk_side];
  }

  // Row by row from the bottom left.
  template <class Visit>
  void for_each_chunk(Visit&& visit) const {
    for (int y = 0; y < chunk_rows(); ++y) {
      for (int x = 0; x < chunk_columns(); ++x) visit(ChunkCoord{x, y});
    }
  }

 private:
  std::size_t first_row_of(ChunkCoord chunk) const {
    return ((chunk.y + 1) * stride_ + chunk.x + 1) * chunk_side;
  }

  int width_;
  int height_;
  std::size_t stride_;
  PageVector<CellRow> rows_;  // Chunk by chunk, from the left. A chunk is one page.
};

// A chunk's rows, with those at -1 and 64, for a kernel that looks up many.
class RowsAround {
 public:
  RowsAround(const CellGrid& cells, ChunkCoord chunk)
      : own_(cells.chunk(chunk).data()),
        beneath_(&cells.row(chunk, -1)),
        above_(&cells.row(chunk, chunk_side)) {}

  const CellRow& operator[](int y) const { return own_[y]; }
  const CellRow& beneath(int y) const { return *(y == 0 ? beneath_ : own_ + y - 1); }
  const CellRow& above(int y) const { return *(y == top_row ? above_ : own_ + y + 1); }

 private:
  const CellRow* own_;
  const CellRow* beneath_;
  const CellRow* above_;
};

// Calls visit(start, cells) for the part of each chunk's row that lies in the world, chunk by chunk.
template <class Grid, class Visit>
void for_each_row(Grid& cells, Visit visit) {
  cells.for_each_chunk([&](ChunkCoord chunk) {
    for (int y = 0; y < cells.rows_in(chunk); ++y) {
      visit(cell_of(chunk, 0, y), std::span(cells.chunk(chunk)[y]).first(cells.columns_in(chunk)));
    }
  });
}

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
