#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/isa.hpp"
#include "core/list.hpp"
#include "jobs/chunk_graph.hpp"
#include "jobs/job_buffers.hpp"
#include "sim/particles/grid/constants.hpp"
#include "sim/particles/grid/particle_grid.hpp"

namespace loam {

// The columns that have no gap within a flank's length, given the gaps of a row and of the chunks beside it.
constexpr Mask flanked_columns(Mask gaps, Mask to_left = 0, Mask to_right = 0) {
  Mask near_gap = 0;
  for (int by = 1; by <= rules::flank; ++by)
    near_gap |= gaps << by | gaps >> by | to_left >> (chunk_side - by) | to_right << (chunk_side - by);
  return ~near_gap;
}

// Moves liquid that is buried in grains out to the air. The last stage of a tick finds it. Its way out may be
// as long as the world is wide, so a job takes a whole row of chunks.
class Ejector {
 public:
  // Cells of one row of a chunk.
  struct Buried {
    CellCoord start;
    Mask columns;
  };

  struct Kernels {
    // Appends those of these rows.
    void (*find)(const ParticleGrid& grid, ChunkCoord chunk, Mask rows, std::vector<Buried>& found);
    // Takes each row's from the back, and returns the number of moves.
    std::uint64_t (*eject)(ParticleGrid& grid, std::span<const Buried> found);
  };

  Ejector(ParticleGrid& grid, Isa isa, unsigned workers);

  void prepare() { findings_.prepare(workers_); }

  void find(const jobs::Visit& visit) {
    const Mask rows = grid_.activity[visit.chunk].buried_rows;
    if (rows != 0) kernels_.find(grid_, visit.chunk, rows, findings_[visit.worker]);
  }

  // Counts the jobs.
  std::size_t plan();
  // Returns the number of moves.
  std::uint64_t eject(std::size_t job) {
    return kernels_.eject(
        grid_, std::span(buried_).subspan(job_starts_[job], job_starts_[job + 1] - job_starts_[job]));
  }

 private:
  ParticleGrid& grid_;
  Kernels kernels_;
  unsigned workers_;
  jobs::JobBuffers<Buried> findings_;  // By worker.
  List<Buried> buried_;
  List<std::size_t> job_starts_;
};

}  // namespace loam
