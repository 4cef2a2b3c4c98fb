// Where a reaction or a decay can happen, and how its chance is rolled.
//
// Most chances are tiny, and a leaf that grows once in a thousand ticks is not worth a roll in each. So the
// rare ones are a Poisson process: a number of darts that is itself drawn lands on random contacts of a
// chunk. Each contact is hit independently, and fires with exactly its chance. Darts come in layers, of which
// a higher chance takes more.

#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "core/chunk_coord.hpp"
#include "core/dice.hpp"

namespace loam {

// Within a chunk. A cell answers for the edges to its right and above it, so each touching pair rolls once.
// Last, for itself.
struct Contact {
  enum Kind : std::uint8_t { rightward, upward, decay };
  static constexpr std::array kinds{rightward, upward, decay};
  static constexpr std::array<Offset, 3> partners{{{1, 0}, {0, 1}, {0, 0}}};
  static constexpr std::uint32_t cells = chunk_side * chunk_side;
  static constexpr std::uint32_t count = 3 * cells;

  static Contact at(int column, int row, Kind kind) { return {kind * cells + row * chunk_side + column}; }

  Kind kind() const { return static_cast<Kind>(number / cells); }
  std::uint32_t cell() const { return number % cells; }
  int row() const { return static_cast<int>(cell() / chunk_side); }
  int column() const { return static_cast<int>(number % chunk_side); }

  std::uint32_t number;
};

// How a chance is rolled. Rare reactions and rare decays have darts of their own, since a chunk seldom needs
// both.
enum class Roll : std::uint8_t { each, reaction_darts, decay_darts };

inline constexpr double highest_rare_chance = 1.0 / 64;

// One layer for one chunk.
class Darts {
 public:
  static constexpr std::uint32_t mean = 32;
  static constexpr std::uint32_t most = 96;  // More are less likely than any draw.
  static constexpr int most_layers = 5;

  static constexpr std::uint32_t targets(Roll roll) {
    return (roll == Roll::decay_darts ? 1 : 2) * Contact::cells;
  }

  Darts(Dice dice, Roll roll)
      : dice_(dice),
        first_(roll == Roll::decay_darts ? Contact::at(0, 0, Contact::decay).number : 0),
        last_(targets(roll) - 1),
        count_(least_counts[dice.bits() >> 54]) {
    while (dice.unit() >= at_most[count_]) ++count_;
  }

  std::uint32_t count() const { return count_; }
  Contact operator[](std::uint32_t dart) const { return {first_ + (dice_.word(dart) & last_)}; }
  // For a contact that takes this share of the layer, or more than all of it.
  bool fires(std::uint32_t dart, double share) const { return dice_.with(dart).chance(share); }

 private:
  // The cumulative Poisson distribution.
  static constexpr std::array<double, most> at_most = [] {
    std::array<double, most> sums{1};
    double term = 1;
    for (std::uint32_t count = 1; count < most; ++count)
      sums[count] = sums[count - 1] + (term *= 1.0 * mean / count);
    for (double& sum : sums) sum /= sums.back();
    return sums;
  }();

  // For each 1024th of a draw's range. It mostly spares the search.
  static constexpr std::array<std::uint8_t, 1024> least_counts = [] {
    std::array<std::uint8_t, 1024> counts{};
    for (int i = 0; i < 1024; ++i)
      counts[i] = static_cast<std::uint8_t>(std::ranges::upper_bound(at_most, i / 1024.0) - at_most.begin());
    return counts;
  }();

  Dice dice_;
  std::uint32_t first_, last_;  // The second is counted from the first.
  std::uint32_t count_;
};

}  // namespace loam
