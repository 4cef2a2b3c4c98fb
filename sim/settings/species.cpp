#include "sim/settings/species.hpp"

#include <fmt/format.h>

#include "core/text.hpp"
#include "loam/error.hpp"
#include "sim/settings/sections.hpp"

namespace loam {

std::vector<Species> inhabitants_of(const LifeSettings& life) {
  if (!life.species.empty()) return life.species;
  return {Species{.organisms = life.organisms, .reproduction = life.reproduction}};
}

std::size_t species_named(std::string_view name, const Settings& settings) {
  if (!has_species(settings))
    throw InputError(fmt::format("this world has no species, so not {}", in_quotes(excerpt(name))));
  std::vector<std::string> names;
  for (const Species& it : settings.life->species) names.push_back(it.name);
  const auto found = std::ranges::find(names, lower_case(name));
  if (found != names.end()) return found - names.begin();
  throw InputError(fmt::format("unknown species {}{}", in_quotes(excerpt(name)),
                               suggestion_or_list(name, names, "this world has")));
}

GenomeLayout::GenomeLayout(const Species& species, bool has_terrain) : own_genes(species.genes) {
  if (species.behavior != Behavior::brain) return;
  const auto has = [&](std::string_view sense, bool by_default) {
    return species.brain.senses.empty() ? by_default : is_listed(species.brain.senses, sense);
  };
  senses = {.meal = has("meal", true),
            .threat = has("threat", !species.flees.empty()),
            .kin = has("kin", false),
            .whiskers = has("whiskers", has_terrain)};
  senses_energy = has("energy", true);
  inputs = (senses.meal ? meal_inputs : 0) + (senses.threat ? threat_inputs : 0) +
           (senses.kin ? kin_inputs : 0) + (senses.whiskers ? whisker_inputs : 0) + (senses_energy ? 1 : 0);
  hidden = species.brain.hidden;
  weights = hidden * (1 + inputs + hidden) + 2 * (1 + hidden);
}

}  // namespace loam
