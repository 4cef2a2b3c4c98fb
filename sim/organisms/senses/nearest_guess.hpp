#pragma once

#include <span>

#include "core/isa.hpp"
#include "sim/organisms/senses/place_index.hpp"

// The nearest organism of another species, with no regard for walls. It mostly spares the full search.
namespace loam::nearest_guess {

struct Guess {
  const IndexEntry* nearest;  // Null if none is within sight.
  bool is_sure;               // Not in a crowd, at the seam of a torus, over a long way or after a tie.
};

// For observers who are in the order of their own index.
using Make = void(const PlaceIndex& own, std::span<const IndexEntry> observers, const PlaceIndex& others,
                  std::span<Guess> guesses);
Make* make(Isa isa);

}  // namespace loam::nearest_guess
