#pragma once

#include <atomic>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "sim/organisms/coupling/habitat.hpp"
#include "sim/particles/grid/cell_grid.hpp"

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

}  // namespace loam
