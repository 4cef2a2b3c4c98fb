// The stages that move single cells, in the order of a tick. Each has its vector kernels in a file of its
// own.

#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "core/isa.hpp"
#include "core/list.hpp"
#include "jobs/chunk_graph.hpp"
#include "jobs/job_buffers.hpp"
#include "sim/particles/grid/chunk_lists.hpp"
#include "sim/particles/grid/constants.hpp"
#include "sim/particles/grid/particle_grid.hpp"

namespace loam {

// Sideways moves. One stage plans them from the grid as it stands, and the next makes them. A move is planned
// by the chunk that it ends in.
class Flow {
 public:
  // The moves of one row. No two overtake each other, so at most one comes over the border.
  struct RowPlan {
    struct Crossing {
      std::int8_t side;   // Where it comes from.
      std::uint8_t from;  // A column of that chunk.
      std::uint8_t to;
      Cell mover;
      Cell displaced;
    };

    Mask steps = 0;  // Where moves by one cell end.
    Mask from = 0;   // Of the others: the n-th of these goes to the n-th of `to`.
    Mask to = 0;
    Mask wanted = 0;  // Where any move ends, even one that is called off.
    Crossing crossing{};
  };

  // Appends a plan for each of these rows in which something wants to move.
  using Plan = ListedRows(const ParticleGrid& grid, ChunkCoord chunk, Mask rows, std::vector<RowPlan>& plans);
  // Makes the moves that stay within the chunk, and returns their number.
  using Move = std::uint64_t(ParticleGrid& grid, ChunkCoord chunk, Mask rows, const RowPlan* plans);

  Flow(ParticleGrid& grid, Isa isa, unsigned workers);

  void prepare() { plans_.prepare(); }
  bool plan(const jobs::Visit& visit);
  // Returns the number of moves.
  std::uint64_t move(ChunkCoord chunk);

  std::uint64_t held_bytes() const { return plans_.held_bytes(); }

 private:
  static Plan* planner(Isa isa, const MaterialTable& materials);
  const RowPlan* plan_of(ChunkCoord chunk, int row) const;
  bool is_wanted(ChunkCoord chunk, int column, int row) const;
  std::uint64_t cross_borders(ChunkCoord chunk);

  ParticleGrid& grid_;
  Plan* plan_;
  Move* move_;
  ChunkLists<RowPlan> plans_;
};

// Falling and rising, which run along columns. Each returns whether the chunk was due.
class Gravity {
 public:
  // What a chunk tells the next one in its column about the row between them.
  struct Carry {
    Mask has_made_way = 0;  // Cells other than air, which do not make way twice.
    Mask was_falling = 0;
  };

  // Each moves a chunk's cells, also into the chunk that went before it, and turns that one's carry into
  // its own. Returns the number of moves.
  struct Kernels {
    std::uint64_t (*fall)(ParticleGrid& grid, ChunkCoord chunk, Carry& carry);
    std::uint64_t (*rise)(ParticleGrid& grid, ChunkCoord chunk, Carry& carry);
  };

  Gravity(ParticleGrid& grid, Isa isa);

  // After the chunk beneath.
  bool fall(ChunkCoord chunk, std::uint64_t& moves);
  // After the chunk above.
  bool rise(ChunkCoord chunk, std::uint64_t& moves);

 private:
  struct Left {
    std::uint64_t tick = 0;
    Carry carry;
  };

  ParticleGrid& grid_;
  Kernels kernels_;
  ChunkPlane<Left> after_falling_;
  ChunkPlane<Left> after_rising_;
};

// Finds out what is at rest, once everything has moved.
class Support {
 public:
  using Kernel = void(ParticleGrid& grid, ChunkCoord chunk, Mask rows);

  Support(ParticleGrid& grid, Isa isa);

  // After the chunk beneath. Returns whether the chunk was due.
  bool settle(ChunkCoord chunk);

 private:
  ParticleGrid& grid_;
  Kernel* settle_rows_;
};

// The columns that have no gap within a flank's length, given the gaps of a row and of the chunks beside it.
constexpr Mask flanked_columns(Mask gaps, Mask to_left = 0, Mask to_right = 0) {
  static_assert(rules::flank == 6);
  const auto spread = [](Mask it, auto shift) {
    it = shift(it, 1) | shift(it, 2);
    return it | shift(it, 2) | shift(it, 4);
  };
  const auto right = [](Mask it, int by) { return it << by; };
  const auto left = [](Mask it, int by) { return it >> by; };
  return ~(spread(gaps, right) | spread(gaps, left) | (spread(to_left >> 32, right) >> 32) |
           (spread(to_right << 32, left) << 32));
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
  bool had_jobs() const { return !buried_.empty(); }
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
