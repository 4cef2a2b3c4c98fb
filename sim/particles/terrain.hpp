#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "loam/world.hpp"
#include "sim/particles/generation/painter.hpp"
#include "sim/particles/grid/particle_grid.hpp"
#include "sim/particles/reference/reference_kernel.hpp"
#include "sim/particles/tuned_kernels.hpp"
#include "sim/settings/kernel_choice.hpp"

namespace loam {

// The particle layer: its data, and the phases that sim/tick.cpp puts in order.
class Terrain {
 public:
  // It starts as air: create or restore it next.
  Terrain(const Settings& settings, const Clock& clock, KernelChoice choice, bool may_sleep,
          jobs::Executor& executor);
  void create(const TerrainSettings& settings, jobs::Executor& executor);

  const MaterialTable& materials() const { return grid.materials; }
  // Outside the world, as far as a chunk's side, this is the wall.
  Cell at(CellCoord cell) const { return grid.cells[cell]; }
  // Rises whenever a cell of the chunk changes, and at no other time.
  std::uint64_t version(ChunkCoord chunk) const { return grid.activity[chunk].version; }
  bool is_awake(ChunkCoord chunk) const { return grid.activity.awake().contains(chunk); }
  std::size_t awake_chunks() const { return grid.activity.awake().size(); }
  std::uint64_t count(Cell material) const { return grid.ledger[material].total(); }
  std::uint64_t held_bytes() const {
    return grid.motions.held_bytes() + grid.activity.held_bytes() + (tuned ? tuned->held_bytes() : 0);
  }
  std::uint64_t cell_moves() const { return tuned ? tuned->cell_moves() : reference->cell_moves(); }
  std::uint64_t awake_chunk_ticks() const {
    return tuned ? tuned->awake_chunk_ticks() : reference->awake_chunk_ticks();
  }

  // Turns a cell inside the world into air, and wakes what it held back. The caller books it. Jobs may clear
  // cells of different chunks at the same time.
  void clear(CellCoord cell);

  TerrainSummary summary() const;
  // cells[y * width + x], as indices into the settings' materials.
  std::vector<std::uint8_t> listed_cells() const;
  // The reverse. It wakes every chunk, so the clock must be set.
  void restore_cells(std::span<const std::uint8_t> listed);
  std::vector<Violation> validate(const Settings& settings) const;

  ParticleGrid grid;
  Painter painter;
  std::optional<TunedKernels> tuned;  // It has one of these two.
  std::optional<ReferenceKernel> reference;
};

}  // namespace loam
