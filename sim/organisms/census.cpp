#include "sim/organisms/census.hpp"

#include <algorithm>
#include <cmath>

namespace loam {

LifeSummary summary_of(const Ecosystem& world) {
  const LifeTotals& totals = world.totals;
  return {world.organisms.size(), world.food.store.size(), totals.next_id, totals.spawn_carry,
          totals.extinction_tick, totals.events_emitted,   totals.metrics};
}

// Sums are of the distance from the founders, so a trait that has not changed has a spread of exactly 0.
Census census_of(const Ecosystem& world) {
  Census census;
  if (world.organisms.size() == 0) return census;
  const auto add = [](const char* /*name*/, double trait, double founders, double& sum, double& squares) {
    sum += trait - founders;
    squares += (trait - founders) * (trait - founders);
  };
  world.organisms.for_each([&](const Organism& organism) {
    census.mean_generation += static_cast<double>(organism.generation);
    census.max_generation = std::max(census.max_generation, organism.generation);
    for_each_trait(add, organism.traits, world.rules.founder, census.mean, census.spread);
    if (world.habitat && world.habitat->at(Point{organism.x, organism.y}).is_liquid) ++census.swimmers;
  });

  const auto count = static_cast<double>(world.organisms.size());
  const auto finish = [&](const char* /*name*/, double founders, double& mean, double& spread) {
    const double shift = mean / count;
    spread = std::sqrt(std::max(spread / count - shift * shift, 0.0));
    mean = founders + shift;
  };
  census.mean_generation /= count;
  for_each_trait(finish, world.rules.founder, census.mean, census.spread);
  return census;
}

}  // namespace loam
