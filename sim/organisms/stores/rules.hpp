#pragma once

#include "loam/settings.hpp"
#include "loam/snapshot.hpp"
#include "sim/organisms/stores/energy_ledger.hpp"

namespace loam {

// Keys that keep draws for different ends apart, also from those of the particle layer. Their values are
// part of every golden hash.
enum class LifePurpose : std::uint8_t { birth = 64, controller };

// A trait stays within this factor of the founders', so that no drift can overflow.
inline constexpr double trait_range = 1000;

// Calls visit(name, a.speed, b.speed, ...) and so on. It serves records and columns alike.
void for_each_trait(auto&& visit, auto&&... traits) {
  visit("speed", traits.speed...);
  visit("sight", traits.sight...);
  visit("turn_rate", traits.turn_rate...);
  visit("wander", traits.wander...);
}

// The settings as the systems read them.
struct Rules : LifeSettings {
  explicit Rules(const Settings& settings)
      : LifeSettings(*settings.life),
        seed(settings.seed),
        dt(settings.timestep),
        width(settings.width),
        height(settings.height),
        reach(organisms.radius + resources.radius),
        founder{organisms.max_speed, organisms.sensor_radius, organisms.max_turn_rate,
                organisms.wander_jitter},
        quanta(organisms.max_energy) {}

  bool verbose() const { return events.detail == EventDetail::verbose; }
  bool traits_matter() const { return reproduction.enabled && !reproduction.neutral; }

  std::uint32_t seed;
  double dt;
  double width;
  double height;
  double reach;  // How near food must be to be eaten.
  Traits founder;
  EnergyQuanta quanta;
};

}  // namespace loam
