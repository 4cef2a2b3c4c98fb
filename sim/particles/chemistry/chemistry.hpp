#pragma once

#include <array>
#include <cstddef>
#include <vector>

#include "core/isa.hpp"
#include "sim/particles/grid/chunk_lists.hpp"
#include "sim/particles/grid/particle_grid.hpp"

namespace loam {

// The stages in which materials react and decay. They come before any flow or fall, so every pair that
// touches gets its roll.
class Chemistry {
 public:
  // A contact that has fired and won at both of its cells.
  struct Outcome {
    std::uint8_t column;
    std::uint8_t row;
    std::uint8_t contact;
    std::array<Cell, 2> after;
  };

  // Appends the outcomes of some rows. Returns those rows in which any draw could have fired.
  using Search = Mask(const ParticleGrid& grid, ChunkCoord chunk, Mask rows, std::vector<Outcome>& outcomes);

  Chemistry(ParticleGrid& grid, Isa isa, unsigned workers);

  // Once a tick, before the stages.
  void look_for_reactants();
  bool is_needed() const { return is_needed_; }
  void prepare() { outcomes_.prepare(); }

  bool find_reactions(const jobs::Visit& visit);
  bool react(const jobs::Visit& visit);
  // For a serial phase after the stages.
  void book();

  std::uint64_t held_bytes() const { return outcomes_.held_bytes(); }

 private:
  struct alignas(128) Gains {
    PerCell<std::int64_t> reacted{};
    PerCell<std::int64_t> decayed{};
  };

  ParticleGrid& grid_;
  Search* search_;
  bool had_reactants_ = false;
  bool is_needed_ = false;
  ChunkLists<Outcome> outcomes_;
  std::vector<Gains> gains_;  // By worker.
};

}  // namespace loam
