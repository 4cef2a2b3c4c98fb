#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <utility>

#include "core/dice.hpp"

namespace loam {

// Where a random permutation of `count` items takes one of them. It needs no table, so jobs can ask at the
// same time: a Feistel network permutes a larger range, until the result falls into this one (cycle walking).
constexpr std::uint64_t shuffled(std::uint64_t index, std::uint64_t count, Dice dice) {
  const int half = std::max(4, (static_cast<int>(std::bit_width(count - 1)) + 1) / 2);
  const std::uint64_t mask = (std::uint64_t{1} << half) - 1;
  do {
    std::uint64_t left = index >> half;
    std::uint64_t right = index & mask;
    for (std::uint64_t round = 0; round < 6; ++round)
      left = std::exchange(right, left ^ (dice.with(right << 3 | round).bits() & mask));
    index = left << half | right;
  } while (index >= count);
  return index;
}

}  // namespace loam
