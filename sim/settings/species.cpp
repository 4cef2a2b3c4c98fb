#include "sim/settings/species.hpp"

#include <fmt/format.h>

#include <array>
#include <set>

#include "core/text.hpp"
#include "loam/error.hpp"
#include "sim/language/lexer.hpp"
#include "sim/settings/limits.hpp"
#include "sim/settings/sections.hpp"

namespace loam {
namespace {

constexpr auto hues = std::to_array<std::uint32_t>(
    {0xe8e2d0, 0xff5a4d, 0x4da6ff, 0xffd23f, 0xc77dff, 0x2ee6d6, 0xff9a2e, 0xff7ac8, 0xb4f03c, 0x7b7bff,
     0xc9976b, 0xa8e0ff, 0xf02ef0, 0x3ddc84, 0xffb8a8, 0x9aa5b1});

// Each round of the hues is darker than the last.
std::uint32_t color_at(std::size_t index) {
  const auto eighths = static_cast<std::uint32_t>(8 - index / hues.size() % 5);
  std::uint32_t color = 0;
  for (const unsigned shift : {0U, 8U, 16U})
    color |= (hues[index % hues.size()] >> shift & 0xff) * eighths / 8 << shift;
  return color;
}

}  // namespace

void assign_colors(std::vector<Species>& all, FunctionRef<bool(const Species&)> has_color) {
  static_assert(5 * hues.size() > max_species);
  std::set<std::uint32_t> taken;
  for (const Species& species : all) {
    if (has_color(species)) taken.insert(species.color);
  }
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (has_color(all[i])) continue;
    // Each starts from its own place, so that choosing one's colour leaves the others theirs.
    std::size_t index = i;
    while (!taken.insert(color_at(index)).second) ++index;
    all[i].color = color_at(index);
  }
}

std::vector<Species> inhabitants_of(const LifeSettings& life) {
  if (!life.species.empty()) return life.species;
  return {Species{.organisms = life.organisms, .reproduction = life.reproduction}};
}

std::uint64_t max_count_of(const OrganismSettings& organisms) {
  return organisms.max_count.value_or(std::max<std::uint64_t>(1000, 4 * organisms.initial_count));
}

bool senses_kin(const Species& species) {
  return species.behavior == Behavior::flock || GenomeLayout(species, false).senses.kin;
}

bool can_breed(const Species& species) {
  const auto spawns = [](const std::string& stage) {
    return std::ranges::count(language::tokens_of(stage, false), "spawn", &language::Token::text) > 0;
  };
  return species.reproduction.enabled || std::ranges::any_of(species.rules, spawns);
}

std::vector<StateColumn> state_columns(const Settings& settings) {
  std::vector<StateColumn> columns;
  for (std::size_t index = 0; settings.life && index < settings.life->species.size(); ++index) {
    for (const StateVariable& it : settings.life->species[index].state) {
      auto column = std::ranges::find(columns, it.name, &StateColumn::name);
      if (column == columns.end()) column = columns.insert(column, {it.name, it.is_boolean});
      column->owners |= std::uint64_t{1} << index;
    }
  }
  return columns;
}

Species as_a_blank(Species species) {
  OrganismSettings& body = species.organisms;
  ReproductionSettings& prices = species.reproduction;
  body.max_speed = body.basal_cost = body.movement_cost = 0;
  prices.speed_cost = prices.sight_cost = prices.turn_rate_cost = prices.wander_cost = 0;
  body.max_age = limits::largest;
  body.radius = 0.5;
  species.eats.clear();
  return species;
}

bool is_key_of_a_blank(const Species& species, std::string_view key) {
  return species.behavior == Behavior::rules && (key.ends_with("_cost") || key == "max_speed" ||
                                                 key == "max_age" || key == "radius" || key == "eats");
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
