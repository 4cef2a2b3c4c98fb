#include "sim/organisms/ecosystem.hpp"

namespace loam {
namespace {

// A population that must stay small gets smaller blocks, so that it still makes several jobs.
std::size_t block_size_for(std::uint64_t most) { return most <= 50'000 ? 256 : block_capacity; }

}  // namespace

Ecosystem::Ecosystem(const Settings& settings, const Clock& world_clock, Terrain* terrain,
                     EventListener listener)
    : clock(world_clock),
      rules(settings),
      organisms(block_size_for(*rules.organisms.max_count)),
      food(rules.width, rules.height),
      log(clock, totals, rules.events.capacity, std::move(listener)) {
  if (terrain) habitat.emplace(*terrain);
  for_each_trait([](const char* /*name*/, double trait, Column<double>& column) { column.fill(trait); },
                 rules.founder, founders);
}

LifeState Ecosystem::state() const {
  LifeState state{totals, organisms.list(), food.store.list()};
  for (const auto part : log.retained()) state.events.insert(state.events.end(), part.begin(), part.end());
  return state;
}

void Ecosystem::restore(const LifeState& state) {
  totals = state.totals;
  organisms.reserve(state.organisms.size());
  for (const Organism& organism : state.organisms) organisms.append(organism);
  food.store.reserve(state.resources.size());
  for (const Resource& resource : state.resources) food.store.append(resource);
  for (const Event& event : state.events) log.retain(event);
}

}  // namespace loam
