#include "sim/settings/check.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/text.hpp"
#include "loam/error.hpp"
#include "sim/settings/built_ins.hpp"
#include "sim/settings/check_matter.hpp"
#include "sim/settings/check_species.hpp"
#include "sim/settings/key_table.hpp"
#include "sim/settings/limits.hpp"
#include "sim/settings/map.hpp"
#include "sim/settings/sections.hpp"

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

void check_at_most(const std::string& key, double value, const std::string& cap_key, double cap,
                   Faults& faults) {
  if (value <= cap) return;
  faults.add_conflict({key, cap_key}, fmt::format("{} = {} is more than {} = {}", key, value, cap_key, cap));
}

void check_radius(const std::string& key, double radius, const Settings& settings, Faults& faults) {
  const bool narrow = settings.width <= settings.height;
  const double side = narrow ? settings.width : settings.height;
  if (2 * radius < side) return;
  faults.add_conflict(
      {key, narrow ? "world.width" : "world.height"},
      fmt::format("{} = {} must be below half the world's shorter side, {}", key, radius, side));
}

// For anything with x, y, width and height. Decimals that add up to the side may round to a little more.
void check_fits(const std::string& table, std::string_view what, const auto& rectangle,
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

std::uint64_t cap_of(const OrganismSettings& organisms) {
  return organisms.max_count.value_or(std::max<std::uint64_t>(1000, 4 * organisms.initial_count));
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
void check_organisms(const std::string& table, const OrganismSettings& organisms, const Settings& settings,
                     Faults& faults) {
  const auto key = [&](std::string_view name) { return source_of(table, name, faults); };
  check_at_most(key("initial_count"), static_cast<double>(organisms.initial_count), key("max_count"),
                static_cast<double>(organisms.max_count.value_or(organisms.initial_count)), faults);
  check_at_most(key("initial_energy"), organisms.initial_energy, key("max_energy"), organisms.max_energy,
                faults);
  check_radius(key("radius"), organisms.radius, settings, faults);
  check_turn({key("max_turn_rate"), key("wander_jitter"), "timestep"},
             std::min(organisms.wander_jitter, organisms.max_turn_rate) * settings.timestep, faults);
}

void check_populations(const Settings& settings, Faults& faults) {
  std::uint64_t all_caps = 0;
  const std::vector<Species>& all = settings.life->species;
  for (const Species& species : all) {
    const std::string table = species_table(species.name);
    all_caps += cap_of(species.organisms);
    check_organisms(table, species.organisms, settings, faults);
    if (species.region) check_fits(full_name(table, "region"), "region", *species.region, settings, faults);
    // A brain may use its whole turn rate, however little it would wander.
    if (species.behavior == Behavior::brain) {
      check_turn({source_of(table, "max_turn_rate", faults), "timestep"},
                 species.organisms.max_turn_rate * settings.timestep, faults);
    }
  }
  if (static_cast<double>(all_caps) <= limits::cap) return;
  const std::string largest = species_table(
      std::ranges::max_element(all, {}, [](const Species& one) { return cap_of(one.organisms); })->name);
  faults.add_conflict(
      {source_of(largest, "max_count", faults), source_of(largest, "initial_count", faults)},
      fmt::format("the max_count of all species adds up to {}, which is more than the limit of {}",
                  with_commas(all_caps), with_commas(static_cast<std::uint64_t>(limits::cap))));
}

void check_resources(const Settings& settings, Faults& faults) {
  const ResourceSettings& resources = settings.life->resources;
  check_at_most("resources.initial_count", static_cast<double>(resources.initial_count),
                "resources.max_count", static_cast<double>(resources.max_count), faults);
  check_radius("resources.radius", resources.radius, settings, faults);
  check_count("resources.patch", resources.patches.size(), limits::patches, faults);
  for (std::size_t i = 0; i < resources.patches.size(); ++i)
    check_fits(patch_table(i), "patch", resources.patches[i].region, settings, faults);
}

void check_life(const Settings& settings, Faults& faults) {
  if (has_species(settings)) {
    check_species(settings, faults);
    check_populations(settings, faults);
  } else {
    check_organisms("organisms", settings.life->organisms, settings, faults);
  }
  check_resources(settings, faults);
}

void check_wrap(const Settings& settings, Faults& faults) {
  if (settings.terrain) faults.add("world.wrap", "a world with terrain cannot wrap");
}

void check_evo(const Settings& settings, Faults& faults) {
  for (const std::string_view key : keys_beyond_evo(settings)) {
    faults.add(std::string(key),
               R"(model = "evo" reproduces an engine that does not have this; remove one of the two)");
  }
}

void check_terrain_side(const std::string& key, double side, Faults& faults) {
  if (side == std::floor(side) && side <= limits::terrain_side) return;
  faults.add(key, fmt::format("with terrain it must be a whole number up to {}, not {}",
                              with_commas(static_cast<std::uint64_t>(limits::terrain_side)), side));
}

void check_caverns(const TerrainSettings& terrain, Faults& faults) {
  const CavernSettings& caverns = terrain.caverns;
  check_at_most("terrain.caverns.vein_min_tries", caverns.vein_min_tries, "terrain.caverns.vein_max_tries",
                caverns.vein_max_tries, faults);
  check_at_most("terrain.caverns.ruby_from", caverns.ruby_from, "terrain.caverns.ruby_until",
                caverns.ruby_until, faults);
  if (const double filled = caverns.lakes + caverns.sand_beds + caverns.oil_pockets + caverns.acid_pockets;
      filled > 1 + 1e-9) {
    faults.add_conflict(
        {"terrain.caverns.lakes", "terrain.caverns.sand_beds", "terrain.caverns.oil_pockets",
         "terrain.caverns.acid_pockets"},
        fmt::format("lakes, sand_beds, oil_pockets and acid_pockets add up to {:g}, which is more than 1",
                    filled));
  }
  if (terrain.generator != Generator::caverns) return;
  const std::vector<Material>& materials = terrain.matter.materials;
  const auto require = [&](const char* name) {
    if (std::ranges::find(materials, name, &Material::name) != materials.end()) return;
    faults.add("terrain.generator", fmt::format("caverns need a material named {}", name));
  };
  std::ranges::for_each(rock_materials, require);
  if (caverns.caves) std::ranges::for_each(cave_materials, require);
}

void check_terrain(const Settings& settings, Faults& faults) {
  check_terrain_side("world.width", settings.width, faults);
  check_terrain_side("world.height", settings.height, faults);
  const std::vector<Fill>& fills = settings.terrain->fills;
  check_count("terrain.fill", fills.size(), limits::fills, faults);
  for (std::size_t i = 0; i < fills.size(); ++i) {
    const std::string table = fill_table(i);
    check_fits(table, "fill", fills[i], settings, faults);
    if (fills[i].until) {
      check_at_most(full_name(table, "at"), static_cast<double>(fills[i].at), full_name(table, "until"),
                    static_cast<double>(*fills[i].until), faults);
    }
  }
  check_map(settings, faults);
  check_caverns(*settings.terrain, faults);
  check_matter(settings.terrain->matter, faults);
}

}  // namespace

std::vector<std::string_view> keys_beyond_evo(const Settings& settings) {
  std::vector<std::string_view> keys;
  if (settings.terrain) keys.emplace_back("terrain");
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
  if (settings.wrap) check_wrap(settings, faults);
  if (settings.life) check_life(settings, faults);
  if (settings.terrain) check_terrain(settings, faults);
}

Settings checked(Settings settings) {
  if (!settings.life && !settings.terrain)
    throw InputError("the world is empty; it needs life, terrain or both");
  Faults faults;
  check(settings, faults);
  faults.raise();
  if (settings.life) {
    settings.life->organisms.max_count = cap_of(settings.life->organisms);
    for (Species& species : settings.life->species) species.organisms.max_count = cap_of(species.organisms);
  }
  if (settings.terrain) assign_glyphs(settings.terrain->matter.materials);
  return settings;
}

Fill checked(Fill fill, const Settings& settings) {
  if (!settings.terrain) throw InputError("this world has no terrain to paint");
  Faults faults;
  check_keys("fill", keys_of(fill), MaterialNames(settings), faults);
  check_fits("fill", "fill", fill, settings, faults);
  faults.raise();
  return fill;
}

}  // namespace loam
