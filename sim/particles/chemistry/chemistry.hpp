#pragma once

#include <array>
#include <cstddef>
#include <vector>

#include "core/isa.hpp"
#include "core/list.hpp"
#include "sim/particles/grid/chunk_lists.hpp"
#include "sim/particles/grid/particle_grid.hpp"

namespace loam {

// The stages in which materials react and decay. They come before any flow or fall, so every pair that
// touches gets its roll.
class Chemistry {
 public:
  // A contact whose roll has succeeded. It may yet lose one of its cells to another.
  struct Firing {
    std::uint64_t priority;
    Contact contact;
    std::array<Cell, 2> after;
  };

  // What the materials at hand make possible.
  struct Prospects {
    static constexpr std::uint8_t bit_of(Roll roll) {
      return static_cast<std::uint8_t>(1 << static_cast<int>(roll));
    }

    // The scarcer material of each pair has the bit of its roll. A row without any is not looked at.
    PerCell<std::uint8_t> triggers{};
    std::uint8_t rolls = 0;       // All of those bits.
    std::array<int, 3> layers{};  // Of darts, by roll.
  };

  // Appends the firings of a chunk, given the rows that have changed, and notes what may fire later.
  using Search = void(const ParticleGrid& grid, const Prospects& prospects, ChunkCoord chunk, Mask changed,
                      ChunkActivity& activity, std::vector<Firing>& firings);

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
  Search* search_;
  Prospects prospects_;
  bool is_needed_ = false;
  ChunkLists<Firing> firings_;
  std::vector<Worker> workers_;
};

}  // namespace loam
