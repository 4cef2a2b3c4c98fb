#pragma once

#include <concepts>
#include <cstdint>
#include <optional>
#include <type_traits>
#include <vector>

#include "core/random_stream.hpp"
#include "loam/snapshot.hpp"

namespace loam {

// Where the organisms' energy came from and went, in whole grains (see energy_grains.hpp), modulo 2^64.
struct EnergyLedger {
  std::uint64_t founded = 0;    // Brought by founders and by organisms added later.
  std::uint64_t eaten = 0;      // Gained from meals.
  std::uint64_t inherited = 0;  // Received by children.
  std::uint64_t passed_on = 0;  // Given by parents.
  std::uint64_t spent = 0;      // On living, moving, digging and harm.
  std::uint64_t lost = 0;       // Still held at death.

  friend bool operator==(const EnergyLedger&, const EnergyLedger&) = default;
};

// All that the organism layer remembers apart from its organisms, resources and retained events.
struct LifeTotals {
  EntityId next_id = 0;
  RandomStream world_stream;
  RandomStream environment_stream;
  double spawn_carry = 0;
  std::optional<std::uint64_t> extinction_tick;
  std::uint64_t events_emitted = 0;
  Metrics metrics;
  EnergyLedger ledger;

  friend bool operator==(const LifeTotals&, const LifeTotals&) = default;
};

// The organism layer as a plain value.
struct LifeState {
  LifeTotals totals;
  std::vector<Organism> organisms;  // By ascending id.
  std::vector<Resource> resources;  // By ascending id.
  std::vector<Event> events;        // Oldest first.

  friend bool operator==(const LifeState&, const LifeState&) = default;
};

// for_each_field(visit, a, b, ...) calls visit(name, a.field, b.field, ...) for every field of a record.
// Hashing, saving, comparing and validating all follow these lists.

template <class Given, class Record>
concept Is = std::same_as<std::remove_const_t<Given>, Record>;

// These two serve records and blocks of columns alike.
void for_each_trait(auto&& visit, auto&... traits) {
  visit("speed", traits.speed...);
  visit("sight", traits.sight...);
  visit("turn_rate", traits.turn_rate...);
  visit("wander", traits.wander...);
}

void for_each_organism_field(auto&& visit, auto&... organisms) {
  visit("id", organisms.id...);
  visit("x", organisms.x...);
  visit("y", organisms.y...);
  visit("vx", organisms.vx...);
  visit("vy", organisms.vy...);
  visit("heading", organisms.heading...);
  visit("age", organisms.age...);
  visit("energy", organisms.energy...);
  for_each_trait(visit, organisms.traits...);
  visit("generation", organisms.generation...);
}

void for_each_field(auto&& visit, Is<Organism> auto&... organisms) {
  for_each_organism_field(visit, organisms...);
}

void for_each_field(auto&& visit, Is<Resource> auto&... resources) {
  visit("id", resources.id...);
  visit("x", resources.x...);
  visit("y", resources.y...);
  visit("remaining", resources.remaining...);
}

void for_each_field(auto&& visit, Is<Metrics> auto&... metrics) {
  visit("organisms_born", metrics.organisms_born...);
  visit("deaths_by_starvation", metrics.deaths_by_starvation...);
  visit("deaths_by_age", metrics.deaths_by_age...);
  visit("resources_spawned", metrics.resources_spawned...);
  visit("resources_consumed", metrics.resources_consumed...);
  visit("energy_consumed", metrics.energy_consumed...);
  visit("energy_wasted", metrics.energy_wasted...);
  visit("deaths_by_hazard", metrics.deaths_by_hazard...);
  visit("deaths_by_burial", metrics.deaths_by_burial...);
  visit("resources_lost", metrics.resources_lost...);
  visit("cells_dug", metrics.cells_dug...);
}

// Fields are u64, double, array<u32, 4> or optional<u64>.
void for_each_field(auto&& visit, Is<LifeTotals> auto&... totals) {
  visit("next_id", totals.next_id...);
  visit("world_stream", totals.world_stream.words...);
  visit("environment_stream", totals.environment_stream.words...);
  visit("spawn_carry", totals.spawn_carry...);
  visit("extinction_tick", totals.extinction_tick...);
  visit("events_emitted", totals.events_emitted...);
  for_each_field(visit, totals.metrics...);
  visit("ledger.founded", totals.ledger.founded...);
  visit("ledger.eaten", totals.ledger.eaten...);
  visit("ledger.inherited", totals.ledger.inherited...);
  visit("ledger.passed_on", totals.ledger.passed_on...);
  visit("ledger.spent", totals.ledger.spent...);
  visit("ledger.lost", totals.ledger.lost...);
}

}  // namespace loam
