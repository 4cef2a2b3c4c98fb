#include "sim/organisms/systems/environment.hpp"

#include <algorithm>
#include <cmath>

namespace loam::environment {
namespace {

void put_down(const Rules& rules, Slot slot, Point place, ResourceStore& store) {
  store.set(slot, {.x = place.x, .y = place.y, .remaining = rules.resources.energy_value});
}

// Multiples of the golden ratio spread evenly over [0, 1), and take no draw.
double share_for(std::uint64_t ordinal) {
  return static_cast<double>((ordinal + 1) * 0x9e3779b97f4a7c15 >> 11) * 0x1p-53;
}

}  // namespace

Sources::Sources(const ResourceSettings& resources)
    : patches_(resources.patches), rates_until_{resources.spawn_rate} {
  for (const Patch& patch : patches_) rates_until_.push_back(rates_until_.back() + patch.spawn_rate);
}

const Region* Sources::region_at(double share) const {
  const std::size_t source =
      std::upper_bound(rates_until_.begin(), rates_until_.end() - 1, share * spawn_rate()) -
      rates_until_.begin();
  return source == 0 ? nullptr : &patches_[source - 1].region;
}

std::optional<Point> draw_place_in(const Region& region, const Rules& rules, const Habitat* habitat,
                                   RandomStream& stream) {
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

Point draw_place(const Rules& rules, Habitat* habitat, RandomStream& stream) {
  if (habitat) return habitat->draw_place(stream);
  const double x = stream.draw() * rules.width;
  return {x, stream.draw() * rules.height};
}

Slot take_due(const Rules& rules, const Sources& sources, const Habitat* habitat, std::size_t present,
              double& carry) {
  const std::uint64_t cap = rules.resources.max_count;
  carry += sources.spawn_rate() * rules.dt;
  if (carry < 1 || (habitat != nullptr && !habitat->has_room())) return 0;
  const double due = std::min(std::floor(carry), static_cast<double>(habitat ? cap : cap - present));
  carry -= due;
  return static_cast<Slot>(due);
}

void draw_places(const Rules& rules, const Sources& sources, Habitat& habitat, Slot count,
                 RandomStream& stream, std::vector<Point>& places) {
  places.clear();
  for (; count > 0; --count) {
    const Region* patch = sources.has_patches() ? sources.region_at(stream.draw()) : nullptr;
    if (const auto place =
            patch ? draw_place_in(*patch, rules, &habitat, stream) : habitat.draw_place(stream))
      places.push_back(*place);
  }
}

void spoil_oldest(std::uint64_t most_left, Food& food, std::vector<Slot>& spoiled) {
  spoiled.clear();
  while (food.store.size() > most_left) {
    const Slot slot = spoiled.emplace_back(food.store.oldest());
    food.store.remove(slot);
    food.grid.erase(slot, food.store.position(slot));
  }
}

Crop sow(const Rules& rules, Slot count, std::span<const Point> places, LifeTotals& totals,
         ResourceStore& store) {
  RandomStream& stream = totals.environment_stream;
  const Crop crop{store.end(), store.end() + count, stream, totals.metrics.resources_spawned};
  store.extend(count, totals.next_id);
  totals.next_id += count;
  if (places.empty()) stream = stream.after(std::uint64_t{2} * count);
  for (Slot slot = crop.first; const Point place : places) put_down(rules, slot++, place, store);
  return crop;
}

void place(const Rules& rules, const Sources& sources, const Crop& crop, FoodIndexer::Batch batch,
           ResourceStore& store) {
  const Slot first = std::max(batch.first, crop.first);
  if (first >= batch.end) return;
  RandomStream stream = crop.stream.after(std::uint64_t{2} * (first - crop.first));
  for (Slot slot = first; slot < batch.end; ++slot) {
    const Region* patch =
        sources.has_patches() ? sources.region_at(share_for(crop.ordinal + (slot - crop.first))) : nullptr;
    put_down(rules, slot,
             patch ? *draw_place_in(*patch, rules, nullptr, stream) : draw_place(rules, nullptr, stream),
             store);
  }
}

void record_spoiled(const ResourceStore& store, std::span<const Slot> spoiled, EventLog& log) {
  for (const Slot slot : spoiled) {
    log.record({.type = EventType::resource_lost,
                .cause = Cause::age,
                .resource = store.id(slot),
                .position = store.position(slot)});
  }
}

void record_new(const ResourceStore& store, Slot first, Slot end, EventLog& log) {
  log.record_each(end - first, [&](std::size_t i) {
    log.record({.type = EventType::resource_spawned}, [&](Event& event) {
      const auto slot = static_cast<Slot>(first + i);
      event.resource = store.id(slot);
      event.position = store.position(slot);
    });
  });
}

}  // namespace loam::environment
