#include "sim/organisms/life.hpp"

#include <algorithm>
#include <cmath>

#include "core/exact_math.hpp"
#include "loam/error.hpp"
#include "sim/organisms/systems/environment.hpp"

namespace loam {
namespace {

// A population that must stay small gets smaller blocks, so that it still makes several jobs.
std::size_t block_size_for(std::uint64_t most) { return most <= 50'000 ? 256 : block_capacity; }

}  // namespace

Life::Life(const Settings& settings, const Clock& world_clock, Terrain* terrain, EventListener listener,
           std::size_t block_size)
    : clock(world_clock),
      rules(settings),
      organisms(block_size != 0 ? block_size : block_size_for(*rules.organisms.max_count)),
      food(rules.width, rules.height),
      log(clock, totals, rules.events.capacity, std::move(listener)),
      neighbors_(rules.width, rules.height) {
  if (terrain) habitat_.emplace(*terrain);
  for_each_trait([](const char* /*name*/, double trait, Column<double>& column) { column.fill(trait); },
                 rules.founder, founders_);
}

void Life::populate() {
  const std::uint64_t entities = rules.organisms.initial_count + rules.resources.initial_count;
  if (habitat_ && !habitat_->has_room() && entities > 0)
    throw InputError("organisms and food have no room: every cell is solid, powder or harmful");
  totals.environment_stream = RandomStream::named(rules.seed, "environment");
  totals.world_stream = RandomStream::named(rules.seed, "world");
  log.expect(entities);

  food.store.reserve(rules.resources.initial_count);
  for (std::uint64_t i = 0; i < rules.resources.initial_count; ++i)
    append_resource(environment::draw_place(rules, habitat(), totals.environment_stream));
  organisms.reserve(rules.organisms.initial_count);
  for (std::uint64_t i = 0; i < rules.organisms.initial_count; ++i) {
    const Point place = environment::draw_place(rules, habitat(), totals.world_stream);
    add_founder(place, totals.world_stream.draw() * exact::two_pi);
  }
  if (organisms.size() == 0) totals.extinction_tick = 0;
  index_food(0);
}

void Life::add_founder(Point position, double heading) {
  OrganismRow founder{.id = totals.next_id++,
                      .x = position.x,
                      .y = position.y,
                      .heading = exact::wrap(heading),
                      .energy = rules.organisms.initial_energy};
  for_each_trait([](const char* /*name*/, double& trait, double value) { trait = value; }, founder,
                 rules.founder);
  organisms.append(founder);
  totals.extinction_tick.reset();
  totals.ledger.founded += rules.quanta.in(founder.energy);
  log.record({.type = EventType::organism_born, .organism = founder.id, .position = position});
}

void Life::add_resource(Point position) {
  append_resource(position);
  index_food(food.store.end() - 1);
}

void Life::append_resource(Point position) {
  const Slot slot = food.store.append(
      {.id = totals.next_id++, .x = position.x, .y = position.y, .remaining = rules.resources.energy_value});
  environment::record_new(food.store, slot, slot + 1, log);
}

// The grid only needs to suit the population roughly, so an average over some of the youngest will do.
double Life::typical_sight() const {
  constexpr std::size_t sample = 64;
  const auto blocks = organisms.blocks();
  if (!rules.traits_matter() || blocks.empty()) return rules.founder.sight;
  const OrganismBlock& young = blocks[blocks.size() - std::min<std::size_t>(blocks.size(), 2)];
  double sum = rules.founder.sight;
  const std::size_t count = std::min(young.count, sample);
  for (const double sight : young.used(young.sight).last(count)) sum += sight;
  return 1.3 * sum / static_cast<double>(count + 1);
}

void Life::plan_index(Slot first) {
  if (food.grid.refit(food.store.size(), organisms.size(), std::max(typical_sight(), rules.reach))) {
    for (OrganismBlock& block : organisms.blocks()) block.targets.forget(0, block.count);
    first = 0;
  }
  food.indexer.plan(first);
}

void Life::index_food(Slot first) {
  plan_index(first);
  food.indexer.do_the_rest();
}

LifeSummary Life::summary() const {
  return {organisms.size(),       food.store.size(),     totals.next_id, totals.spawn_carry,
          totals.extinction_tick, totals.events_emitted, totals.metrics};
}

// Sums are of the distance from the founders, so a trait that has not changed has a spread of exactly 0.
Census Life::census() const {
  Census census;
  if (organisms.size() == 0) return census;
  const auto add = [](const char* /*name*/, double trait, double founders, double& sum, double& squares) {
    sum += trait - founders;
    squares += (trait - founders) * (trait - founders);
  };
  organisms.for_each([&](const OrganismRow& organism) {
    census.mean_generation += static_cast<double>(organism.generation);
    census.max_generation = std::max(census.max_generation, organism.generation);
    for_each_trait(add, organism, rules.founder, census.mean, census.spread);
    if (habitat_ && habitat_->at(Point{organism.x, organism.y}).is_liquid) ++census.swimmers;
  });

  const auto count = static_cast<double>(organisms.size());
  const auto finish = [&](const char* /*name*/, double founders, double& mean, double& spread) {
    const double shift = mean / count;
    spread = std::sqrt(std::max(spread / count - shift * shift, 0.0));
    mean = founders + shift;
  };
  census.mean_generation /= count;
  for_each_trait(finish, rules.founder, census.mean, census.spread);
  return census;
}

std::vector<Organism> Life::organisms_near(Point center, double radius) {
  return neighbors_.near(organisms, {clock.tick, totals.next_id}, center, radius);
}

std::uint64_t Life::held_bytes() const {
  return organisms.held_bytes() + food.store.held_bytes() + food.grid.held_bytes() +
         food.indexer.held_bytes() + log.held_bytes();
}

}  // namespace loam
