#include "sim/organisms/systems/environment.hpp"

#include <algorithm>
#include <cmath>

namespace loam::environment {
namespace {

void put_down(const Rules& rules, Habitat* habitat, Slot first, Slot end, RandomStream& stream,
              ResourceStore& store) {
  for (Slot slot = first; slot < end; ++slot) {
    const auto [x, y] = draw_place(rules, habitat, stream);
    store.set(slot, {.x = x, .y = y, .remaining = rules.resources.energy_value});
  }
}

}  // namespace

Point draw_place(const Rules& rules, Habitat* habitat, RandomStream& stream) {
  if (habitat) return habitat->draw_place(stream);
  const double x = stream.draw() * rules.width;
  return {x, stream.draw() * rules.height};
}

Slot take_due(const Rules& rules, const Habitat* habitat, std::size_t present, double& carry) {
  const std::uint64_t cap = rules.resources.max_count;
  carry += rules.resources.spawn_rate * rules.dt;
  if (carry < 1 || (habitat != nullptr && !habitat->has_room())) return 0;
  const double due = std::min(std::floor(carry), static_cast<double>(habitat ? cap : cap - present));
  carry -= due;
  return static_cast<Slot>(due);
}

void spoil_oldest(std::uint64_t most_left, Food& food, std::vector<Slot>& spoiled) {
  spoiled.clear();
  while (food.store.size() > most_left) {
    const Slot slot = spoiled.emplace_back(food.store.oldest());
    food.store.remove(slot);
    food.grid.erase(slot, food.store.position(slot));
  }
}

Crop sow(const Rules& rules, Habitat* habitat, Slot count, RandomStream& stream, EntityId& next_id,
         ResourceStore& store) {
  const Crop crop{store.end(), store.end() + count, stream};
  store.extend(count, next_id);
  next_id += count;
  if (habitat) {
    put_down(rules, habitat, crop.first, crop.end, stream, store);
  } else {
    stream = stream.after(std::uint64_t{2} * count);
  }
  return crop;
}

void place(const Rules& rules, const Crop& crop, FoodIndexer::Batch batch, ResourceStore& store) {
  const Slot first = std::max(batch.first, crop.first);
  if (first >= batch.end) return;
  RandomStream stream = crop.stream.after(std::uint64_t{2} * (first - crop.first));
  put_down(rules, nullptr, first, batch.end, stream, store);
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
