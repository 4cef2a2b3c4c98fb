#pragma once

#include <cstddef>
#include <vector>

#include "jobs/job_buffers.hpp"
#include "sim/particles/grid/ground.hpp"
#include "sim/settings/kernel_choice.hpp"

namespace loam {

// The phases in which materials react and decay. They come before any move, so every pair that touches in
// a picture of the world gets its roll. The search only reads, and so needs no colors.
class Chemistry {
 public:
  Chemistry(Ground& ground, KernelChoice choice);

  std::size_t plan();
  void find_reactions(std::size_t job);
  void apply_reactions();

  std::uint64_t held_bytes() const { return found_.held_bytes() + resident_bytes_of(steps_); }

 private:
  bool has_reactants() const;
  // Returns whether any draw could have changed a cell of the row.
  bool roll_row(ChunkCoord chunk, int row, std::vector<DeferredStep>& found) const;

  Ground& ground_;
  // At least those cells of a row that could react to the right or upward, or decay.
  Mask (*unstable_cells_)(const MaterialTable& materials, const RowWindow& window);
  bool had_reactants_ = false;
  jobs::JobBuffers<DeferredStep> found_;
  std::vector<DeferredStep> steps_;
};

}  // namespace loam
