#include "sim/organisms/systems/environment.hpp"

#include <algorithm>
#include <cmath>

#include "core/exact_math.hpp"

namespace loam::environment {
namespace {

Point draw_open_place(const Rules& rules, RandomStream& stream) {
  const double x = stream.draw() * rules.width;
  return {x, stream.draw() * rules.height};
}

Point draw_place(Ecosystem& world, RandomStream& stream) {
  return world.habitat ? world.habitat->draw_place(stream) : draw_open_place(world.rules, stream);
}

void announce_resource(Ecosystem& world, Slot slot) {
  const ResourceStore& store = world.food.store;
  world.log.record({.type = EventType::resource_spawned}, [&](Event& event) {
    event.resource = store.id(slot);
    event.position = store.position(slot);
  });
}

void append_resource(Ecosystem& world, Point position) {
  announce_resource(world, world.food.store.append({world.totals.next_id++, position.x, position.y,
                                                    world.rules.resources.energy_value}));
}

// Otherwise food in sealed caves would hold the cap for ever.
void spoil_oldest(Ecosystem& world, std::uint64_t incoming) {
  ResourceStore& store = world.food.store;
  while (store.size() > 0 && store.size() + incoming > world.rules.resources.max_count) {
    const Slot slot = store.oldest();
    world.log.record({.type = EventType::resource_lost,
                      .cause = Cause::age,
                      .resource = store.id(slot),
                      .position = store.position(slot)});
    store.remove(slot);
    world.food.grid.erase(slot, store.position(slot));
  }
}

Slot take_due_food(Ecosystem& world) {
  const std::uint64_t cap = world.rules.resources.max_count;
  double& carry = world.totals.spawn_carry;
  carry += world.rules.resources.spawn_rate * world.rules.dt;
  if (carry < 1 || (world.habitat && !world.habitat->has_room())) return 0;
  const double due =
      std::min(std::floor(carry), static_cast<double>(world.habitat ? cap : cap - world.food.store.size()));
  carry -= due;
  return static_cast<Slot>(due);
}

// The grid only needs to suit the population roughly, so an average over some of the youngest will do.
double typical_sight(const Ecosystem& world) {
  constexpr std::size_t sample = 64;
  const auto blocks = world.organisms.blocks();
  if (!world.rules.traits_matter() || blocks.empty()) return world.rules.founder.sight;
  const OrganismBlock& young = blocks[blocks.size() - std::min<std::size_t>(blocks.size(), 2)];
  double sum = world.rules.founder.sight;
  const std::size_t count = std::min(young.count, sample);
  for (const double sight : young.used(young.traits.sight).last(count)) sum += sight;
  return 1.3 * sum / static_cast<double>(count + 1);
}

void plan_index(Ecosystem& world, Slot first) {
  if (world.food.grid.refit(world.food.store.size(), world.organisms.size(),
                            std::max(typical_sight(world), world.rules.reach))) {
    for (OrganismBlock& block : world.organisms.blocks()) block.memory.forget(0, block.count);
    first = 0;
  }
  world.food.indexer.plan(first);
}

}  // namespace

void populate(Ecosystem& world) {
  const Rules& rules = world.rules;
  if (world.habitat && !world.habitat->has_room() &&
      rules.organisms.initial_count + rules.resources.initial_count > 0) {
    throw InputError("organisms and food have no room: every cell is solid, powder or harmful");
  }
  RandomStream& food_stream = world.totals.environment_stream =
      RandomStream::named(rules.seed, "environment");
  RandomStream& stream = world.totals.world_stream = RandomStream::named(rules.seed, "world");
  world.log.expect(rules.resources.initial_count + rules.organisms.initial_count);

  world.food.store.reserve(rules.resources.initial_count);
  for (std::uint64_t i = 0; i < rules.resources.initial_count; ++i)
    append_resource(world, draw_place(world, food_stream));
  world.organisms.reserve(rules.organisms.initial_count);
  for (std::uint64_t i = 0; i < rules.organisms.initial_count; ++i) {
    const Point place = draw_place(world, stream);
    add_founder(world, place, stream.draw() * exact::two_pi);
  }
  if (world.organisms.size() == 0) world.totals.extinction_tick = 0;
  index_food(world, 0);
}

// In the open a place takes two draws, so each job can leap to its own. In terrain it takes any number.
Crop sow(Ecosystem& world) {
  ResourceStore& store = world.food.store;
  RandomStream& stream = world.totals.environment_stream;
  const Crop crop{store.end(), stream};
  const Slot count = take_due_food(world);
  if (count == 0) return crop;
  if (world.habitat) spoil_oldest(world, count);
  store.extend(count, world.totals.next_id);
  if (world.habitat) {
    for (Slot slot = crop.first; slot < store.end(); ++slot)
      store.set(slot, draw_place(world, stream), world.rules.resources.energy_value);
  } else {
    stream = stream.after(std::uint64_t{2} * count);
  }
  world.totals.next_id += count;
  plan_index(world, crop.first);
  return crop;
}

void place(const Crop& crop, std::size_t job, const Ecosystem& world, Food& food) {
  const auto [batch_first, end] = food.indexer.batch(job);
  if (const Slot first = std::max(batch_first, crop.first); !world.habitat && first < end) {
    RandomStream stream = crop.stream.after(std::uint64_t{2} * (first - crop.first));
    for (Slot slot = first; slot < end; ++slot)
      food.store.set(slot, draw_open_place(world.rules, stream), world.rules.resources.energy_value);
  }
  food.indexer.sort_batch(job);
}

void announce(const Crop& crop, Ecosystem& world) {
  world.log.record_each(world.food.store.end() - crop.first,
                        [&](std::size_t i) { announce_resource(world, crop.first + static_cast<Slot>(i)); });
}

void add_resource(Ecosystem& world, Point position) {
  append_resource(world, position);
  index_food(world, world.food.store.end() - 1);
}

void add_founder(Ecosystem& world, Point position, double heading) {
  const EntityId id = world.totals.next_id++;
  const double energy = world.rules.organisms.initial_energy;
  world.organisms.append({.id = id,
                          .x = position.x,
                          .y = position.y,
                          .heading = exact::wrap(heading),
                          .energy = energy,
                          .traits = world.rules.founder});
  world.totals.ledger.founded += world.rules.grains.in(energy);
  world.log.record({.type = EventType::organism_born, .organism = id, .position = position});
}

void index_food(Ecosystem& world, Slot first) {
  plan_index(world, first);
  world.food.indexer.do_the_rest();
}

}  // namespace loam::environment
