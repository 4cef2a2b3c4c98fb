#pragma once

#include <cstdint>
#include <vector>

#include "sim/particles/grid/particle_grid.hpp"

namespace loam::reference {

// The rules of matter as plain loops over the whole grid, with no chunks, jobs or sleep. It is the oracle of
// the tuned kernels, and shares no rule with them. It reports its changes, but never asks what is awake.
class Kernel {
 public:
  explicit Kernel(ParticleGrid& grid) : grid_(grid) {}

  // One tick, but for the fills.
  void step();

  std::uint64_t cell_moves() const { return moves_; }
  std::uint64_t awake_chunk_ticks() const { return awake_chunk_ticks_; }

 private:
  struct Fired;

  void roll_contacts(ChunkCoord chunk, std::vector<Fired>& fired);
  void react();
  void flow();
  void fall(int x);
  void rise(int x);
  void settle(int x);
  void eject();

  void swap_cells(CellCoord one, CellCoord other);
  void set_motion(CellCoord cell, MotionState motion);
  void stay_awake(CellCoord cell) { grid_.activity.note(cell.chunk(), Change::at(cell)); }
  std::size_t index_of(CellCoord cell) const;

  ParticleGrid& grid_;
  std::uint64_t moves_ = 0;
  std::uint64_t awake_chunk_ticks_ = 0;
};

}  // namespace loam::reference
