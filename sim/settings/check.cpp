#include "sim/settings/check.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/text.hpp"
#include "loam/error.hpp"
#include "sim/settings/built_ins.hpp"
#include "sim/settings/check_matter.hpp"
#include "sim/settings/key_table.hpp"
#include "sim/settings/limits.hpp"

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

void check_life(const Settings& settings, Faults& faults) {
  const OrganismSettings& organisms = settings.life->organisms;
  const ResourceSettings& resources = settings.life->resources;
  check_at_most("organisms.initial_count", static_cast<double>(organisms.initial_count),
                "organisms.max_count",
                static_cast<double>(organisms.max_count.value_or(organisms.initial_count)), faults);
  check_at_most("resources.initial_count", static_cast<double>(resources.initial_count),
                "resources.max_count", static_cast<double>(resources.max_count), faults);
  check_at_most("organisms.initial_energy", organisms.initial_energy, "organisms.max_energy",
                organisms.max_energy, faults);
  check_radius("organisms.radius", organisms.radius, settings, faults);
  check_radius("resources.radius", resources.radius, settings, faults);
  if (std::min(organisms.wander_jitter, organisms.max_turn_rate) * settings.timestep >
      limits::turn_per_tick) {
    faults.add_conflict({"organisms.max_turn_rate", "organisms.wander_jitter", "timestep"},
                        fmt::format("an organism would turn by more than the limit of {:g} radians in a tick",
                                    limits::turn_per_tick));
  }
}

void check_terrain_side(const std::string& key, double side, Faults& faults) {
  if (side == std::floor(side) && side <= limits::terrain_side) return;
  faults.add(key, fmt::format("with terrain it must be a whole number up to {}, not {}",
                              with_commas(static_cast<std::uint64_t>(limits::terrain_side)), side));
}

void check_fits(const std::string& table, const Fill& fill, const Settings& settings, Faults& faults) {
  const auto check_axis = [&](const char* start_key, double start, const char* size_key, int size,
                              double side) {
    if (start + size <= side) return;
    const std::string start_name = full_name(table, start_key);
    const std::string size_name = full_name(table, size_key);
    faults.add_conflict(
        {start < side ? size_name : start_name, start_name, size_name, full_name("world", size_key)},
        fmt::format("the fill reaches outside the world: {} + {} is {}, and world.{} is {}", start_key,
                    size_key, start + size, size_key, side));
  };
  check_axis("x", fill.x, "width", fill.width, settings.width);
  check_axis("y", fill.y, "height", fill.height, settings.height);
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
  if (fills.size() > limits::fills) {
    faults.add("terrain.fill",
               fmt::format("there are more than the limit of {}", with_commas(limits::fills)));
  }
  for (std::size_t i = 0; i < fills.size(); ++i) check_fits(fill_table(i), fills[i], settings, faults);
  check_caverns(*settings.terrain, faults);
  check_matter(settings.terrain->matter, faults);
}

}  // namespace

void check(Settings& settings, Faults& faults) {
  if (settings.terrain) {
    for (Material& material : settings.terrain->matter.materials) material.name = lower_case(material.name);
  }
  const MaterialNames materials(settings);
  for_each_table(settings, [&](const std::string& table, const Keys& keys) {
    check_keys(table, keys, materials, faults);
  });
  if (settings.life) check_life(settings, faults);
  if (settings.terrain) check_terrain(settings, faults);
}

Settings checked(Settings settings) {
  if (!settings.life && !settings.terrain)
    throw InputError("the world is empty; it needs life, terrain or both");
  Faults faults;
  check(settings, faults);
  faults.raise();
  if (settings.life && !settings.life->organisms.max_count) {
    OrganismSettings& organisms = settings.life->organisms;
    organisms.max_count = std::max<std::uint64_t>(1000, 4 * organisms.initial_count);
  }
  if (settings.terrain) assign_glyphs(settings.terrain->matter.materials);
  return settings;
}

Fill checked(Fill fill, const Settings& settings) {
  if (!settings.terrain) throw InputError("this world has no terrain to paint");
  Faults faults;
  check_keys("fill", keys_of(fill), MaterialNames(settings), faults);
  check_fits("fill", fill, settings, faults);
  faults.raise();
  return fill;
}

}  // namespace loam
