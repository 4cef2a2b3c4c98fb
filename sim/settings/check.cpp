// The rules that relate two keys or more. The range of each single key is in key_table.cpp.

#include "sim/settings/check.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "core/text.hpp"
#include "loam/error.hpp"
#include "sim/settings/check_fields.hpp"
#include "sim/settings/key_table.hpp"
#include "sim/settings/limits.hpp"
#include "sim/settings/rulebook.hpp"
#include "sim/settings/sections.hpp"
#include "sim/settings/species.hpp"

namespace loam {
namespace {

// A member is right if its key would take it from a file.
void check_keys(const std::string& table, const Keys& keys, const MaterialNames& materials, Faults& faults) {
  for (const Key& key : keys) {
    const std::optional<Value> value = key.get();
    std::optional<std::string> fault = value ? key.set(*value) : std::nullopt;
    if (!value && key.role == Key::Role::required) fault = "is missing";
    if (value && !fault) fault = materials.fault_of(key);
    if (fault) faults.add(full_name(table, key.name), *fault);
  }
}

void check_radius(const std::string& key, double radius, const Settings& settings, Faults& faults) {
  const bool narrow = settings.width <= settings.height;
  const double side = narrow ? settings.width : settings.height;
  if (2 * radius < side) return;
  faults.add_conflict(
      {key, narrow ? "world.width" : "world.height"},
      fmt::format("{} = {} must be below half the world's shorter side, {}", key, radius, side));
}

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

// The key that gave this table's value: its own, or the one in [organisms] that it inherits.
std::string source_of(const std::string& table, std::string_view name, const Faults& faults) {
  const std::string own = full_name(table, name);
  const std::string inherited = full_name("organisms", name);
  return !faults.was_written(own) && faults.was_written(inherited) ? inherited : own;
}

void check_turn(std::initializer_list<std::string> keys, double turn, Faults& faults) {
  if (turn <= limits::turn_per_tick) return;
  faults.add_conflict(keys,
                      fmt::format("an organism would turn by more than the limit of {:g} radians in a tick",
                                  limits::turn_per_tick));
}

// For [organisms], or for a species.
void check_organisms(const std::string& table, const OrganismSettings& organisms, bool is_blank,
                     const Settings& settings, Faults& faults) {
  const auto key = [&](std::string_view name) { return source_of(table, name, faults); };
  check_at_most(key("initial_count"), static_cast<double>(organisms.initial_count), key("max_count"),
                static_cast<double>(organisms.max_count.value_or(organisms.initial_count)), faults);
  check_at_most(key("initial_energy"), organisms.initial_energy, key("max_energy"), organisms.max_energy,
                faults);
  // The radius of a blank suits even a world of one row.
  if (!is_blank || organisms.radius != as_a_blank({}).organisms.radius)
    check_radius(key("radius"), organisms.radius, settings, faults);
  check_turn({key("max_turn_rate"), key("wander_jitter"), "timestep"},
             std::min(organisms.wander_jitter, organisms.max_turn_rate) * settings.timestep, faults);
}

void check_lattice(const Settings& settings, Faults& faults) {
  double founders = 0;
  for (const Species& species : settings.life->species) {
    if (!species.exclusive) continue;
    const std::string key = key_of(species, "exclusive");
    check_whole_sides("a lattice", settings, faults);
    if (species.reproduction.enabled)
      faults.add(key,
                 "a child that it divides off would share its cell; in place of reproduction.enabled, write "
                 "spawn(x=..., y=...)");
    founders += static_cast<double>(species.organisms.initial_count);
    if (founders > settings.width * settings.height) {
      faults.add(key_of(species, "initial_count"),
                 fmt::format("{} exclusive organisms do not fit into {} cells", founders,
                             settings.width * settings.height));
    }
  }
}

void check_populations(const Settings& settings, Faults& faults) {
  std::uint64_t all_caps = 0;
  const std::vector<Species>& all = settings.life->species;
  for (const Species& species : all) {
    const std::string table = species_table(species.name);
    all_caps += max_count_of(species.organisms);
    check_organisms(table, species.organisms, species.behavior == Behavior::rules, settings, faults);
    if (species.region) check_fits(full_name(table, "region"), "region", *species.region, settings, faults);
    // A brain may use its whole turn rate, however little it would wander.
    if (species.behavior == Behavior::brain) {
      check_turn({source_of(table, "max_turn_rate", faults), "timestep"},
                 species.organisms.max_turn_rate * settings.timestep, faults);
    }
  }
  if (static_cast<double>(all_caps) <= limits::cap) return;
  const std::string largest = species_table(std::ranges::max_element(all, {}, [](const Species& one) {
                                              return max_count_of(one.organisms);
                                            })->name);
  faults.add_conflict(
      {source_of(largest, "max_count", faults), source_of(largest, "initial_count", faults)},
      fmt::format("the max_count of all species adds up to {}, which is more than the limit of {}",
                  with_commas(all_caps), with_commas(static_cast<std::uint64_t>(limits::cap))));
}

void check_resources(const Settings& settings, Faults& faults) {
  const ResourceSettings& resources = settings.life->resources;
  check_at_most("resources.initial_count", static_cast<double>(resources.initial_count),
                "resources.max_count", static_cast<double>(resources.max_count), faults);
  const auto eats_food = [](const Species& it) { return is_listed(it.eats, food_name); };
  if (std::ranges::any_of(inhabitants_of(*settings.life), eats_food))
    check_radius("resources.radius", resources.radius, settings, faults);
  check_count("resources.patch", resources.patches.size(), limits::patches, faults);
  for (std::size_t i = 0; i < resources.patches.size(); ++i)
    check_fits(patch_table(i), "patch", resources.patches[i].region, settings, faults);
}

void check_life(const Settings& settings, Faults& faults) {
  if (has_species(settings)) {
    check_species(settings, faults);
    check_populations(settings, faults);
    check_lattice(settings, faults);
  } else {
    check_organisms("organisms", settings.life->organisms, false, settings, faults);
  }
  check_resources(settings, faults);
}

void check_evo(const Settings& settings, Faults& faults) {
  for (const std::string_view key : keys_beyond_evo(settings)) {
    faults.add(std::string(key),
               R"(model = "evo" reproduces an engine that does not have this; remove one of the two)");
  }
}

}  // namespace

void check_at_most(const std::string& key, double value, const std::string& cap_key, double cap,
                   Faults& faults) {
  if (value <= cap) return;
  faults.add_conflict({key, cap_key}, fmt::format("{} = {} is more than {} = {}", key, value, cap_key, cap));
}

// Decimals that add up to the side may round to a little more.
void check_fits(const std::string& table, std::string_view what, const Region& rectangle,
                const Settings& settings, Faults& faults) {
  const auto check_axis = [&](const char* start_key, double start, const char* size_key, double size,
                              double side) {
    if (start < side && start + size <= side * (1 + 1e-12)) return;
    const std::string start_name = full_name(table, start_key);
    const std::string size_name = full_name(table, size_key);
    faults.add_conflict(
        {start < side ? size_name : start_name, start_name, size_name, full_name("world", size_key)},
        fmt::format("the {} reaches outside the world: {} + {} is {}, and world.{} is {}", what, start_key,
                    size_key, start + size, size_key, side));
  };
  check_axis("x", rectangle.x, "width", rectangle.width, settings.width);
  check_axis("y", rectangle.y, "height", rectangle.height, settings.height);
}

void check_name(const std::string& table, const std::string& name, Faults& faults) {
  const std::size_t length = printable_length(name).value_or(0);
  if (length > 0 && length <= limits::name_length && name == trimmed(name) &&
      name.find_first_of(".,=[]") == std::string::npos) {
    return;
  }
  faults.add(table, fmt::format("a name has 1 to {} printable characters, none of . , = [ ] and "
                                "no space at either end",
                                limits::name_length));
}

void check_whole_sides(std::string_view what, const Settings& settings, Faults& faults) {
  for (const auto& [key, side] :
       {std::pair("world.width", settings.width), {"world.height", settings.height}}) {
    if (side == std::floor(side) && side <= limits::terrain_side) continue;
    faults.add(key, fmt::format("with {} it must be a whole number up to {}, not {}", what,
                                with_commas(static_cast<std::uint64_t>(limits::terrain_side)), side));
  }
}

MaterialNames::MaterialNames(const Settings& settings) {
  if (!settings.terrain) return;
  for (const Material& material : settings.terrain->matter.materials) names_.push_back(material.name);
}

std::optional<std::string> MaterialNames::fault_of(const Key& key) const {
  if (const auto* material = std::get_if<MaterialName>(&key.member)) return fault_of(*material->name);
  const auto* pair = std::get_if<MaterialPair>(&key.member);
  if (!pair) return std::nullopt;
  const auto& [one, other] = *pair->names;
  const auto first = fault_of(one);
  const auto second = one == other ? std::nullopt : fault_of(other);
  if (first && second)
    return fmt::format("{} Also {}", first->ends_with('?') ? *first : *first + '.', *second);
  return first ? first : second;
}

std::optional<std::string> MaterialNames::fault_of(const std::string& name) const {
  if (std::ranges::find(names_, name) != names_.end()) return std::nullopt;
  return fmt::format("unknown material {}{}", in_quotes(excerpt(name)),
                     suggestion_or_list(name, names_, "define it, or use"));
}

bool same_pair(const Reaction& one, const Reaction& other) {
  return std::ranges::is_permutation(one.between, other.between);
}

std::vector<std::string_view> keys_beyond_evo(const Settings& settings) {
  std::vector<std::string_view> keys;
  if (settings.terrain) keys.emplace_back("terrain");
  if (has_fields(settings)) keys.emplace_back("fields");
  if (settings.wrap) keys.emplace_back("world.wrap");
  if (!settings.life) return keys;
  if (settings.life->reproduction.enabled) keys.emplace_back("reproduction.enabled");
  if (!settings.life->resources.patches.empty()) keys.emplace_back("resources.patch");
  if (has_species(settings)) keys.emplace_back("species");
  return keys;
}

void check_count(const std::string& list, std::size_t count, std::size_t limit, Faults& faults) {
  if (count > limit) faults.add(list, fmt::format("there are more than the limit of {}", with_commas(limit)));
}

void check(Settings& settings, Faults& faults) {
  if (settings.terrain) {
    for (Material& material : settings.terrain->matter.materials) material.name = lower_case(material.name);
  }
  if (settings.life) {
    for (Species& species : settings.life->species) species.name = lower_case(species.name);
  }
  const MaterialNames materials(settings);
  for_each_table(settings, [&](const std::string& table, const Keys& keys) {
    check_keys(table, keys, materials, faults);
  });
  if (is_evo(settings)) check_evo(settings, faults);
  if (settings.wrap && settings.terrain) faults.add("world.wrap", "a world with terrain cannot wrap");
  if (settings.life) check_life(settings, faults);
  if (settings.terrain) check_terrain(settings, faults);
  check_fields(settings, faults);
  const Rulebook rules(settings, faults);
}

Settings checked(Settings settings) {
  if (!settings.life && !has_cells(settings))
    throw InputError("the world is empty; it needs life, terrain or a field");
  Faults faults;
  check(settings, faults);
  faults.raise();
  if (settings.life) {
    settings.life->organisms.max_count = max_count_of(settings.life->organisms);
    for (Species& species : settings.life->species)
      species.organisms.max_count = max_count_of(species.organisms);
  }
  if (settings.terrain) assign_glyphs(settings.terrain->matter.materials);
  return settings;
}

Fill checked(Fill fill, const Settings& settings) {
  if (!settings.terrain) throw InputError("this world has no terrain to paint");
  Faults faults;
  check_keys("fill", keys_of(fill), MaterialNames(settings), faults);
  check_fits("fill", "fill", region_of(fill), settings, faults);
  faults.raise();
  return fill;
}

}  // namespace loam
