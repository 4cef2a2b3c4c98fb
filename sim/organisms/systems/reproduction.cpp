#include "sim/organisms/systems/reproduction.hpp"

#include <algorithm>

#include "core/dice.hpp"
#include "core/exact_math.hpp"

namespace loam::reproduction {
namespace {

std::uint64_t vacancies(const Ecosystem& world) {
  return *world.rules.organisms.max_count - world.organisms.size();
}

// The mean of a mutation is 0, so a trait that has no effect has no trend.
Organism child_of(const Organism& parent, const Rules& rules, Dice dice) {
  Organism child{.x = parent.x,
                 .y = parent.y,
                 .heading = exact::wrap(dice.unit() * exact::two_pi),
                 .energy = parent.energy * rules.reproduction.child_share,
                 .generation = parent.generation + 1};
  int number = 0;
  const auto mutate = [&](const char* /*name*/, double& trait, double parents, double founders) {
    const double change = (dice.with(number++).unit() * 2 - 1) * rules.reproduction.mutation;
    trait = std::clamp(parents * (1 + change), founders / trait_range, founders * trait_range);
  };
  for_each_trait(mutate, child.traits, parent.traits, rules.founder);
  return child;
}

}  // namespace

void conceive(const Ecosystem& world, const OrganismBlock& block, std::vector<Birth>& births) {
  const Rules& rules = world.rules;
  const double enough = rules.reproduction.threshold * rules.organisms.max_energy;
  const double old_enough = rules.reproduction.min_age;
  const Dice dice = Dice(rules.seed).with(LifePurpose::birth, world.clock.tick);
  std::uint64_t wanted = vacancies(world);
  for (std::size_t lane = 0; lane < block.count && wanted > 0; ++lane) {
    if (std::min(block.energy[lane] - enough, block.age[lane] - old_enough) < 0) continue;
    births.push_back({lane, block.id[lane], child_of(block.at(lane), rules, dice.with(block.id[lane]))});
    --wanted;
  }
}

void deliver(Ecosystem& world, std::size_t block, std::vector<Birth>& births) {
  const EnergyGrains& grains = world.rules.grains;
  for (auto& [lane, parent, child] : births) {
    if (vacancies(world) == 0) break;
    double& energy = world.organisms.blocks()[block].energy[lane];
    world.totals.ledger.passed_on += grains.lower(energy, energy - child.energy);
    world.totals.ledger.inherited += grains.in(child.energy);
    child.id = world.totals.next_id++;
    world.organisms.append(child);
    world.log.record({.type = EventType::organism_born,
                      .organism = child.id,
                      .parent = parent,
                      .position = {child.x, child.y}});
  }
  births.clear();
}

}  // namespace loam::reproduction
