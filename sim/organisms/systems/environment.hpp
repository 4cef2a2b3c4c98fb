#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <span>
#include <vector>

#include "sim/organisms/coupling/habitat.hpp"
#include "sim/organisms/stores/event_log.hpp"
#include "sim/organisms/stores/food.hpp"
#include "sim/organisms/stores/rules.hpp"

// System 1: new food.
namespace loam::environment {

// A tick's new resources, in the slots from `first` up to `end`.
struct Crop {
  Slot first = 0;
  Slot end = 0;
  RandomStream stream;            // As it was before their places were drawn.
  std::uint64_t ordinal = 0;      // How many resources there were before the first.
  std::span<const Point> places;  // In terrain, where they are drawn first.
};

// Where food appears: anywhere, and in the patches.
class Sources {
 public:
  explicit Sources(const ResourceSettings& resources);

  double spawn_rate() const { return rates_until_.back(); }
  bool has_patches() const { return !patches_.empty(); }
  // Null for anywhere. Each takes a part of [0, 1) in proportion to its rate.
  const Region* region_at(double share) const;

 private:
  std::span<const Patch> patches_;
  std::vector<double> rates_until_;  // With all earlier ones. Anywhere comes first.
};

// For founders too. The habitat must have room, and may update its cache.
Point draw_place(const Rules& rules, Habitat* habitat, RandomStream& stream);
// In terrain it gives up after a few places that are not habitable.
std::optional<Point> draw_place_in(const Region& region, const Rules& rules, const Habitat* habitat,
                                   auto& stream) {
  constexpr int tries = 64;
  // With terrain the far edges are in the wall.
  const auto along = [&](double start, double length, double side) {
    return std::min(start + stream.draw() * length, habitat ? std::nextafter(side, 0.0) : side);
  };
  for (int attempt = 0; attempt < tries; ++attempt) {
    const double x = along(region.x, region.width, rules.width);
    const Point place{x, along(region.y, region.height, rules.height)};
    if (habitat == nullptr || habitat->at(place).is_habitable()) return place;
  }
  return std::nullopt;
}

// The steps of a tick, in order. All but `place` are serial.

// How many resources are due. What is left of one stays in `carry`.
Slot take_due(const Rules& rules, const Sources& sources, const Habitat* habitat, std::size_t present,
              double& carry);
// With terrain, the oldest food makes room for the new. Otherwise sealed caves would hold the cap for ever.
// It is left in the grid.
void spoil_oldest(std::uint64_t most_left, ResourceStore& store, std::vector<Slot>& spoiled);
// Gives them slots and ids.
Crop sow(Slot count, std::span<const Point> places, LifeTotals& totals, ResourceStore& store);
// In the open a place takes two draws, so each batch can leap to its own. Batches may run at the same time.
void place(const Rules& rules, const Sources& sources, const Crop& crop, FoodIndexer::Batch batch,
           ResourceStore& store);

inline Event spoiling_of(const ResourceStore& store, Slot slot) {
  return {.type = EventType::resource_lost,
          .cause = Cause::age,
          .resource = store.id(slot),
          .position = store.position(slot)};
}

inline Event spawning_of(const ResourceStore& store, Slot slot) {
  return {.type = EventType::resource_spawned, .resource = store.id(slot), .position = store.position(slot)};
}

}  // namespace loam::environment
