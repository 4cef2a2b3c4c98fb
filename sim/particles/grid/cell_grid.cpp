#include "sim/particles/grid/cell_grid.hpp"

namespace loam {
namespace {

CellRow row_of(Cell cell) {
  CellRow row{};
  row.fill(cell);
  return row;
}

}  // namespace

// A job is a column, as in a tick.
CellGrid::CellGrid(int width, int height, const MaterialTable& materials, jobs::Executor& executor)
    : width_(width),
      height_(height),
      stride_(chunk_columns() + 2),
      rows_(stride_ * (chunk_rows() + 2) * chunk_side) {
  const CellRow wall = row_of(materials.wall());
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

}  // namespace loam
