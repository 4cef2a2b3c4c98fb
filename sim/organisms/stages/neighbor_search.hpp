#pragma once

#include <array>
#include <vector>

#include "sim/organisms/stages/neighborhood.hpp"

// The tuned twin of Neighborhood::members_near, for a tile of organisms whose places follow each other.
namespace loam::neighbor_search {

// The cells within a reach of one, but for itself.
struct Stencil {
  struct Run {
    int up, left, right;        // `right` is the first beyond it. Its cells fit in one vector.
    std::ptrdiff_t start, end;  // The same among the buckets, from the own one.
  };

  int squared_reach = -1;
  int radius = 0;
  List<Run, 32> runs;
};

// One for each worker and stage.
struct Scratch {
  // The candidates of some observers, from a corner of their box.
  std::vector<float> x, y;
  std::vector<std::uint32_t> starts;  // For each vector of them, the first as a Tile names it.
  // For each row, a bit for each candidate that it may see, and then their list.
  std::array<std::vector<std::uint8_t>, language::Tile::most_rows> marks;
  std::array<std::vector<std::uint32_t>, language::Tile::most_rows> members;

  Stencil stencil;  // That of the last search on a lattice.

  // What suits the next index to the rules.
  double sum_of_radii = 0;
  double searches = 0;
  std::uint64_t found = 0;  // Members of groups, as a measure of work.

  std::uint64_t held_bytes() const {
    std::uint64_t bytes = resident_bytes_of(x, y, starts);
    for (const auto& it : members) bytes += resident_bytes_of(it);
    for (const auto& it : marks) bytes += resident_bytes_of(it);
    return bytes;
  }
};

using Find = void(const Neighborhood& all, language::SpeciesSet species, std::uint32_t first_place,
                  std::span<const double> squared_reach, Scratch& scratch, language::Tile& tile);
Find* find(Isa isa);

}  // namespace loam::neighbor_search
