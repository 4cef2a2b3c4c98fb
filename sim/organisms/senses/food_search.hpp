#pragma once

#include "sim/organisms/coupling/field_of_view.hpp"
#include "sim/organisms/senses/percepts.hpp"
#include "sim/organisms/stores/paths.hpp"
#include "sim/organisms/stores/target_cache.hpp"
#include "sim/settings/kernel_choice.hpp"

namespace loam {

// All that a search for food reads.
struct FoodSearch {
  const ResourceStore& store;
  const FoodGrid& grid;
  const Habitat* habitat;  // Null in the open.

  bool is_visible(Point from, Point to) const { return habitat == nullptr || habitat->is_clear(from, to); }

  bool is_met(const Path& path, Point place, double reach) const {
    return path.reaches(place, reach, [&](Point from) { return is_visible(from, place); });
  }

  // The models' query: the first resource by (distance, id) that is within the radius and in view.
  Slot nearest(Point from, double radius) const {
    FieldOfView view(habitat, from, radius);
    return nearest(from, radius, view);
  }
  Slot nearest(Point from, double radius, FieldOfView& view) const {
    return grid.nearest(store, {from, radius, view.bounds(), [&](Point place) { return view.sees(place); },
                                [](Slot /*any*/) { return true; }});
  }
  // Of those that are accepted. Only for the open.
  Slot nearest(Point from, double radius, FunctionRef<bool(Slot)> accept) const {
    return grid.nearest(store, {from, radius, Box::everywhere(), [](Point /*any*/) { return true; }, accept});
  }
};

// They serve a block at once, from its cache of targets.
struct FoodKernels {
  explicit FoodKernels(KernelChoice choice);

  // Leaves the nearest food that each sees in the cache, and returns those who have one.
  LaneSet (*look)(const FoodSearch& food, const Positions& positions, Reads sight, TargetCache& targets);
  // Turns that into what they sense.
  void (*offsets)(const Positions& positions, Reads sight, const TargetCache& targets, const LaneSet& seeing,
                  Sightings& meal);
  // After they have looked and moved: at least those who had food within the reach of their stride, if that
  // was straight.
  LaneSet (*may_reach)(const OrganismBlock& block, double reach, Reads speed,
                       TargetCache::StrideBound stride);
};

}  // namespace loam
