#include "sim/organisms/systems/reproduction.hpp"

#include <algorithm>

#include "core/dice.hpp"
#include "core/exact_math.hpp"

namespace loam::reproduction {

// The mean of a mutation is 0, so a trait that has no effect has no trend.
OrganismRow child_of(const Parents& parents, std::size_t lane, const Rules& rules, std::uint64_t tick) {
  const Dice dice = rules.dice(LifePurpose::birth, tick).with(parents.ids[lane]);
  OrganismRow child{.x = parents.positions.x[lane],
                    .y = parents.positions.y[lane],
                    .heading = exact::wrap(dice.unit() * exact::two_pi),
                    .energy = parents.energy[lane] * rules.reproduction.child_share,
                    .generation = parents.generation[lane] + 1};
  int number = 0;
  const auto mutate = [&](const char* /*name*/, double& trait, Reads inherited, double founders) {
    const double change = (dice.with(number++).unit() * 2 - 1) * rules.trait_mutation;
    trait = std::clamp(inherited[lane] * (1 + change), std::min(inherited[lane], founders / trait_range),
                       founders * trait_range);
  };
  for_each_trait(mutate, child, parents.traits, rules.founder);
  return child;
}

void conceive(const Rules& rules, std::uint64_t tick, std::uint64_t vacancies, const Parents& parents,
              std::vector<Birth>& births) {
  const double enough = rules.reproduction.threshold * rules.organisms.max_energy;
  const double old_enough = rules.reproduction.min_age;
  births.clear();
  for (std::size_t lane = 0; lane < parents.positions.count && vacancies > 0; ++lane) {
    if (std::min(parents.energy[lane] - enough, parents.age[lane] - old_enough) < 0) continue;
    births.push_back({lane, parents.ids[lane], child_of(parents, lane, rules, tick)});
    --vacancies;
  }
}

void deliver(const EnergyQuanta& quanta, std::uint64_t vacancies, std::vector<Birth>& births, Writes energy,
             EntityId& next_id, EnergyLedger& ledger) {
  births.resize(std::min<std::uint64_t>(births.size(), vacancies));
  for (auto& [lane, parent, child] : births) {
    ledger.passed_on += quanta.lower(energy[lane], energy[lane] - child.energy);
    ledger.inherited += quanta.in(child.energy);
    child.id = next_id++;
  }
}

}  // namespace loam::reproduction
