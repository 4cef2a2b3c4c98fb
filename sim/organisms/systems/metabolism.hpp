#pragma once

#include <algorithm>
#include <span>

#include "sim/organisms/stores/block_events.hpp"
#include "sim/organisms/stores/population.hpp"
#include "sim/settings/kernel_choice.hpp"

// An organism's energy: what a meal brings, what living costs, and when it runs out.
namespace loam::metabolism {

struct Meal {
  EventType type;
  EntityId eater, id;
  Point position;
  double amount;
  double edible;  // Of that amount.
};

// Returns the energy that it gained.
[[gnu::always_inline]] inline double eat(const SpeciesBlock& block, std::size_t lane, const Meal& meal,
                                         EnergyLedger& ledger, BlockEvents& events) {
  const Rules& rules = block.rules();
  double& energy = block.organisms().energy[lane];
  const double before = energy;
  const double gained = std::min(meal.edible, std::max(0.0, rules.organisms.max_energy - before));
  energy += gained;
  ledger.eaten += rules.quanta.in(energy)-rules.quanta.in(before);
  events.record(EventGroup::meals, {.type = meal.type,
                                    .organism = meal.eater,
                                    .resource = meal.id,
                                    .position = meal.position,
                                    .amount = meal.amount,
                                    .gained = gained,
                                    .wasted = meal.amount - gained});
  if (rules.verbose()) {
    events.record(EventGroup::meals, {.type = EventType::energy_changed,
                                      .cause = Cause::consumption,
                                      .organism = meal.eater,
                                      .previous = before,
                                      .current = energy});
  }
  return gained;
}

// They pay for living, moving, their traits and their harm, and grow older. `harm` is empty in the open.
// Returns those who have no energy left or are too old.
using Burn = LaneSet(const SpeciesBlock& block, std::span<const double> harm, EnergyLedger& ledger);
Burn* burn(KernelChoice choice);

}  // namespace loam::metabolism
