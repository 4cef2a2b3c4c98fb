#pragma once

#include "core/dice.hpp"
#include "loam/settings.hpp"
#include "loam/snapshot.hpp"
#include "sim/organisms/stores/energy_ledger.hpp"
#include "sim/organisms/stores/space.hpp"
#include "sim/settings/limits.hpp"

namespace loam {

// Keys that keep draws for different ends apart, also from those of the particle layer. Their values are
// part of every golden hash.
enum class LifePurpose : std::uint8_t {
  birth = 64,
  controller,
  contest,
  strike,
  wander,
  vacancy,
  genes,
  food,
  start,
  stage,
  action,
  measure
};

// A trait stays within this factor of the founders', so that no drift can overflow.
inline constexpr double trait_range = 1000;

// Calls visit(name, a.speed, b.speed, ...) and so on. It serves records and columns alike.
void for_each_trait(auto&& visit, auto&&... traits) {
  visit("speed", traits.speed...);
  visit("sight", traits.sight...);
  visit("turn_rate", traits.turn_rate...);
  visit("wander", traits.wander...);
}

// Chances and random walks are given for this much time, which is a tick at the default timestep.
inline constexpr double reference_time = 0.1;

// The settings as the systems read them for one species. They must outlive this.
struct Rules {
  Rules(const Settings& settings, const Species& species)
      : organisms(species.organisms),
        reproduction(species.reproduction),
        resources(settings.life->resources),
        events(settings.life->events),
        seed(settings.seed),
        dt(settings.timestep),
        width(settings.width),
        height(settings.height),
        wraps(settings.wrap),
        reach(organisms.radius + resources.radius),
        founder{organisms.max_speed, organisms.sensor_radius, organisms.max_turn_rate,
                organisms.wander_jitter},
        trait_mutation(species.fixed_traits ? 0 : reproduction.mutation),
        has_code(loam::has_code(species)),
        quanta(largest_energy(*settings.life, species)) {}

  bool verbose() const { return events.detail == EventDetail::verbose; }
  bool is_neutral() const { return reproduction.enabled && reproduction.neutral; }
  // The bound of a trait. Rules may raise one from 0, up to what can still be turned in a tick.
  double most_of(double founders) const {
    return std::max(founders * trait_range, has_code ? limits::turn_per_tick / dt : 0);
  }
  Space space() const { return {width, height, wraps}; }
  Dice dice(LifePurpose purpose, std::uint64_t tick) const { return Dice(seed).with(purpose, tick); }

  OrganismSettings organisms;
  ReproductionSettings reproduction;
  const ResourceSettings& resources;
  const EventSettings& events;
  std::uint32_t seed;
  double dt;
  double width;
  double height;
  bool wraps;
  double reach;  // How near food must be to be eaten.
  Traits founder;
  double trait_mutation;
  bool has_code;
  EnergyQuanta quanta;  // The same for all species.

 private:
  static double largest_energy(const LifeSettings& life, const Species& one) {
    double largest = one.organisms.max_energy;
    for (const Species& it : life.species) largest = std::max(largest, it.organisms.max_energy);
    return largest;
  }
};

}  // namespace loam
