#include "sim/particles/grid/cell_grid.hpp"

namespace loam {
namespace {

CellRow row_of(Cell cell) {
  CellRow row{};
  row.fill(cell);
  return row;
}

}  // namespace

CellGrid::CellGrid(int width, int height, const MaterialTable& materials)
    : width_(width),
      height_(height),
      stride_(chunk_columns() + 2),
      rows_(stride_ * (chunk_rows() + 2) * chunk_side, row_of(materials.wall())) {
  for_each_chunk([&](ChunkCoord at) {
    CellRow empty = row_of(materials.wall());
    std::fill_n(empty.begin(), columns_in(at), materials.air());
    std::fill_n(chunk(at).begin(), rows_in(at), empty);
  });
}

}  // namespace loam
