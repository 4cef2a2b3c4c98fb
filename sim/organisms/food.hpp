#pragma once

#include "sim/organisms/food_grid.hpp"
#include "sim/organisms/food_indexer.hpp"
#include "sim/organisms/resource_store.hpp"

namespace loam {

// The resources and their index.
struct Food {
  Food(double width, double height) : grid(width, height) {}

  ResourceStore store;
  FoodGrid grid;
  FoodIndexer indexer{store, grid};
};

}  // namespace loam
