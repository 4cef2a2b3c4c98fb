#include "sim/organisms/stores/rules.hpp"

namespace loam {
namespace {

Edge edge_of(const Settings& settings) {
  if (settings.wrap) return Edge::wraps;
  return has_species(settings) ? Edge::bounces : Edge::stops;
}

double largest_energy(const LifeSettings& life, const Species& one) {
  double largest = one.organisms.max_energy;
  for (const Species& it : life.species) largest = std::max(largest, it.organisms.max_energy);
  return largest;
}

}  // namespace

Rules::Rules(const Settings& settings, const Species& species)
    : organisms(species.organisms),
      reproduction(species.reproduction),
      resources(settings.life->resources),
      events(settings.life->events),
      seed(settings.seed),
      dt(settings.timestep),
      width(settings.width),
      height(settings.height),
      edge(edge_of(settings)),
      reach(organisms.radius + resources.radius),
      founder{organisms.max_speed, organisms.sensor_radius, organisms.max_turn_rate, organisms.wander_jitter},
      trait_mutation(species.fixed_traits ? 0 : reproduction.mutation),
      quanta(largest_energy(*settings.life, species)) {}

}  // namespace loam
