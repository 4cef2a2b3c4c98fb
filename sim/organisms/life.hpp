#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <vector>

#include "sim/organisms/senses/food_search.hpp"
#include "sim/organisms/senses/neighbors.hpp"
#include "sim/organisms/stores/event_log.hpp"
#include "sim/organisms/stores/food.hpp"
#include "sim/organisms/stores/population.hpp"

namespace loam {

// One that is about to join a world.
struct Founder {
  OrganismRow row;
  std::vector<double> state;
};

class Starter;
struct GridView;

// The organism layer between two ticks: its stores, and what can be asked of them and done to them. No system
// sees it. The phases hand each the parts that it reads and writes.
class Life {
 public:
  // It starts empty: populate or restore it next. A block size of 0 means the usual.
  Life(const Settings& settings, const Rulebook& world_rules, const Clock& world_clock,
       jobs::Executor& threads, Terrain* terrain, const GridView& world_grid, KernelChoice choice,
       EventListener listener, std::size_t block_size);
  // Throws InputError if the terrain, or a species' region, has no room for them.
  void populate();

  // These are null without terrain.
  Habitat* habitat() { return habitat_ ? &*habitat_ : nullptr; }
  const Habitat* habitat() const { return habitat_ ? &*habitat_ : nullptr; }
  TerrainMap* map() { return habitat_ ? habitat_->map() : nullptr; }  // And under the reference kernels.
  FoodSearch food_search() const { return {food.store, food.grid, habitat()}; }
  // This tick's. An organism's priority is the roll with its id.
  Dice priorities() const { return rules.dice(LifePurpose::contest, clock.tick); }
  // With terrain the far edges are in the wall.
  bool contains(Point point) const {
    const auto within = [&](double place, double side) {
      return place >= 0 && (habitat_ ? place < side : place <= side);
    };
    return within(point.x, rules.width) && within(point.y, rules.height);
  }

  // Whether an organism or food may be put there.
  bool has_room_at(Point point) const {
    return contains(point) && (!habitat_ || habitat_->at(point).is_habitable());
  }

  // Where one that jumps there comes to be. Empty outside the world, which on a lattice ends with its last
  // cell, and in a wall.
  std::optional<Point> landing_at(Point point, const Species& species) const {
    const auto on_ring = [](double place, double side) {
      const double wrapped = Space::wrapped(place, side);
      return wrapped < side ? wrapped : 0;
    };
    if (rules.wraps) point = {on_ring(point.x, rules.width), on_ring(point.y, rules.height)};
    if (species.exclusive && (point.x == rules.width || point.y == rules.height)) return std::nullopt;
    if (!contains(point) || (habitat_ && habitat_->at(point).blocks)) return std::nullopt;
    return Point{point.x + 0.0, point.y + 0.0};
  }

  // A habitable place in the region, or if that is null anywhere. In terrain it gives up after a few tries.
  std::optional<Point> try_places_in(const Region* region, auto& stream) const {
    if (region == nullptr && habitat_) return habitat_->try_places(stream);
    constexpr int tries = 64;
    const auto [left, bottom, width, height] = region ? *region : Region{0, 0, rules.width, rules.height};
    const auto draw = [&](double start, double length, double side) {
      return std::min(start + stream.draw() * length, habitat_ ? std::nextafter(side, 0.0) : side);
    };
    for (int attempt = 0; attempt < tries; ++attempt) {
      const double x = draw(left, width, rules.width);
      const Point place{x, draw(bottom, height, rules.height)};
      if (!habitat_ || habitat_->at(place).is_habitable()) return place;
    }
    return std::nullopt;
  }

  std::size_t population() const {
    std::size_t count = 0;
    for (const Population& it : populations) count += it.organisms.size();
    return count;
  }
  // Those that spawn() has borne in this tick, and that join their species when it ends. Null if it never
  // does.
  Population* nursery_of(std::size_t species) const { return nurseries_[species].get(); }

  // By species, and then by id.
  void list_blocks(std::vector<SpeciesBlock>& blocks, bool with_nurseries = false) {
    blocks.clear();
    const auto list = [&](Population& it) {
      for (std::size_t index = 0, count = it.organisms.blocks().size(); index < count; ++index)
        blocks.push_back({&it, index});
    };
    for (Population& it : populations) {
      list(it);
      if (with_nurseries && nursery_of(it.index) != nullptr) list(*nursery_of(it.index));
    }
  }

  // Calls visit(population, row) for all species together, by ascending id.
  void for_each_row(FunctionRef<void(const Population&, RowRef)> visit) const;
  template <class Visit>
  void for_each_organism(Visit&& visit) const {
    if (populations.size() == 1) {
      populations.front().organisms.for_each(visit);
    } else {
      for_each_row(
          [&](const Population& it, RowRef ref) { visit(it.organisms.blocks()[ref.block].at(ref.lane)); });
    }
  }
  // Throws InputError unless it lives.
  std::pair<Population*, RowRef> find(EntityId id);
  // Of one that lives, or whose death is being announced.
  std::pair<const Population*, RowRef> locate(std::size_t species, EntityId id) const;
  std::vector<Organism> published() const;
  std::vector<Ancestry> ancestry() const;
  // With several species it is a copy, without genomes, which lasts until the next tick or edit.
  const OrganismStore& everybody();

  // Edits, which must fit the world.

  // The founder has the next id. Without `genes` they are drawn.
  void add_founder(const Founder& newcomer, std::span<const double> genes = {});
  void add_resources(std::span<const Point> positions);
  void remove_resources(std::span<const Slot> slots);
  // The rows are in the order of their ids.
  void remove(Population& population, std::span<const RowRef> refs);
  void set_energy(Population& population, RowRef ref, double energy);

  void add_to_metrics(Population& population, const Metrics& more) {
    add(totals.metrics, more);
    if (has_species_) add(population.totals.metrics, more);
  }
  // After deaths.
  void note_extinction() {
    if (!totals.extinction_tick && population() == 0) totals.extinction_tick = clock.tick;
  }

  // Plans to index the resources from this slot on, or all anew if the grid does not suit the world.
  void plan_index(Slot first);
  // Carries that plan out too. If any lie outside the grid's area, that becomes the whole world.
  void index_food(Slot first);

  LifeSummary summary() const;
  // Of one species, or if that is null, of all.
  Census census(const Population* only = nullptr) const;
  std::vector<Organism> organisms_near(Point center, double radius);
  std::uint64_t held_bytes() const;
  // Each broken invariant once, with the first thing that breaks it.
  std::vector<Violation> validate(const Settings& settings) const;

  const Rulebook& rulebook;
  const SourceMap& sources;
  const Clock& clock;
  const GridView& grid;
  jobs::Executor& executor;            // For what is done outside the tick's phases.
  std::deque<Population> populations;  // In the order of the settings' species. There is at least one.
  const Rules& rules;                  // Of the first, for what is the same in all.
  Food food;
  LifeTotals totals;
  EventLog log;
  std::uint64_t organism_ticks = 0;  // Since this object was made.
  std::uint64_t members_found = 0;   // Likewise: those of the groups of rules, by the tuned search.

 private:
  Point place_anywhere(RandomStream& stream);
  void place_founders(Population& population, Starter& starter);
  void append_resource(Point position);
  void record_edit(Population& population, Event event);
  Moment now() const { return {clock.tick, edits_}; }

  bool has_species_;
  std::vector<std::unique_ptr<Population>> nurseries_;
  std::optional<Habitat> habitat_;
  std::uint64_t edits_ = 0;
  OrganismIndex neighbors_;
  OrganismStore merged_;
  std::optional<Moment> merged_at_;
};

}  // namespace loam
