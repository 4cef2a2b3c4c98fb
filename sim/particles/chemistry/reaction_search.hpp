#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "core/isa.hpp"
#include "sim/particles/grid/particle_grid.hpp"

namespace loam {

// A contact whose roll has succeeded. It may yet lose one of its cells to another.
struct Firing {
  std::uint64_t priority;
  Contact contact;
  std::array<Cell, 2> after;
};

namespace reaction_search {

constexpr std::uint8_t bit_of(Roll roll) { return static_cast<std::uint8_t>(1 << static_cast<int>(roll)); }

// What the materials at hand make possible.
struct Prospects {
  // The scarcer material of each pair has the bit of its roll. A row without any is not looked at.
  PerCell<std::uint8_t> triggers{};
  std::uint8_t rolls = 0;       // All of those bits.
  std::array<int, 3> layers{};  // Of darts, by roll.
};

// Appends the firings of a chunk, given the rows that have changed, and notes what may fire later.
using Kernel = void(const ParticleGrid& grid, const Prospects& prospects, ChunkCoord chunk, Mask changed,
                    ChunkActivity& activity, std::vector<Firing>& firings);
Kernel* kernel(Isa isa, const MaterialTable& materials);

}  // namespace reaction_search
}  // namespace loam
