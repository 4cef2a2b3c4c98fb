#include "sim/organisms/senses/niche.hpp"

#include <algorithm>

#include "sim/settings/species.hpp"

namespace loam {
namespace {

Kinds kinds_of(const std::vector<std::string>& names, const std::vector<Species>& all,
               const Habitat* habitat) {
  Kinds kinds;
  std::vector<Cell> materials;
  for (const std::string& name : names) {
    if (name == food_name) {
      kinds.food = true;
    } else if (const auto species = std::ranges::find(all, name, &Species::name); species != all.end()) {
      kinds.species.push_back(species - all.begin());
    } else {
      materials.push_back(habitat->materials().find(name));
    }
  }
  if (!materials.empty()) kinds.cells.emplace(*habitat, std::move(materials));
  return kinds;
}

}  // namespace

std::pair<Mind, Senses> mind_of(const Species& species, bool has_terrain,
                                const std::optional<Controller>& controller) {
  if (controller && (controller->species.empty() || controller->species == species.name))
    return {Mind::controller, controller->senses};
  const bool flees = !species.flees.empty();
  switch (species.behavior) {
    case Behavior::flock: return {Mind::flocker, {.meal = false, .threat = flees, .kin = true}};
    case Behavior::brain: return {Mind::brain, GenomeLayout(species, has_terrain).senses};
    case Behavior::forage: break;
  }
  return {Mind::forager, {.meal = true, .threat = flees}};
}

std::vector<Niche> niches_of(const Settings& settings, const Habitat* habitat,
                             const std::optional<Controller>& controller) {
  const std::vector<Species> all = inhabitants_of(*settings.life);
  std::vector<Niche> niches;
  for (const Species& species : all) {
    const auto [mind, senses] = mind_of(species, habitat != nullptr, controller);
    niches.push_back(
        {kinds_of(species.eats, all, habitat), kinds_of(species.flees, all, habitat), mind, senses});
  }
  for (const Niche& niche : niches) {
    for (const std::size_t prey : niche.eats.species) niches[prey].is_hunted = true;
  }
  return niches;
}

}  // namespace loam
