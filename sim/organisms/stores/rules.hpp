#pragma once

#include "core/dice.hpp"
#include "loam/settings.hpp"
#include "loam/snapshot.hpp"
#include "sim/organisms/stores/energy_ledger.hpp"
#include "sim/organisms/stores/space.hpp"

namespace loam {

// Keys that keep draws for different ends apart, also from those of the particle layer. Their values are
// part of every golden hash.
enum class LifePurpose : std::uint8_t { birth = 64, controller, contest, strike, wander, vacancy, genes };

// A trait stays within this factor of the founders', so that no drift can overflow.
inline constexpr double trait_range = 1000;

// Calls visit(name, a.speed, b.speed, ...) and so on. It serves records and columns alike.
void for_each_trait(auto&& visit, auto&&... traits) {
  visit("speed", traits.speed...);
  visit("sight", traits.sight...);
  visit("turn_rate", traits.turn_rate...);
  visit("wander", traits.wander...);
}

// What the world's edge does to an organism in the open.
enum class Edge : std::uint8_t { stops, bounces, wraps };

// The settings as the systems read them for one species. They must outlive this.
struct Rules {
  Rules(const Settings& settings, const Species& species);

  bool verbose() const { return events.detail == EventDetail::verbose; }
  bool is_neutral() const { return reproduction.enabled && reproduction.neutral; }
  Space space() const { return {width, height, edge == Edge::wraps}; }
  Dice dice(LifePurpose purpose, std::uint64_t tick) const { return Dice(seed).with(purpose, tick); }

  OrganismSettings organisms;
  ReproductionSettings reproduction;
  const ResourceSettings& resources;
  const EventSettings& events;
  std::uint32_t seed;
  double dt;
  double width;
  double height;
  Edge edge;
  double reach;  // How near food must be to be eaten.
  Traits founder;
  double trait_mutation;
  EnergyQuanta quanta;  // The same for all species.
};

}  // namespace loam
