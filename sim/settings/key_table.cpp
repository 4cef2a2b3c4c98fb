// Every setting, once. Reading, checking, showing, --set and --size all work from these lines. Keys of one
// table stand together. Rules that relate two keys are in check.cpp.

#include "sim/settings/key_table.hpp"

#include <fmt/format.h>

#include "sim/settings/limits.hpp"

namespace loam {
namespace {

using enum Key::Role;

constexpr Range positive{limits::smallest, limits::largest};
constexpr Range non_negative{0, limits::largest};
constexpr Range any_number{-std::numeric_limits<double>::max(), std::numeric_limits<double>::max()};
constexpr Range share{0, 1};
constexpr Range below_one{0, 0.9999};
constexpr Range any_count{0, limits::count};
constexpr Range any_tick{0, limits::ticks};
constexpr Range any_side{limits::smallest, limits::world_side};
constexpr Range any_place{0, limits::world_side};
constexpr Range any_cell{0, limits::terrain_side};
constexpr Range some_cells{1, limits::terrain_side};

constexpr auto models = std::to_array<std::string_view>({"fair", "evo"});
constexpr auto behaviors = std::to_array<std::string_view>({"forage", "flock", "brain", "rules"});
constexpr auto details = std::to_array<std::string_view>({"essential", "verbose"});
constexpr auto generators = std::to_array<std::string_view>({"empty", "caverns"});

Keys joined(std::initializer_list<Keys> parts) {
  Keys keys;
  for (const Keys& part : parts) keys.insert(keys.end(), part.begin(), part.end());
  return keys;
}

// The same keys, as their own table names them.
Keys without_table(Keys keys) {
  for (Key& key : keys) key.name.remove_prefix(key.name.find('.') + 1);
  return keys;
}

Keys organism_keys(OrganismSettings& organisms) {
  return {
      {"organisms.initial_count", &organisms.initial_count, any_count, grows},
      {"organisms.max_count", &organisms.max_count, {1, limits::cap}, grows},
      {"organisms.initial_energy", &organisms.initial_energy, positive},
      {"organisms.max_energy", &organisms.max_energy, positive},
      {"organisms.radius", &organisms.radius, positive},
      {"organisms.max_speed", &organisms.max_speed, non_negative},
      {"organisms.max_turn_rate", &organisms.max_turn_rate, non_negative},
      {"organisms.sensor_radius", &organisms.sensor_radius, positive},
      {"organisms.wander_jitter", &organisms.wander_jitter, non_negative},
      {"organisms.basal_cost", &organisms.basal_cost, non_negative},
      {"organisms.movement_cost", &organisms.movement_cost, non_negative},
      {"organisms.max_age", &organisms.max_age, positive},
      {"organisms.dig_reserve", &organisms.dig_reserve, share},
  };
}

Keys reproduction_keys(ReproductionSettings& reproduction) {
  return {
      {"reproduction.enabled", &reproduction.enabled},
      {"reproduction.threshold", &reproduction.threshold, {0.0001, 1}},
      {"reproduction.child_share", &reproduction.child_share, {0.0001, 0.9999}},
      {"reproduction.min_age", &reproduction.min_age, non_negative},
      {"reproduction.mutation", &reproduction.mutation, below_one},
      {"reproduction.speed_cost", &reproduction.speed_cost, non_negative},
      {"reproduction.sight_cost", &reproduction.sight_cost, non_negative},
      {"reproduction.turn_rate_cost", &reproduction.turn_rate_cost, non_negative},
      {"reproduction.wander_cost", &reproduction.wander_cost, non_negative},
      {"reproduction.neutral", &reproduction.neutral},
  };
}

Keys region_keys(Region& region) {
  return {
      {"region.x", &region.x, any_place, required},
      {"region.y", &region.y, any_place, required},
      {"region.width", &region.width, any_side, required},
      {"region.height", &region.height, any_side, required},
  };
}

}  // namespace

Keys keys_of(Settings& settings) {
  return {
      {"seed", &settings.seed, {0, 0xffffffff}},
      {"ticks", &settings.ticks, any_tick},
      {"timestep", &settings.timestep, positive},
      {"model", Choice(&settings.model, models)},
      {"world.width", &settings.width, any_side},
      {"world.height", &settings.height, any_side},
      {"world.wrap", &settings.wrap},
  };
}

Keys keys_of(LifeSettings& life) {
  const Keys others{
      {"resources.initial_count", &life.resources.initial_count, any_count, grows},
      {"resources.max_count", &life.resources.max_count, {0, limits::cap}, grows},
      {"resources.spawn_rate", &life.resources.spawn_rate, non_negative, grows},
      {"resources.energy_value", &life.resources.energy_value, positive},
      {"resources.radius", &life.resources.radius, positive},
      {"events.capacity", &life.events.capacity, any_count},
      {"events.detail", Choice(&life.events.detail, details)},
  };
  return joined({organism_keys(life.organisms), others, reproduction_keys(life.reproduction)});
}

Keys keys_of(TerrainSettings& terrain) {
  CavernSettings& caverns = terrain.caverns;
  return {
      {"terrain.generator", Choice(&terrain.generator, generators)},
      {"terrain.caverns.surface", &caverns.surface, share},
      {"terrain.caverns.roll", &caverns.roll, any_cell},
      {"terrain.caverns.dirt_depth", &caverns.dirt_depth, any_cell},
      {"terrain.caverns.gold_from", &caverns.gold_from, any_cell},
      {"terrain.caverns.gold_chance", &caverns.gold_chance, share},
      {"terrain.caverns.vein_min_tries", &caverns.vein_min_tries, {0, 64}},
      {"terrain.caverns.vein_max_tries", &caverns.vein_max_tries, {0, 64}},
      {"terrain.caverns.vein_chance", &caverns.vein_chance, share},
      {"terrain.caverns.ruby_from", &caverns.ruby_from, any_cell},
      {"terrain.caverns.ruby_until", &caverns.ruby_until, any_cell},
      {"terrain.caverns.ruby_chance", &caverns.ruby_chance, share},
      {"terrain.caverns.caves", &caverns.caves},
      {"terrain.caverns.cave_size", &caverns.cave_size, {16, 10000}},
      {"terrain.caverns.tunnels", &caverns.tunnels, share},
      {"terrain.caverns.chambers", &caverns.chambers, share},
      {"terrain.caverns.lakes", &caverns.lakes, share},
      {"terrain.caverns.sand_beds", &caverns.sand_beds, share},
      {"terrain.caverns.oil_pockets", &caverns.oil_pockets, share},
      {"terrain.caverns.acid_pockets", &caverns.acid_pockets, share},
      {"terrain.caverns.lava", &caverns.lava, share},
      {"terrain.caverns.lava_height", &caverns.lava_height, share},
      {"terrain.map.legend", MapPart{&terrain.map.legend, true}},
      {"terrain.map.rows", MapPart{&terrain.map.rows, false}},
  };
}

Keys keys_of(CellSettings& cells) {
  return {
      {"cells.start", CodeText{&cells.start}},
      {"cells.rules", Stages{&cells.rules}},
      {"cells.tile_width", &cells.tile_width, some_cells},
      {"cells.tile_height", &cells.tile_height, some_cells},
  };
}

Keys keys_of(Field& field) {
  return {
      {"start", &field.start, {-max_field_value, max_field_value}},
      {"diffusion", &field.diffusion, non_negative},
      {"decay", &field.decay, non_negative},
  };
}

Keys keys_of(Patch& patch) {
  Keys keys = without_table(region_keys(patch.region));
  keys.push_back({"spawn_rate", &patch.spawn_rate, non_negative, required});
  return keys;
}

Keys keys_of(Species& species) {
  const Keys own{
      {"color", Color{&species.color}},
      {"eats", NameList{&species.eats}},
      {"flees", NameList{&species.flees}},
      {"catch_chance", &species.catch_chance, share},
      {"efficiency", &species.efficiency, share},
      {"genes", &species.genes, {0, max_genes}},
      {"fixed_traits", &species.fixed_traits},
      {"behavior", Choice(&species.behavior, behaviors)},
      {"flock.cohere", &species.flock.cohere, non_negative},
      {"flock.separate", &species.flock.separate, non_negative},
      {"flock.separation", &species.flock.separation, non_negative},
      {"flock.match", &species.flock.match, non_negative},
      {"brain.hidden", &species.brain.hidden, {1, max_hidden_units}},
      {"brain.senses", NameList{&species.brain.senses}},
      {"exclusive", &species.exclusive},
      {"start", CodeText{&species.start}},
      {"rules", Stages{&species.rules}},
  };
  return joined({without_table(organism_keys(species.organisms)), own,
                 reproduction_keys(species.reproduction),
                 species.region ? region_keys(*species.region) : Keys{}});
}

Keys keys_of(Fill& fill) {
  return {
      {"material", MaterialName{&fill.material}, {}, required},
      {"x", &fill.x, any_cell, required},
      {"y", &fill.y, any_cell, required},
      {"width", &fill.width, some_cells, required},
      {"height", &fill.height, some_cells, required},
      {"fraction", &fill.fraction, share},
      {"only", MaterialName{&fill.only}},
      {"at", &fill.at, any_tick},
      {"every", &fill.every, any_tick},
      {"until", &fill.until, any_tick},
  };
}

Keys keys_of(Material& material) {
  return {
      {"phase", Choice(&material.phase, phase_names), {}, required},
      {"density", &material.density, positive},
      {"reach", &material.reach, {0, max_reach}},
      {"color", Color{&material.color}},
      {"glyph", Glyph{&material.glyph}},
      {"decays_to", MaterialName{&material.decays_to}},
      {"decay_chance", &material.decay_chance, share},
      {"drag", &material.drag, below_one},
      {"harm", &material.harm, non_negative},
      {"dig_cost", &material.dig_cost, non_negative},
      {"nutrition", &material.nutrition, non_negative},
  };
}

Keys keys_of(Reaction& reaction) {
  return {
      {"between", MaterialPair{&reaction.between}, {}, required},
      {"become", MaterialPair{&reaction.become}, {}, required},
      {"chance", &reaction.chance, share},
  };
}

Key key_for(Parameter& parameter) { return {parameter.name, &parameter.value, any_number}; }
Key key_for(Conductance& conductance) { return {conductance.field, &conductance.share, share}; }
Key key_for(Measure& measure) { return {measure.name, CodeText{&measure.expression}}; }
Key key_for(StateVariable& variable) {
  return {variable.name, FirstValue{&variable.initial, &variable.is_boolean}, any_number};
}

std::string patch_table(std::size_t index) { return fmt::format("resources.patch[{}]", index); }
std::string species_table(std::string_view name) { return fmt::format("species.{}", name); }
std::string state_table(std::string_view species) { return species_table(species) + ".state"; }
std::string fill_table(std::size_t index) { return fmt::format("terrain.fill[{}]", index); }
std::string material_table(std::string_view name) { return fmt::format("materials.{}", name); }
std::string conducts_table(std::string_view material) { return material_table(material) + ".conducts"; }
std::string field_table(std::string_view name) { return fmt::format("fields.{}", name); }
std::string reaction_table(std::size_t index) { return fmt::format("reactions[{}]", index); }

void for_each_table(Settings& settings, FunctionRef<void(const std::string&, const Keys&)> visit) {
  visit("", keys_of(settings));
  visit("params", keys_of(settings.params));
  visit("measures", keys_of(settings.measures));
  for (Field& field : settings.fields) visit(field_table(field.name), keys_of(field));
  visit("", keys_of(settings.cells));
  if (settings.life) {
    visit("", keys_of(*settings.life));
    std::vector<Patch>& patches = settings.life->resources.patches;
    for (std::size_t i = 0; i < patches.size(); ++i) visit(patch_table(i), keys_of(patches[i]));
    for (Species& species : settings.life->species) {
      visit(species_table(species.name), keys_of(species));
      visit(state_table(species.name), keys_of(species.state));
    }
  }
  if (!settings.terrain) return;
  visit("", keys_of(*settings.terrain));
  std::vector<Fill>& fills = settings.terrain->fills;
  auto& [materials, reactions] = settings.terrain->matter;
  for (std::size_t i = 0; i < fills.size(); ++i) visit(fill_table(i), keys_of(fills[i]));
  for (Material& material : materials) {
    visit(material_table(material.name), keys_of(material));
    visit(conducts_table(material.name), keys_of(material.conducts));
  }
  for (std::size_t i = 0; i < reactions.size(); ++i) visit(reaction_table(i), keys_of(reactions[i]));
}

std::string item_key(const std::string& key, std::size_t index, std::size_t count) {
  return count == 1 ? key : fmt::format("{}[{}]", key, index);
}

std::string full_name(std::string_view table, std::string_view name) {
  return table.empty() ? std::string(name) : fmt::format("{}.{}", table, name);
}

}  // namespace loam
