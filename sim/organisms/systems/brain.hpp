#pragma once

#include <cstddef>

#include "sim/organisms/senses/percepts.hpp"
#include "sim/organisms/stores/rules.hpp"
#include "sim/settings/kernel_choice.hpp"
#include "sim/settings/species.hpp"

// A recurrent network from the senses to a turn and a thrust. docs/species.md lists its inputs and weights.
namespace loam::brain {

struct Brains {
  std::uint64_t tick;
  std::size_t count;
  TraitColumns traits;
  Reads energy;
  WritesGenomes genomes;  // It reads the weights, and reads and writes the memory.
};

using Think = void(const Rules& rules, const GenomeLayout& layout, const Brains& brains,
                   const Percepts& percepts, Writes turn, Writes thrust);
Think* think(KernelChoice choice);

}  // namespace loam::brain
