#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "sim/organisms/stores/column.hpp"
#include "sim/organisms/stores/food_grid.hpp"

namespace loam {

// The food that each organism of a block last found nearest, and a bound on all other food. While the bound
// holds, it need not search. Forgetting any of this changes no result.
struct TargetCache {
  // No stride is longer than speed x dt + rounding, however it is rounded.
  struct StrideBound {
    StrideBound(const Space& space, double timestep)
        : dt(timestep * (1 + 0x1p-20)),
          rounding(std::max(space.width, space.height) * 0x1p-44 + std::min(space.width, 1.0) * 0x1p-22) {}

    double dt;
    double rounding;
  };

  Column<Slot> food;  // The candidate for the nearest resource, if any.
  Column<double> food_x;
  Column<double> food_y;
  Column<double> clearance;      // No other resource is nearer than this,
  Column<std::uint32_t> window;  // unless it has just arrived in this window of the grid.

  static void for_each_column(auto&& visit, auto&... caches) {
    visit(caches.food...);
    visit(caches.food_x...);
    visit(caches.food_y...);
    visit(caches.clearance...);
    visit(caches.window...);
  }

  Point food_at(std::size_t lane) const { return {food_x[lane], food_y[lane]}; }

  // Whether its candidate is certain to be the nearest of all.
  bool is_nearest(std::size_t lane, Point from) const {
    return clearance[lane] > 0 && squared_distance(from, food_at(lane)) < clearance[lane] * clearance[lane];
  }

  void remember(std::size_t lane, Slot slot, const ResourceStore& resources) {
    set(lane, slot, slot == no_slot ? nowhere : resources.position(slot));
  }

  // The candidate that it had becomes one of the others.
  void turn_to(std::size_t lane, Point from, Slot slot, const ResourceStore& resources) {
    if (food[lane] != no_slot && food[lane] != slot) {
      clearance[lane] =
          std::min(clearance[lane], std::sqrt(squared_distance(from, food_at(lane))) * (1 - 0x1p-30));
    }
    remember(lane, slot, resources);
  }

  // Also for lanes that fall out of use, since vector code takes their slots and windows as indices.
  void forget(std::size_t first, std::size_t end) {
    for (std::size_t lane = first; lane < end; ++lane) {
      set(lane, no_slot, nowhere);
      clearance[lane] = 0;
      window[lane] = 0;
    }
  }

  // While the resources are being compacted.
  void renumber(std::size_t count, const ResourceStore& resources) {
    for (std::size_t lane = 0; lane < count; ++lane) {
      const Slot slot = resources.renumbered(food[lane]);
      set(lane, slot, slot == no_slot ? nowhere : food_at(lane));
    }
  }

 private:
  void set(std::size_t lane, Slot slot, Point position) {
    food[lane] = slot;
    food_x[lane] = position.x;
    food_y[lane] = position.y;
  }
};

}  // namespace loam
