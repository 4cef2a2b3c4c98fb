#pragma once

#include "sim/organisms/coupling/lookout.hpp"
#include "sim/organisms/stores/food_grid.hpp"
#include "sim/organisms/stores/space.hpp"

namespace loam {

// All that a search for food reads.
struct FoodSearch {
  const ResourceStore& store;
  const FoodGrid& grid;
  const Habitat* habitat;  // Null in the open.

  bool is_visible(Point from, Point to) const { return habitat == nullptr || habitat->is_clear(from, to); }

  // The models' query: the first resource by (distance, id) that is within the radius and in view.
  Slot nearest(Point from, double radius) const {
    return nearest(from, radius, [](Slot /*slot*/) { return true; });
  }
  Slot nearest(Point from, double radius, FunctionRef<bool(Slot)> accept) const {
    Lookout lookout(habitat, from, radius);
    return grid.nearest(
        store, {from, radius, lookout.view(), [&](Point place) { return lookout.sees(place); }, accept});
  }

  // On a torus, calls visit(slot, offset) for the nearest resource over each edge that is within the radius.
  template <class Visit>
  void for_each_over_an_edge(const Space& space, Point from, double radius, Visit visit) const {
    space.for_each_copy(from, space.padded(radius), [&](Point copy, int /*columns*/, int /*rows*/) {
      if (const Slot slot = nearest(copy, radius); slot != no_slot)
        visit(slot, Point{store.position(slot).x - copy.x, store.position(slot).y - copy.y});
    });
  }
};

}  // namespace loam
