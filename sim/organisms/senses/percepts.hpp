#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <limits>

#include "loam/controller.hpp"
#include "sim/organisms/stores/column.hpp"
#include "sim/organisms/stores/space.hpp"

namespace loam {

inline constexpr double out_of_sight = std::numeric_limits<double>::infinity();

// The nearest thing of some kind that each organism sees.
struct alignas(64) Sightings {
  Vectors offset;
  Column<double> distance;  // Squared.

  void clear(std::size_t count) {
    const std::size_t padded = padded_count(count);
    std::fill_n(offset.x.begin(), padded, 0);
    std::fill_n(offset.y.begin(), padded, 0);
    std::fill_n(distance.begin(), padded, out_of_sight);
  }

  // Returns whether it is nearer than all before it, which `nowhere` is not.
  bool offer(std::size_t lane, Point to) {
    if (!(squared_length(to) < distance[lane])) return false;
    offset.set(lane, to);
    distance[lane] = squared_length(to);
    return true;
  }
};

// Ahead, to the left and to the right.
inline constexpr std::size_t whisker_count = 3;
using WhiskerColumns = std::array<Column<double>, whisker_count>;

// What a block of one species senses. Only the columns of its senses are filled. Vectors are in the world's
// axes.
struct alignas(64) Percepts {
  Vectors ahead;  // Unit headings.
  Sightings meal;
  Column<double> meal_recession;  // The speed at which it draws away, if `has_recession`.
  Sightings threat;
  Column<double> kin_count;
  Vectors center, crowding, kin_ahead;  // Means.
  WhiskerColumns wall, harm;
  bool has_recession;
};

}  // namespace loam
