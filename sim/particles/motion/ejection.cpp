#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sim/particles/motion/ejection.cpp"
#include <hwy/foreach_target.h>

#include <algorithm>
#include <bit>

#include "sim/particles/grid/row_vectors-inl.hpp"
#include "sim/particles/motion/motion.hpp"

HWY_BEFORE_NAMESPACE();
namespace loam::HWY_NAMESPACE {
namespace {

HWY_FLATTEN void find_buried(const ParticleGrid& grid, ChunkCoord chunk, Mask rows,
                             std::vector<Ejector::Buried>& found) {
  const WideMaterials<false> wide(grid);
  const RowsAround cells(grid.cells, chunk);
  const auto gaps_of = [&](const CellRow& row) HWY_ATTR {
    return ~(wide.columns_of(row, kinds::grain) | wide.solid_columns(row));
  };
  for_each_of(rows, [&](int y) HWY_ATTR {
    const CellRow& row = cells[y];
    const Mask gaps = gaps_of(row);
    const Mask is_under_heavier = columns_where(
        [&](int x) HWY_ATTR { return wide.sinks_into(wide.rank(cells.above(y), x), wide.rank(row, x)); });
    const Mask stopped = wide.heavy_columns(row) & ~grid.motions[chunk].high[y];
    const Mask columns =
        gaps & stopped & is_under_heavier &
        flanked_columns(gaps, gaps_of(CellGrid::beside(row, -1)), gaps_of(CellGrid::beside(row, 1)));
    if (columns != 0) found.push_back({cell_of(chunk, 0, y), columns});
  });
}

HWY_INLINE CellCoord first_not_heavy(const CellGrid& cells, const WideMaterials<false>& wide, CellCoord cell,
                                     int side) {
  const CellRow* row = &cells.chunk(cell.chunk())[cell.row()];
  for (;; row = &CellGrid::beside(*row, side)) {
    const int to_border = side > 0 ? chunk_side - cell.column() : cell.column() + 1;
    const int steps = run_length(wide.heavy_columns(*row), cell.column(), side);
    cell.x += side * steps;
    if (steps < to_border) return cell;
  }
}

HWY_FLATTEN std::uint64_t eject_all(ParticleGrid& grid, std::span<const Ejector::Buried> found) {
  const WideMaterials<false> wide(grid);
  std::uint64_t moves = 0;
  CellCoord exit{0, -1};
  for (auto [start, columns] : found) {
    const int side = grid.draws.direction(start.y);
    while (columns != 0) {
      const int column = side > 0 ? std::countr_zero(columns) : last_column - std::countl_zero(columns);
      columns ^= bit(column);
      const CellCoord cell = start + Offset{column, 0};
      // The last one's way out need not be walked again.
      const bool shares_way = exit.y == cell.y && side * (exit.x - cell.x) > 0;
      exit = first_not_heavy(grid.cells, wide, shares_way ? exit : cell, side);
      if (grid.materials.is_solid(grid.cells[exit]) ||
          grid.motion(exit + Offset{-side, 0}) == MotionState::resting)
        continue;
      grid.swap_cells(cell, exit);
      ++moves;
    }
  }
  return moves;
}

Ejector::Kernels ejection_kernels() { return {find_buried, eject_all}; }

}  // namespace
}  // namespace loam::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace loam {

HWY_EXPORT(ejection_kernels);

Ejector::Ejector(ParticleGrid& grid, Isa isa, unsigned workers)
    : grid_(grid), kernels_(isa.select(HWY_DISPATCH_TABLE(ejection_kernels))()), workers_(workers) {}

std::size_t Ejector::plan() {
  buried_.clear();
  findings_.drain([&](const Buried& it) { buried_.push_back(it); });
  // No ties: a chunk lists a row once.
  std::ranges::sort(buried_, {}, [&](const Buried& it) {
    return std::pair(it.start.y, grid_.draws.direction(it.start.y) * it.start.x);
  });
  job_starts_.assign(1, 0);
  for (std::size_t i = 1; i <= buried_.size(); ++i) {
    if (i == buried_.size() || buried_[i].start.chunk().y != buried_[i - 1].start.chunk().y)
      job_starts_.push_back(i);
  }
  return job_starts_.size() - 1;
}

}  // namespace loam
#endif
