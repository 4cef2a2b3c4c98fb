#pragma once

#include <optional>
#include <vector>

#include "sim/organisms/senses/food_search.hpp"
#include "sim/organisms/senses/neighbors.hpp"
#include "sim/organisms/stores/event_log.hpp"
#include "sim/organisms/stores/food.hpp"
#include "sim/organisms/stores/organism_store.hpp"
#include "sim/organisms/stores/rules.hpp"

namespace loam {

// The organism layer between two ticks: its stores, and what can be asked of them and done to them. No system
// sees it. LifePhases hands each the parts that it reads and writes.
class Life {
 public:
  // It starts empty: populate or restore it next. A block size of 0 means the usual.
  Life(const Settings& settings, const Clock& world_clock, Terrain* terrain, EventListener listener = {},
       std::size_t block_size = 0);
  // Throws InputError if the terrain has no room for them.
  void populate();

  // Both are null without terrain.
  Habitat* habitat() { return habitat_ ? &*habitat_ : nullptr; }
  const Habitat* habitat() const { return habitat_ ? &*habitat_ : nullptr; }
  FoodSearch food_search() const { return {food.store, food.grid, habitat()}; }
  // The traits by which a block acts and pays.
  TraitColumns traits_of(const OrganismBlock& block) const {
    if (rules.traits_matter()) return block.traits();
    return {founders_.speed, founders_.sight, founders_.turn_rate, founders_.wander};
  }
  // With terrain the far edges are in the wall.
  bool contains(Point point) const {
    const auto within = [&](double place, double side) {
      return place >= 0 && (habitat_ ? place < side : place <= side);
    };
    return within(point.x, rules.width) && within(point.y, rules.height);
  }

  void add_founder(Point position, double heading);
  void add_resource(Point position);

  // Plans to index the resources from this slot on, or all anew if the grid does not suit the world.
  void plan_index(Slot first);
  // Carries that plan out too.
  void index_food(Slot first);

  LifeSummary summary() const;
  Census census() const;
  std::vector<Organism> organisms_near(Point center, double radius);
  std::uint64_t held_bytes() const;
  // Each broken invariant once, with the first thing that breaks it.
  std::vector<Violation> validate(const Settings& settings) const;

  const Clock& clock;
  const Rules rules;
  OrganismStore organisms;
  Food food;
  LifeTotals totals;
  EventLog log;

 private:
  void append_resource(Point position);
  double typical_sight() const;

  struct alignas(64) {
    Column<double> speed, sight, turn_rate, wander;
  } founders_{};
  std::optional<Habitat> habitat_;
  OrganismIndex neighbors_;
};

}  // namespace loam
