#include "sim/settings/writer.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/float_mode.hpp"
#include "core/text.hpp"
#include "loam/scenario.hpp"
#include "sim/settings/check.hpp"
#include "sim/settings/key_table.hpp"
#include "sim/settings/reader.hpp"

namespace loam {
namespace {

// Never add to these.
constexpr std::string_view first_release_keys =
    "seed, ticks, timestep, world.width, world.height, organisms.initial_count, organisms.max_count, "
    "organisms.initial_energy, organisms.max_energy, organisms.radius, organisms.max_speed, "
    "organisms.max_turn_rate, organisms.sensor_radius, organisms.wander_jitter, organisms.basal_cost, "
    "organisms.movement_cost, organisms.max_age, organisms.dig_reserve, resources.initial_count, "
    "resources.max_count, resources.spawn_rate, resources.energy_value, resources.radius, "
    "events.capacity, events.detail, reproduction.enabled, reproduction.threshold, "
    "reproduction.child_share, reproduction.min_age, reproduction.mutation, reproduction.speed_cost, "
    "reproduction.sight_cost, reproduction.turn_rate_cost, reproduction.wander_cost, "
    "reproduction.neutral, terrain.generator, terrain.caverns.surface, terrain.caverns.roll, "
    "terrain.caverns.dirt_depth, terrain.caverns.gold_from, terrain.caverns.gold_chance, "
    "terrain.caverns.vein_min_tries, terrain.caverns.vein_max_tries, terrain.caverns.vein_chance, "
    "terrain.caverns.ruby_from, terrain.caverns.ruby_until, terrain.caverns.ruby_chance, "
    "terrain.caverns.caves, terrain.caverns.cave_size, terrain.caverns.tunnels, terrain.caverns.chambers,"
    " terrain.caverns.lakes, terrain.caverns.sand_beds, terrain.caverns.oil_pockets, "
    "terrain.caverns.acid_pockets, terrain.caverns.lava, terrain.caverns.lava_height, material, x, y, "
    "width, height, fraction, only, at, every, phase, density, reach, color, glyph, decays_to, "
    "decay_chance, drag, harm, dig_cost, between, become, chance";

using IsSpelledOut = FunctionRef<bool(std::string_view)>;

std::string line_of(std::string_view name, const Key& key) {
  const std::optional<Value> value = key.get();
  return value ? fmt::format("{} = {}\n", name, to_text(*value)) : "";
}

// Those of its keys that are to be written.
template <class Table>
Keys written_keys(Table& table, IsSpelledOut is_spelled_out) {
  static Table defaults;
  static const Keys default_keys = keys_of(defaults);
  Keys written;
  for (auto usual = default_keys.begin(); const Key& key : keys_of(table)) {
    if (is_spelled_out(key.name) || line_of("", key) != line_of("", *usual)) written.push_back(key);
    ++usual;
  }
  return written;
}

// Keys that are named in full, each run of one table under its heading.
std::string tables_of(const Keys& keys) {
  std::string_view open_table;
  std::string text;
  for (const Key& key : keys) {
    if (!key.get()) continue;
    const std::size_t dot = key.name.rfind('.');
    const std::string_view table = key.name.substr(0, dot == std::string_view::npos ? 0 : dot);
    if (table != open_table) text += fmt::format("\n[{}]\n", table);
    open_table = table;
    text += line_of(key.name.substr(dot + 1), key);
  }
  return text;
}

std::string table_of(std::string_view heading, const Keys& keys) {
  std::string text = fmt::format("\n{}\n", heading);
  for (const Key& key : keys) text += line_of(key.name, key);
  return text;
}

std::string heading_of(std::string_view table, const std::string& name) {
  const bool bare = name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_-") == std::string::npos;
  return fmt::format("[{}.{}]", table, bare ? name : in_quotes(name));
}

// Patches and species are spelled out in full, since a key that a species left out would be inherited.
std::string life_text(LifeSettings& life, IsSpelledOut is_spelled_out) {
  std::string text = tables_of(written_keys(life, is_spelled_out));
  for (Patch& patch : life.resources.patches) text += table_of("[[resources.patch]]", keys_of(patch));
  for (Species& species : life.species)
    text += table_of(heading_of("species", species.name), keys_of(species));
  return text;
}

std::string terrain_text(TerrainSettings& terrain, IsSpelledOut is_spelled_out) {
  const auto keys = [&](auto& table) { return written_keys(table, is_spelled_out); };
  bool uses_built_ins = false;
  Keys own = keys(terrain);
  own.insert(own.begin(), Key{built_in_matter_key, &uses_built_ins});
  std::string text = tables_of(own);
  for (Fill& fill : terrain.fills) text += table_of("[[terrain.fill]]", keys(fill));
  for (Material& material : terrain.matter.materials)
    text += table_of(heading_of("materials", material.name), keys(material));
  for (Reaction& reaction : terrain.matter.reactions) text += table_of("[[reactions]]", keys(reaction));
  return text;
}

}  // namespace

std::string scenario_text(const Settings& settings, IsSpelledOut is_spelled_out) {
  const DefaultFloatMode mode;
  Settings full = checked(settings);
  std::string text = tables_of(written_keys(full, is_spelled_out));
  if (full.life) text += life_text(*full.life, is_spelled_out);
  if (full.terrain) text += terrain_text(*full.terrain, is_spelled_out);
  return text;
}

std::string scenario_text(const Settings& settings) {
  return scenario_text(settings, [](std::string_view /*key*/) { return true; });
}

std::string lasting_scenario_text(const Settings& settings) {
  static const std::vector<std::string> names = split(first_release_keys, ',');
  return scenario_text(settings,
                       [](std::string_view key) { return std::ranges::find(names, key) != names.end(); });
}

}  // namespace loam
