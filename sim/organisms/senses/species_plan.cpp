#include "sim/organisms/senses/species_plan.hpp"

#include <algorithm>

#include "sim/settings/species.hpp"

namespace loam {
namespace {

Targets targets_of(const std::vector<std::string>& names, const std::vector<Species>& all,
                   const Habitat* habitat) {
  Targets kinds;
  for (const std::string& name : names) {
    if (name == food_name) {
      kinds.food = true;
    } else if (const auto species = std::ranges::find(all, name, &Species::name); species != all.end()) {
      kinds.species.push_back(species - all.begin());
    }
  }
  if (const auto materials = habitat ? habitat->materials_among(names) : std::nullopt)
    kinds.cells.emplace(*habitat, *materials);
  return kinds;
}

}  // namespace

std::pair<Policy, Senses> policy_of(const Species& species, bool has_terrain,
                                    const std::optional<Controller>& controller) {
  if (controller && (controller->species.empty() || controller->species == species.name))
    return {Policy::controller, controller->senses};
  const bool flees = !species.flees.empty();
  switch (species.behavior) {
    case Behavior::flock: return {Policy::flock, {.meal = false, .threat = flees, .kin = true}};
    case Behavior::brain: return {Policy::brain, GenomeLayout(species, has_terrain).senses};
    case Behavior::rules: return {Policy::ahead, {.meal = false}};
    case Behavior::forage: break;
  }
  return {Policy::forage, {.meal = true, .threat = flees}};
}

std::vector<SpeciesPlan> plans_of(const Settings& settings, const Habitat* habitat,
                                  const std::optional<Controller>& controller) {
  const std::vector<Species> all = inhabitants_of(*settings.life);
  std::vector<SpeciesPlan> plans;
  for (const Species& species : all) {
    const auto [policy, senses] = policy_of(species, habitat != nullptr, controller);
    plans.push_back(
        {targets_of(species.eats, all, habitat), targets_of(species.flees, all, habitat), policy, senses});
  }
  for (const SpeciesPlan& plan : plans) {
    for (const std::size_t prey : plan.eats.species) plans[prey].is_hunted = true;
  }
  return plans;
}

std::vector<SpeciesPlan> plans_without_senses(const Settings& settings, const Habitat* habitat) {
  std::vector<SpeciesPlan> plans = plans_of(settings, habitat, std::nullopt);
  for (SpeciesPlan& it : plans) {
    it.take_orders(true);
    it.is_hunted = false;
  }
  return plans;
}

}  // namespace loam
