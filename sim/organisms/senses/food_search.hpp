#pragma once

#include "sim/organisms/coupling/habitat.hpp"
#include "sim/organisms/stores/food_grid.hpp"

namespace loam {

// All that a search for food reads.
struct FoodSearch {
  const ResourceStore& store;
  const FoodGrid& grid;
  const Habitat* habitat;  // Null in the open.

  bool is_visible(Point from, Point to) const { return habitat == nullptr || habitat->is_clear(from, to); }

  // The models' query: the first resource by (distance, id) that is within the radius and in view.
  Slot nearest(Point from, double radius) const {
    return grid.nearest(store, from, radius,
                        [&](Slot slot) { return is_visible(from, store.position(slot)); });
  }
};

}  // namespace loam
