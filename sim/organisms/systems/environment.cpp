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

Point draw_place(const Rules& rules, Habitat* habitat, RandomStream& stream) {
  if (habitat) {
    const std::optional<Point> place = habitat->try_places(stream);
    return place ? *place : habitat->pick_place(stream.draw());
  }
  const double x = stream.draw() * rules.width;
  return {x, stream.draw() * rules.height};
}

Slot take_due(const Rules& rules, const Sources& sources, const Habitat* habitat, std::size_t present,
              double& carry) {
  const std::uint64_t cap = rules.resources.max_count;
  carry += sources.spawn_rate() * rules.dt;
  if (carry < 1 || (habitat != nullptr && habitat->room() == 0)) return 0;
  const double due = std::min(std::floor(carry), static_cast<double>(habitat ? cap : cap - present));
  carry -= due;
  return static_cast<Slot>(due);
}

void spoil_oldest(std::uint64_t most_left, ResourceStore& store, std::vector<Slot>& spoiled) {
  spoiled.clear();
  while (store.size() > most_left) store.remove(spoiled.emplace_back(store.oldest()));
}

Crop sow(Slot count, std::span<const Point> places, LifeTotals& totals, ResourceStore& store) {
  RandomStream& stream = totals.environment_stream;
  const Crop crop{store.end(), store.end() + count, stream, totals.metrics.resources_spawned, places};
  store.extend(count, totals.next_id);
  totals.next_id += count;
  if (places.empty()) stream = stream.after(std::uint64_t{2} * count);
  return crop;
}

void place(const Rules& rules, const Sources& sources, const Crop& crop, FoodIndexer::Batch batch,
           ResourceStore& store) {
  const Slot first = std::max(batch.first, crop.first);
  if (first >= batch.end) return;
  if (!crop.places.empty()) {
    for (Slot slot = first; slot < batch.end; ++slot)
      put_down(rules, slot, crop.places[slot - crop.first], store);
    return;
  }
  RandomStream stream = crop.stream.after(std::uint64_t{2} * (first - crop.first));
  for (Slot slot = first; slot < batch.end; ++slot) {
    const Region* patch =
        sources.has_patches() ? sources.region_at(share_for(crop.ordinal + (slot - crop.first))) : nullptr;
    put_down(rules, slot,
             patch ? *draw_place_in(*patch, rules, nullptr, stream) : draw_place(rules, nullptr, stream),
             store);
  }
}

}  // namespace loam::environment
