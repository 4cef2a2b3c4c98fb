// A rule sees as far as the chunks beside its own, yet a pool of any width must level. So a row that a
// liquid could cross from end to end, a causeway, passes on word of the drops behind it:
//
//   | ~.......|.........|.........|....  ...|
//   |#########|#########|#########|####  ###|
//     reads <-  outlook <- outlook <- cells
//
// Word travels a chunk per pass, so outlooks are state: they are hashed and saved.

#pragma once

#include <algorithm>
#include <functional>

#include "sim/particles/grid/step.hpp"

namespace loam {

// Each cell is lighter than the one beneath it. Rows in free fall never are, so they cost nothing here.
inline bool is_causeway(const RowWindow& window) {
  return std::ranges::equal(window.row(0), window.row(-1), std::less());
}

// The least cell that a liquid must displace to reach a drop in the next chunk, or `beyond` it.
inline Cell least_obstacle(const RowWindow& window, int side, Cell beyond, const MaterialTable& materials) {
  const CellRow& path = window.row(0, side);
  const CellRow& floor = window.row(-1, side);
  Cell least = materials.first_solid();
  Cell on_path = 0;
  for (int i = 0; i < chunk_side && on_path < least; ++i) {
    const int column = side > 0 ? i : last_column - i;
    on_path = std::max(on_path, path[column]);
    least = std::min(least, std::max(on_path, floor[column]));
  }
  least = std::min(least, std::max(on_path, beyond));
  return least < materials.first_solid() ? least : no_drop;
}

}  // namespace loam
