#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>

#include "core/chunk_coord.hpp"
#include "loam/settings.hpp"

namespace loam {

// A rectangle of cells. Its right and top are the first that lie outside it.
struct CellBox {
  int left = 0;
  int bottom = 0;
  int right = 0;
  int top = 0;

  static CellBox of(CellCoord cell) { return {cell.x, cell.y, cell.x + 1, cell.y + 1}; }

  int width() const { return right - left; }
  int height() const { return top - bottom; }
  bool is_empty() const { return right <= left; }
  CellBox grown_by(int cells) const { return {left - cells, bottom - cells, right + cells, top + cells}; }

  // The least that holds both.
  CellBox operator|(const CellBox& other) const {
    if (is_empty() || other.is_empty()) return is_empty() ? other : *this;
    return {std::min(left, other.left), std::min(bottom, other.bottom), std::max(right, other.right),
            std::max(top, other.top)};
  }
};

// The world as cells and chunks. A place beyond an edge stands for the nearest cell, or on a torus for the
// one that it wraps to.
struct GridShape {
  explicit GridShape(const Settings& settings)
      : width(static_cast<int>(settings.width)),
        height(static_cast<int>(settings.height)),
        wraps(settings.wrap) {}

  std::size_t cell_count() const { return static_cast<std::size_t>(width) * height; }
  std::size_t chunk_count() const { return index_of({0, chunks_to_cover(height)}); }
  // Row by row from the bottom left.
  std::size_t index_of(ChunkCoord chunk) const {
    return static_cast<std::size_t>(chunk.y) * chunks_to_cover(width) + chunk.x;
  }
  ChunkCoord chunk_at(std::size_t index) const {
    return {static_cast<int>(index % chunks_to_cover(width)),
            static_cast<int>(index / chunks_to_cover(width))};
  }
  // What lies inside the world.
  CellBox box_of(ChunkCoord chunk) const {
    const auto [x, y] = cell_of(chunk, 0, 0);
    return {x, y, std::min(x + chunk_side, width), std::min(y + chunk_side, height)};
  }
  bool holds(const CellBox& box) const {
    return box.left >= 0 && box.bottom >= 0 && box.right <= width && box.top <= height;
  }

  CellCoord resolved(CellCoord cell) const { return {resolved(cell.x, width), resolved(cell.y, height)}; }
  // For any numbers at all.
  CellCoord cell_at(double x, double y) const { return {resolved(x, width), resolved(y, height)}; }

  // Cuts a box into parts that each stand for cells of one chunk, and calls visit(part, its first cell).
  void for_each_part(const CellBox& box, auto visit) const {
    for (int y = box.bottom, rows = 0; y < box.top; y += rows) {
      rows = run_from(y, box.top, height);
      for (int x = box.left, columns = 0; x < box.right; x += columns) {
        columns = run_from(x, box.right, width);
        visit(CellBox{x, y, x + columns, y + rows}, resolved({x, y}));
      }
    }
  }

  int width;
  int height;
  bool wraps;

 private:
  int resolved(int place, int side) const {
    if (place >= 0 && place < side) return place;
    return wraps ? (place % side + side) % side : std::clamp(place, 0, side - 1);
  }

  int resolved(double place, int side) const {
    if (place >= 0 && place < side) return static_cast<int>(place);
    if (!wraps || !std::isfinite(place)) return place > 0 ? side - 1 : 0;
    return resolved(static_cast<int>(std::fmod(std::floor(place), side)), side);
  }

  int run_from(int place, int end, int side) const {
    const int cell = resolved(place, side);
    if (cell != place && !wraps) return 1;
    return std::min({end - place, side - cell, chunk_side - cell % chunk_side});
  }
};

}  // namespace loam
