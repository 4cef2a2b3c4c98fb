#pragma once

#include <optional>

#include "sim/coupling/habitat.hpp"
#include "sim/organisms/event_log.hpp"
#include "sim/organisms/food.hpp"
#include "sim/organisms/organism_store.hpp"
#include "sim/organisms/rules.hpp"

namespace loam {

// The data that the systems share. A parallel system gets it const, beside the columns that it may write;
// only a serial one gets it whole.
struct Ecosystem {
  Ecosystem(const Settings& settings, const Clock& world_clock, Terrain* terrain, EventListener listener);

  LifeState state() const;
  // Into an empty one. The food is not indexed yet.
  void restore(const LifeState& state);

  // With terrain the far edges are in the wall.
  bool contains(Point point) const {
    const auto within = [&](double place, double side) {
      return place >= 0 && (habitat ? place < side : place <= side);
    };
    return within(point.x, rules.width) && within(point.y, rules.height);
  }

  // The traits by which a block acts and pays.
  const TraitColumns& traits_of(const OrganismBlock& block) const {
    return rules.traits_matter() ? block.traits : founders;
  }

  bool is_visible(Point from, Point to) const { return !habitat || habitat->is_clear(from, to); }

  // The models' query: the first resource by (distance, id) that is within the radius and in view.
  Slot nearest_food(Point from, double radius) const {
    return food.grid.nearest(food.store, from, radius,
                             [&](Slot slot) { return is_visible(from, food.store.position(slot)); });
  }

  const Clock& clock;
  const Rules rules;
  alignas(64) TraitColumns founders{};
  OrganismStore organisms;
  Food food;
  std::optional<Habitat> habitat;  // With terrain.
  LifeTotals totals;
  EventLog log;
};

}  // namespace loam
