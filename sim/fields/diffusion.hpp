// The explicit five-point scheme, as a sum of flows over a cell's edges. What one cell loses the other gains,
// and a uniform field stays exactly as it is.

#pragma once

#include <array>
#include <optional>

#include "sim/fields/grid_view.hpp"
#include "sim/settings/kernel_choice.hpp"

namespace loam {

// One substep of one field.
class Diffusion {
 public:
  // The last substep of a tick also decays.
  Diffusion(const Settings& settings, std::size_t its_field, bool is_last, const GridView& its_grid,
            KernelChoice choice);

  // The layers that it reads.
  language::LayerSet layers() const;
  // Beyond a cell itself.
  int reach() const { return rate > 0 ? 1 : 0; }

  // Writes the new values of whole rows of a chunk, laid out as in a page.
  void apply(const CellBox& rows, float* results) const { kernel_(*this, rows, results); }
  // The plain twin.
  float value_at(CellCoord cell) const;

  const GridView& grid;
  std::size_t field;
  float rate;                                    // The share of a difference that crosses an edge.
  float survival;                                // The share that does not decay.
  std::optional<std::array<float, 256>> shares;  // By material, unless all conduct freely.

 private:
  void (*kernel_)(const Diffusion&, const CellBox&, float*);
};

}  // namespace loam
