// Keys that have no effect. The tables below say what each key needs in order to have one.
//
// A key counts as set if it differs from its default, and not if it was written: scenario_text() writes them
// all. Likewise, a species inherits a key if it has the value of [organisms] or [reproduction].

#include "sim/settings/warnings.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/text.hpp"
#include "loam/error.hpp"
#include "sim/settings/rule_sources.hpp"
#include "sim/settings/rulebook.hpp"
#include "sim/settings/sections.hpp"
#include "sim/settings/species.hpp"

namespace loam {
namespace {

struct Need {
  std::string_view keys;  // Separated by spaces, and named within their table. "*" is every key.
  bool is_met;
  std::string_view unless;  // Ends the sentence "KEY has no effect unless", and names the keys that decide.
  bool may_matter = false;
};

constexpr bool to_a_program = true;

// Of a key's needs that are not met, the first is named.
using Needs = std::vector<Need>;
using IdleKeys = Warnings::IdleKeys;

bool blocks(const Material& it) { return it.phase == Phase::solid || it.phase == Phase::powder; }

bool is_eaten(std::string_view name, const Settings& world) {
  return world.life && std::ranges::any_of(inhabitants_of(*world.life),
                                           [&](const Species& it) { return is_listed(it.eats, name); });
}

Needs needs_of(const Species& it, const Settings& world) {
  const OrganismSettings& body = it.organisms;
  const ReproductionSettings& breeding = it.reproduction;
  const GenomeLayout genome(it, world.terrain.has_value());
  const bool forages = it.behavior == Behavior::forage;
  const bool flocks = it.behavior == Behavior::flock;
  const bool thinks = it.behavior == Behavior::brain;
  const bool sees_threats = !it.flees.empty() && (!thinks || genome.senses.threat);
  const bool sees_meals = !it.eats.empty() && (forages || genome.senses.meal);
  const bool sees = sees_meals || sees_threats || senses_kin(it) || genome.senses.whiskers;
  const bool hunts = std::ranges::any_of(world.life->species,
                                         [&](const Species& prey) { return is_listed(it.eats, prey.name); });
  const bool can_dig =
      world.terrain && std::ranges::any_of(world.terrain->matter.materials,
                                           [](const Material& m) { return blocks(m) && m.dig_cost > 0; });
  const bool has_genes = genome.genes() > 0;
  const auto pays = [&](double cost) { return breeding.enabled && cost > 0; };
  Needs needs{
      {"wander_jitter", forages || pays(breeding.wander_cost),
       "the behavior is forage, or the species breeds and pays wander_cost", to_a_program},
      {"wander_jitter", body.max_turn_rate > 0 || pays(breeding.wander_cost), "max_turn_rate is above 0",
       to_a_program},
      {"sensor_radius", sees || pays(breeding.sight_cost),
       "the species or its controller looks for something", to_a_program},
      {"dig_reserve", can_dig, "there is terrain with a material that has a dig_cost"},
      {"region.x", body.initial_count > 0, "initial_count is above 0, nor has the rest of the region"},
      {"flees", !thinks || genome.senses.threat, "the brain or a controller senses threat", to_a_program},
      {"catch_chance efficiency", hunts, "the species eats a species"},
      {"efficiency", it.catch_chance > 0, "catch_chance is above 0"},
      {"flock.cohere flock.separate flock.match", flocks, "the behavior is flock"},
      {"flock.separation", senses_kin(it), "the species or its controller senses kin", to_a_program},
      {"flock.separation", !flocks || it.flock.separate > 0, "flock.separate is above 0", to_a_program},
      {"flock.separate", it.flock.separation > 0, "flock.separation is above 0"},
      {"brain.hidden brain.senses", thinks, "the behavior is brain"},
      {"fixed_traits reproduction.threshold reproduction.child_share reproduction.min_age "
       "reproduction.speed_cost reproduction.sight_cost reproduction.turn_rate_cost reproduction.wander_cost",
       breeding.enabled, "reproduction.enabled is true"},
      {"reproduction.mutation reproduction.neutral", breeding.enabled || (has_genes && can_breed(it)),
       "reproduction.enabled is true"},
      {"fixed_traits", breeding.mutation > 0, "reproduction.mutation is above 0"},
      {"reproduction.mutation", !it.fixed_traits || (has_genes && !breeding.neutral),
       "fixed_traits is false, or there are genes and reproduction.neutral is false"},
      {"reproduction.neutral", has_genes || (!it.fixed_traits && breeding.mutation > 0),
       "fixed_traits is false and reproduction.mutation above 0, or there are genes"},
      {"movement_cost reproduction.speed_cost", body.max_speed > 0, "max_speed is above 0", to_a_program},
      {"reproduction.turn_rate_cost", body.max_turn_rate > 0, "max_turn_rate is above 0", to_a_program},
      {"reproduction.wander_cost", body.wander_jitter > 0, "wander_jitter is above 0", to_a_program},
      {"max_speed movement_cost", !it.exclusive, "exclusive is false", to_a_program},
  };
  if (!has_code(it)) return needs;
  // Rules may read or assign these.
  const Words open = split(
      "wander_jitter sensor_radius flees catch_chance efficiency flock.separation movement_cost "
      "reproduction.speed_cost reproduction.turn_rate_cost reproduction.wander_cost",
      ' ');
  std::erase_if(needs,
                [&](const Need& need) { return is_listed(open, need.keys.substr(0, need.keys.find(' '))); });
  return needs;
}

// A 0 is how a file says that it wants no food.
Needs needs_of(const ResourceSettings& it, const Settings& world) {
  const bool grows =
      it.spawn_rate > 0 || std::ranges::any_of(it.patches, [](const Patch& p) { return p.spawn_rate > 0; });
  const bool exists = it.max_count > 0 && (it.initial_count > 0 || grows);
  const bool feeds = is_eaten(food_name, world);
  constexpr std::string_view eater = "a species eats food";
  constexpr std::string_view some = "food appears, by initial_count, spawn_rate, a patch or an edit";
  return {
      {"energy_value radius patch", feeds, eater, to_a_program},
      {"initial_count", feeds || it.initial_count == 0, eater, to_a_program},
      {"spawn_rate", feeds || it.spawn_rate == 0, eater, to_a_program},
      {"max_count", feeds || it.max_count == 0, eater, to_a_program},
      {"energy_value radius patch", it.max_count > 0, "resources.max_count is above 0"},
      {"spawn_rate", it.max_count > 0 || it.spawn_rate == 0, "resources.max_count is above 0"},
      {"energy_value radius", exists, some, to_a_program},
      {"max_count", exists || it.max_count == 0, some, to_a_program},
  };
}

Needs needs_of(const TerrainSettings& terrain) {
  const CavernSettings& it = terrain.caverns;
  return {
      {"*", terrain.generator == Generator::caverns, "terrain.generator is caverns"},
      {"cave_size tunnels chambers lakes sand_beds oil_pockets acid_pockets lava lava_height", it.caves,
       "caves is true"},
      {"cave_size", it.tunnels > 0 || it.chambers > 0, "tunnels or chambers is above 0"},
      {"lakes sand_beds oil_pockets acid_pockets lava lava_height", it.chambers > 0, "chambers is above 0"},
      {"lava_height", it.lava > 0, "lava is above 0"},
      {"gold_from vein_min_tries vein_max_tries vein_chance", it.gold_chance > 0, "gold_chance is above 0"},
      {"vein_min_tries vein_max_tries", it.vein_chance > 0, "vein_chance is above 0"},
      {"vein_chance", it.vein_max_tries > 0, "vein_max_tries is above 0"},
      {"ruby_from ruby_until", it.ruby_chance > 0, "ruby_chance is above 0"},
  };
}

Needs needs_of(const Material& it, const Settings& world) {
  return {
      {"density", it.phase != Phase::solid, "the phase is one that moves, which solid is not"},
      {"reach", it.phase == Phase::liquid || it.phase == Phase::gas, "the phase is liquid or gas"},
      {"decays_to", it.decay_chance > 0, "decay_chance is above 0"},
      {"drag harm dig_cost nutrition", world.life.has_value(), "there are organisms"},
      {"drag", !blocks(it), "the phase is one that organisms can enter, which solid and powder are not"},
      {"dig_cost", blocks(it), "the phase is solid or powder"},
      {"nutrition", it.name != food_name,
       "the material has another name: in a diet, food means the resources"},
      {"nutrition", is_eaten(it.name, world), "a species eats the material"},
  };
}

Needs needs_of(const Fill& it) {
  return {
      {"until", it.every > 0, "every is given"},
      {"every", !it.until || it.at + it.every <= *it.until, "until leaves time for a second turn"},
  };
}

Needs needs_of(const Reaction& it) {
  return {{"chance", it.become != it.between, "become differs from between"}};
}

// Null if the key has an effect.
const Need* unmet_need(std::string_view key, const Needs& needs) {
  const auto found = std::ranges::find_if(needs, [&](const Need& it) {
    return !it.is_met && (it.keys == "*" || is_listed(split(it.keys, ' '), key));
  });
  return found == needs.end() ? nullptr : &*found;
}

Warnings::IdleKey idle_for(const Need& need, bool is_set) {
  return {std::string(need.unless), is_set, need.may_matter};
}

// Whether one of the sentence's words is that key, or its end.
bool names(std::string sentence, const std::string& key) {
  std::erase(sentence, ',');
  return std::ranges::any_of(split(sentence, ' '),
                             [&](const std::string& word) { return ('.' + key).ends_with('.' + word); });
}

// Empty if there is no such key, or it has no value.
std::string value_in(const Keys& keys, std::string_view name) {
  const auto key = std::ranges::find(keys, name, &Key::name);
  return key == keys.end() ? "" : key->text();
}

// For those of the keys that lie in the table, or are named within it. Any of the defaults counts as not set.
void find_idle(const std::string& table, const Keys& keys, bool are_named_in_full,
               std::initializer_list<Keys> defaults, const Needs& needs, IdleKeys& idle) {
  for (const Key& key : keys) {
    if (are_named_in_full && !key.name.starts_with(table + '.')) continue;
    const std::string_view name = key.name.substr(are_named_in_full ? table.size() + 1 : 0);
    const Need* need = unmet_need(name, needs);
    if (need == nullptr) continue;
    const auto is_default = [&](const Keys& usual) {
      return value_in(usual, key.name) == value_in(keys, key.name);
    };
    idle[full_name(table, name)] = idle_for(*need, std::ranges::none_of(defaults, is_default));
  }
}

// A key of [organisms] or [reproduction] has an effect if it has one in a species that inherits it.
void find_idle_in_organisms(const Settings& world, IdleKeys& idle) {
  LifeSettings usual;
  LifeSettings life{.organisms = world.life->organisms, .reproduction = world.life->reproduction};
  usual.organisms.max_count = max_count_of({.initial_count = life.organisms.initial_count});
  life.organisms.max_count = max_count_of(life.organisms);
  const Keys usual_keys = keys_of(usual);
  const Keys shared_keys = shared_keys_of(life);
  const Species heir{.organisms = life.organisms, .reproduction = life.reproduction};

  std::map<std::string_view, std::optional<Need>> needs_of_heirs;  // Empty once one has its needs met.
  for (Species& species : inhabitants_of(*world.life)) {
    species.organisms.max_count = max_count_of(species.organisms);
    const Keys own = keys_of(species);
    const Needs needs = needs_of(species, world);
    Species usual_heir = species.behavior == Behavior::rules ? as_a_blank(heir) : heir;
    if (!species.name.empty())
      find_idle(species_table(species.name), own, false, {keys_of(usual_heir)}, needs, idle);
    for (const Key& key : shared_keys) {
      if (value_in(own, name_in_species(key.name)) != key.text()) continue;
      if (const Need* need = unmet_need(name_in_species(key.name), needs)) {
        needs_of_heirs.try_emplace(key.name, *need);
      } else {
        needs_of_heirs[key.name].reset();
      }
    }
  }
  const Need heirless{.unless = "a species inherits it; each has its own"};
  for (const Key& key : shared_keys) {
    if (const auto& need = needs_of_heirs.try_emplace(key.name, heirless).first->second)
      idle[std::string(key.name)] = idle_for(*need, key.text() != value_in(usual_keys, key.name));
  }
}

void find_idle_in_food(const Settings& world, IdleKeys& idle) {
  LifeSettings usual;
  LifeSettings life{.resources = world.life->resources};
  const Needs needs = needs_of(life.resources, world);
  find_idle("resources", keys_of(life), true, {keys_of(usual)}, needs, idle);
  if (const Need* need = unmet_need("patch", needs))
    idle["resources.patch"] = idle_for(*need, !life.resources.patches.empty());
}

void find_idle_in_terrain(const Settings& world, IdleKeys& idle) {
  TerrainSettings usual;
  TerrainSettings terrain{.caverns = world.terrain->caverns, .matter = world.terrain->matter};
  find_idle("terrain.caverns", keys_of(terrain), true, {keys_of(usual)}, needs_of(*world.terrain), idle);
  for (Material& it : terrain.matter.materials) {
    Material blank;
    const auto built_in = std::ranges::find(usual.matter.materials, it.name, &Material::name);
    find_idle(material_table(it.name), keys_of(it), false,
              {keys_of(blank), keys_of(built_in == usual.matter.materials.end() ? blank : *built_in)},
              needs_of(it, world), idle);
    for (const auto& [field, passing] : it.conducts) {
      if (std::ranges::find(world.fields, field, &Field::name)->diffusion > 0) continue;
      idle[full_name(conducts_table(it.name), field)] = {field_table(field) + ".diffusion is above 0",
                                                         passing != 1};
    }
  }
  for (std::size_t i = 0; Reaction & it : terrain.matter.reactions) {
    Reaction blank;
    find_idle(reaction_table(i++), keys_of(it), false, {keys_of(blank)}, needs_of(it), idle);
  }
  for (std::size_t i = 0; i < world.terrain->fills.size(); ++i) {
    Fill it = world.terrain->fills[i];
    Fill blank;
    // There may be a million, and both needs concern `until`.
    if (it.until) find_idle(fill_table(i), keys_of(it), false, {keys_of(blank)}, needs_of(it), idle);
  }
}

std::map<std::string, std::string> overridden_keys(const WrittenSettings& written) {
  std::map<std::string, std::string> overridden;
  if (!has_species(written.settings)) return overridden;
  LifeSettings any;
  for (const Key& key : shared_keys_of(any)) {
    std::vector<std::string> own;
    for (const Species& it : written.settings.life->species)
      own.push_back(full_name(species_table(it.name), name_in_species(key.name)));
    if (std::ranges::none_of(own, [&](const std::string& name) { return written.inherited.contains(name); }))
      overridden.emplace(key.name, one_of(std::vector<std::string_view>(own.begin(), own.end())));
  }
  return overridden;
}

std::vector<std::string> warnings_of_code(const Species& species, const SpeciesCode& code) {
  std::vector<std::string> lines;
  const auto add = [&](const RuleText& text, const std::string& warning) {
    lines.push_back(fmt::format("{}: {}", text.key, warning));
  };
  for (const std::string& it : code.start.warnings) add(start_of(species), it);
  for (std::size_t stage = 0; stage < code.stages.size(); ++stage) {
    for (const std::string& it : code.stages[stage].warnings) add(stage_of(species, stage), it);
    if (std::ranges::count(code.stages[stage].variables_read, variables::won) > 0 &&
        (stage == 0 || code.stages[stage - 1].actions.empty()))
      add(stage_of(species, stage),
          "`won` is always false here; it tells of an action in the stage before, in a list of `rules`");
  }
  return lines;
}

// Leaves in the first map the keys that both have.
template <class Map>
void intersect(std::optional<Map>& so_far, const Map& next) {
  if (!so_far) so_far = next;
  std::erase_if(*so_far, [&](const auto& it) { return !next.contains(it.first); });
}

}  // namespace

void Warnings::add(const WrittenSettings& variant) {
  add(variant.settings);
  intersect(overridden_, overridden_keys(variant));
}

void Warnings::add(const Settings& variant) {
  IdleKeys idle;
  const Rulebook rules(variant);
  for (std::uint32_t global = globals::first_parameter; const Parameter& it : variant.params) {
    if (!rules.reads(global++))
      idle[full_name("params", it.name)] = idle_for({.unless = "a rule or a measure reads it"}, true);
  }
  for (std::size_t i = 0; has_species(variant) && i < rules.species.size(); ++i) {
    for (const std::string& line : warnings_of_code(variant.life->species[i], rules.species[i]))
      add_line(line);
  }
  const auto warn_of = [&](const RuleText& text, const language::Program& code) {
    for (const std::string& it : code.warnings) add_line(fmt::format("{}: {}", text.key, it));
  };
  warn_of(start_of(variant.cells), rules.cell_start);
  for (std::size_t i = 0; i < rules.cell_stages.size(); ++i)
    warn_of(stage_of(variant.cells, i), rules.cell_stages[i]);
  CellSettings cells = variant.cells;
  CellSettings usual_cells;
  find_idle("cells", keys_of(cells), true, {keys_of(usual_cells)},
            {{"tile_width tile_height", !cells.start.empty(), "cells.start is given"}}, idle);
  if (variant.life) {
    find_idle_in_organisms(variant, idle);
    find_idle_in_food(variant, idle);
  }
  if (variant.terrain) {
    find_idle_in_terrain(variant, idle);
    const std::vector<Material>& materials = variant.terrain->matter.materials;
    const double air = std::ranges::find(materials, "air", &Material::name)->density;
    for (const Material& it : materials) {
      if (it.phase != Phase::gas || it.density != air) continue;
      add_line(
          fmt::format("{}.density is that of air ({}), so {} will hang where it is; less makes it rise, and "
                      "more makes it sink",
                      material_table(it.name), air, it.name));
    }
  }
  intersect(idle_, idle);
  for (auto& [key, it] : *idle_) it.is_set = it.is_set || idle[key].is_set;
}

std::vector<std::string> Warnings::lines() const {
  std::vector<std::string> all(others_.begin(), others_.end());
  for (const auto& [key, it] : idle_.value_or(IdleKeys{})) {
    if (it.is_set) all.push_back(fmt::format("{} has no effect unless {}", key, it.unless));
  }
  return all;
}

void Warnings::refuse_idle(const KeyNames& changed, const KeyNames& varied) const {
  std::string lines;
  for (const std::string& key : changed) {
    if (overridden_->contains(key)) {
      lines += fmt::format("{}: it changes nothing, since every species has its own; change {}\n", key,
                           overridden_->at(key));
    } else if (idle_->contains(key)) {
      const IdleKey& it = idle_->at(key);
      const auto decides = [&](const std::string& other) { return other != key && names(it.unless, other); };
      if (varied.contains(key) || (it.is_set && !it.may_matter && std::ranges::none_of(changed, decides)))
        lines += fmt::format("{}: it changes nothing unless {}\n", key, it.unless);
    }
  }
  if (!lines.empty()) throw InputError(std::string(trimmed(lines)));
}

std::vector<std::string> warnings_of(const Settings& settings) {
  Warnings warnings;
  warnings.add(settings);
  return warnings.lines();
}

}  // namespace loam
