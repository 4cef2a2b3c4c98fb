#include "sim/settings/check_species.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "core/text.hpp"
#include "sim/settings/check.hpp"
#include "sim/settings/check_matter.hpp"
#include "sim/settings/key_table.hpp"
#include "sim/settings/sections.hpp"
#include "sim/settings/species.hpp"

namespace loam {
namespace {

std::string key_of(const Species& species, std::string_view name) {
  return full_name(species_table(species.name), name);
}

const Material* find_material(const Settings& settings, std::string_view name) {
  if (!settings.terrain) return nullptr;
  const std::vector<Material>& materials = settings.terrain->matter.materials;
  const auto found = std::ranges::find(materials, name, &Material::name);
  return found == materials.end() ? nullptr : &*found;
}

bool is_species(const Settings& settings, std::string_view name) {
  const std::vector<Species>& all = settings.life->species;
  return std::ranges::find(all, name, &Species::name) != all.end();
}

// The species, and the materials but air.
Words names_in(const Settings& settings) {
  Words names;
  for (const Species& species : settings.life->species) names.push_back(species.name);
  if (!settings.terrain) return names;
  for (const Material& material : settings.terrain->matter.materials) {
    if (material.name != "air") names.push_back(material.name);
  }
  return names;
}

std::string unless_listed(const std::string& name, const Words& known, std::string_view what) {
  if (is_listed(known, name)) return "";
  return fmt::format("unknown {} {}{}", what, in_quotes(excerpt(name)),
                     suggestion_or_list(name, known, "use"));
}

// Each of these three says what is wrong with a name, or nothing.
std::string fault_of_meal(const std::string& name, const Settings& settings, const Faults& faults) {
  if (name == food_name || is_species(settings, name)) return "";
  if (name == "air") return "air cannot be eaten";
  if (const Material* material = find_material(settings, name)) {
    const std::string nutrition = full_name(material_table(name), "nutrition");
    if (material->nutrition > 0 || faults.has_fault(nutrition)) return "";
    return fmt::format("eating {} needs {} above 0", excerpt(name), excerpt(nutrition));
  }
  Words known = names_in(settings);
  known.emplace(known.begin(), food_name);
  return unless_listed(name, known, "species or material");
}

std::string fault_of_threat(const std::string& name, const Settings& settings) {
  if (name == food_name || (name == "air" && !is_species(settings, name)))
    return fmt::format("{} cannot be fled", name);
  return unless_listed(name, names_in(settings), "species or material");
}

std::string fault_of_sense(const std::string& name) {
  return unless_listed(name, {"meal", "threat", "kin", "whiskers", "energy"}, "sense");
}

// A key has one fault, so those of its first few names are joined.
void check_list(const std::string& key, const Words& names,
                FunctionRef<std::string(const std::string&)> fault_of, Faults& faults) {
  constexpr int most_shown = 5;
  std::set<std::string_view> seen;
  std::string message;
  int shown = 0;
  for (const std::string& name : names) {
    const std::string fault = seen.insert(name).second
                                  ? fault_of(name)
                                  : fmt::format("{} is listed twice", in_quotes(excerpt(name)));
    if (fault.empty()) continue;
    if (!message.empty()) message += message.ends_with('?') ? " Also " : ". Also ";
    message += fault;
    if (++shown == most_shown) break;
  }
  if (!message.empty()) faults.add(key, message);
}

void check_names(const Settings& settings, Faults& faults) {
  std::set<std::string_view> seen;
  for (const Species& species : settings.life->species) {
    const std::string table = species_table(species.name);
    check_name(table, species.name, faults);
    if (!seen.insert(species.name).second) faults.add(table, "is defined twice");
    if (species.name == food_name) faults.add(table, "needs another name, since food means the resources");
    if (find_material(settings, species.name))
      faults.add(table, "needs another name, since a material has this one");
  }
}

}  // namespace

void check_species(const Settings& settings, Faults& faults) {
  const std::vector<Species>& all = settings.life->species;
  check_count("species", all.size(), max_species, faults);
  check_names(settings, faults);
  if (all.size() > max_species) return;  // The reader has dropped the rest, whose names would seem unknown.
  for (const Species& species : all) {
    check_list(
        key_of(species, "eats"), species.eats,
        [&](const std::string& name) { return fault_of_meal(name, settings, faults); }, faults);
    check_list(
        key_of(species, "flees"), species.flees,
        [&](const std::string& name) { return fault_of_threat(name, settings); }, faults);
    check_list(
        key_of(species, "brain.senses"), species.brain.senses,
        [](const std::string& name) { return fault_of_sense(name); }, faults);
  }
}

std::vector<std::string> warnings_of_species(const Settings& settings) {
  std::vector<std::string> warnings;
  if (!has_species(settings)) return warnings;
  const Species usual;
  for (const Species& species : settings.life->species) {
    const auto warn_if = [&](bool is_idle, std::string_view key, std::string_view need) {
      if (is_idle) warnings.push_back(fmt::format("{} has no effect unless {}", key_of(species, key), need));
    };
    // Anybody who senses kin uses the separation.
    const FlockSettings usual_weights{.separation = species.flock.separation};
    warn_if(species.behavior != Behavior::flock && species.flock != usual_weights, "flock",
            "its behavior is flock");
    warn_if(species.behavior != Behavior::brain && species.brain != usual.brain, "brain",
            "its behavior is brain");
    if (std::ranges::any_of(species.eats,
                            [&](const std::string& name) { return is_species(settings, name); }))
      continue;
    warn_if(species.catch_chance != usual.catch_chance, "catch_chance", "it eats a species");
    warn_if(species.efficiency != usual.efficiency, "efficiency", "it eats a species");
  }
  if (const Material* food = find_material(settings, food_name); food && food->nutrition > 0)
    warnings.emplace_back("materials.food.nutrition has no effect, since food in a diet means the resources");
  return warnings;
}

}  // namespace loam
