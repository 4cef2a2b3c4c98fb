#pragma once

#include <array>
#include <cstddef>
#include <vector>

#include "core/isa.hpp"
#include "core/list.hpp"
#include "sim/particles/chemistry/reaction_search.hpp"
#include "sim/particles/grid/chunk_lists.hpp"
#include "sim/particles/grid/particle_grid.hpp"

namespace loam {

// The stages in which materials react and decay. They come before any flow or fall, so every pair that
// touches gets its roll.
class Chemistry {
 public:
  Chemistry(ParticleGrid& grid, Isa isa, unsigned workers);

  // Once a tick, before the stages.
  void prepare();
  bool is_needed() const { return is_needed_; }

  bool find_reactions(const jobs::Visit& visit);
  bool react(const jobs::Visit& visit);
  // For a serial phase after the stages.
  void book();

  std::uint64_t held_bytes() const { return firings_.held_bytes(); }

 private:
  struct Bid {
    const Firing* firing;
    std::array<CellCoord, 2> cells;  // From the corner of the chunk.
  };

  struct alignas(128) Worker {
    List<Bid, 1024> bids;
    std::array<PerCell<std::int64_t>, 2> gains{};  // By reactions, and by decays.
  };

  bool concerns(ChunkCoord chunk, Offset from) const;
  void collect_bids(ChunkCoord chunk, std::vector<Bid>& bids) const;

  ParticleGrid& grid_;
  reaction_search::Kernel* search_;
  reaction_search::Prospects prospects_;
  bool is_needed_ = false;
  ChunkLists<Firing> firings_;
  std::vector<Worker> workers_;
};

}  // namespace loam
