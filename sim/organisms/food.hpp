#pragma once

#include "sim/organisms/food_grid.hpp"
#include "sim/organisms/resource_store.hpp"

namespace loam {

// The resources and their index.
struct Food {
  Food(double width, double height) : grid(width, height) {}

  void remove(Slot slot) {
    store.remove(slot);
    grid.erase(slot, store.position(slot));
  }

  ResourceStore store;
  FoodGrid grid;
};

}  // namespace loam
