#include "sim/organisms/systems/environment.hpp"

#include <algorithm>
#include <cmath>

#include "core/exact_math.hpp"

namespace loam::environment {
namespace {

Point draw_place(Ecosystem& world, RandomStream& stream) {
  if (world.habitat) return world.habitat->draw_place(stream);
  const double x = stream.draw() * world.rules.width;
  return {x, stream.draw() * world.rules.height};
}

void scatter_food(Ecosystem& world, std::uint64_t count) {
  for (; count > 0; --count) {
    add_resource(world, draw_place(world, world.totals.environment_stream), world.rules.resources.energy_value);
  }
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
    world.food.remove(slot);
  }
}

std::uint64_t room_for_food(const Ecosystem& world) {
  const std::uint64_t cap = world.rules.resources.max_count;
  if (world.habitat) return world.habitat->has_room() ? cap : 0;
  return cap - world.food.store.size();
}

// The grid only needs to suit the population, so a few of the youngest stand for it.
double typical_sight(const Ecosystem& world) {
  constexpr std::size_t sample = 64;
  const auto blocks = world.organisms.blocks();
  if (!world.rules.traits_matter() || blocks.empty()) return world.rules.founder.sight;
  const OrganismBlock& young = blocks[blocks.size() - std::min<std::size_t>(blocks.size(), 2)];
  if (young.count == 0) return world.rules.founder.sight;
  return std::ranges::max(young.used(young.traits.sight).last(std::min(young.count, sample)));
}

}  // namespace

void populate(Ecosystem& world) {
  const Rules& rules = world.rules;
  if (world.habitat && !world.habitat->has_room() && rules.organisms.initial_count + rules.resources.initial_count > 0) {
    throw InputError("organisms and food have no room: every cell is solid, powder or harmful");
  }
  RandomStream& stream = world.totals.world_stream = RandomStream::named(rules.seed, "world");
  world.totals.environment_stream = RandomStream::named(rules.seed, "environment");

  world.food.store.reserve(rules.resources.initial_count);
  scatter_food(world, rules.resources.initial_count);
  world.organisms.reserve(rules.organisms.initial_count);
  for (std::uint64_t i = 0; i < rules.organisms.initial_count; ++i) {
    const Point place = draw_place(world, stream);
    add_founder(world, place, stream.draw() * exact::two_pi, rules.organisms.initial_energy);
  }
  if (world.organisms.size() == 0) world.totals.extinction_tick = 0;
  index_food(world);
}

void spawn_food(Ecosystem& world) {
  double& carry = world.totals.spawn_carry;
  carry += world.rules.resources.spawn_rate * world.rules.dt;
  if (carry < 1) return;
  const double due = std::min(std::floor(carry), static_cast<double>(room_for_food(world)));
  carry -= due;
  if (world.habitat) spoil_oldest(world, static_cast<std::uint64_t>(due));
  scatter_food(world, static_cast<std::uint64_t>(due));
  index_food(world);
}

EntityId add_resource(Ecosystem& world, Point position, double energy) {
  const EntityId id = world.totals.next_id++;
  world.food.store.append({id, position.x, position.y, energy});
  world.log.record({.type = EventType::resource_spawned, .resource = id, .position = position});
  return id;
}

EntityId add_founder(Ecosystem& world, Point position, double heading, double energy) {
  const EntityId id = world.totals.next_id++;
  world.organisms.append({.id = id,
                          .x = position.x,
                          .y = position.y,
                          .heading = exact::wrap(heading),
                          .energy = energy,
                          .traits = world.rules.founder});
  world.totals.ledger.founded += world.rules.grains.in(energy);
  world.log.record({.type = EventType::organism_born, .organism = id, .position = position});
  return id;
}

void index_food(Ecosystem& world) {
  const double sight = std::max(typical_sight(world), world.rules.reach);
  if (!world.food.grid.update(world.food.store, world.organisms.size(), sight)) return;
  for (OrganismBlock& block : world.organisms.blocks()) block.memory.forget(0, block.count);
}

}  // namespace loam::environment
