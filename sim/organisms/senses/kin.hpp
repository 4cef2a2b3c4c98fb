#pragma once

#include <cstddef>
#include <span>

#include "sim/organisms/coupling/habitat.hpp"
#include "sim/organisms/senses/place_index.hpp"
#include "sim/settings/kernel_choice.hpp"

// What an organism senses of the others of its species that it sees.
namespace loam::kin {

// Exact sums in the steps of the lattice, each then rounded once.
struct Sums {
  float count;
  float center_x, center_y;      // Of the offsets to them.
  float crowding_x, crowding_y;  // The same, for those that are nearer than the separation.
  float ahead_x, ahead_y;        // Of their unit headings.
  std::uint32_t lane;            // The observer's.
};

// For the entries from `first` up to `end`. Each gets the result of its block, at its place.
using Sense = void(const PlaceIndex& index, const Habitat* habitat, std::size_t first, std::size_t end,
                   std::span<Column<Sums>> results);
Sense* sense(KernelChoice choice);

}  // namespace loam::kin
