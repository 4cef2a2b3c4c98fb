#pragma once

#include <atomic>
#include <span>
#include <utility>
#include <vector>

#include "core/dice.hpp"
#include "sim/organisms/coupling/habitat.hpp"
#include "sim/organisms/stores/paths.hpp"
#include "sim/settings/kernel_choice.hpp"

namespace loam {

// Materials that organisms look for, and the chunks that are known to show none of them: any that lie there
// are buried. That holds until the chunk or one beside it changes.
class SoughtCells {
 public:
  SoughtCells(const Habitat& habitat, std::vector<Cell> materials)
      : habitat_(habitat),
        materials_(std::move(materials)),
        bare_at_(habitat.cells().chunk_columns(), habitat.cells().chunk_rows()) {}

  const Habitat& habitat() const { return habitat_; }
  std::span<const Cell> materials() const { return materials_; }

  // Searches may do these at the same time.
  bool is_known_bare(ChunkCoord chunk) const {
    return std::atomic_ref(bare_at_[chunk]).load(std::memory_order_relaxed) == habitat_.version_around(chunk);
  }
  void note_bare(ChunkCoord chunk) const {
    std::atomic_ref(bare_at_[chunk]).store(habitat_.version_around(chunk), std::memory_order_relaxed);
  }

 private:
  const Habitat& habitat_;
  std::vector<Cell> materials_;
  mutable ChunkPlane<std::uint64_t> bare_at_;
};

namespace cell_search {

// For each organism, the sought cell whose center is nearest, of those within its radius and in view: from
// where it stands, or with `paths`, from anywhere along its path. Of several as near, the one with the lowest
// priority. Returns those who have found one.
using Nearest = LaneSet(const SoughtCells& sought, const Positions& positions, const Paths* paths,
                        Reads radius, Dice priorities, Column<CellCoord>& found);
Nearest* nearest(KernelChoice choice);

}  // namespace cell_search
}  // namespace loam
