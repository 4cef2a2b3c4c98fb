#pragma once

#include "sim/organisms/coupling/habitat.hpp"
#include "sim/organisms/stores/column.hpp"

namespace loam {

// The cell that each organism of a block is in. They lie all over the grid, and a loop that does nothing else
// waits for many at once.
class Surroundings {
 public:
  // The habitat is null in the open.
  Surroundings(const Habitat* habitat, const Positions& positions) : habitat_(habitat) {
    if (habitat == nullptr) return;
    const CellGrid::Reader cells = habitat->cells().reader();
    const auto [x, y, count] = positions;
    for (std::size_t lane = 0; lane < count; ++lane)
      cells_[lane] = cells[Habitat::cell_at({x[lane], y[lane]})];
  }

  bool is_terrain() const { return habitat_ != nullptr; }
  // Only in terrain.
  const Medium& operator[](std::size_t lane) const { return habitat_->medium_of(cells_[lane]); }

 private:
  const Habitat* habitat_;
  Column<Cell> cells_;
};

}  // namespace loam
