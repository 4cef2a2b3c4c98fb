#include "sim/settings/rule_names.hpp"

#include <fmt/format.h>

#include <numbers>

#include "core/text.hpp"
#include "sim/language/lexer.hpp"
#include "sim/settings/key_table.hpp"
#include "sim/settings/sections.hpp"
#include "sim/settings/species.hpp"

namespace loam {
namespace {

using language::Name;

// State and measures become columns beside these. A sweep's tables open with its seed and its varied keys.
constexpr std::string_view columns_of_organisms =
    "parent mate founder born died cause traits genes seed ticks timestep model";
constexpr std::string_view columns_of_runs =
    "population resources organisms_born deaths_by_starvation deaths_by_age deaths_by_hazard "
    "deaths_by_burial deaths_by_predation deaths_by_rule resources_spawned resources_consumed "
    "resources_lost energy_consumed energy_wasted cells_dug cells_consumed prey_consumed generation_mean "
    "generation_max swimmers settled_tick speed_mean sight_mean turn_rate_mean wander_mean speed_spread "
    "sight_spread turn_rate_spread wander_spread speed_median sight_median turn_rate_median wander_median "
    "run seed ticks timestep model rules seconds hash outcome error extinction_tick stretch p50_ms p99_ms "
    "unit_cost_ns resident_bytes awake_chunks population_low population_high";
constexpr std::string_view offsets_of_members = "dx dy distance bearing";

class ScopeBuilder {
 public:
  ScopeBuilder(const Settings& settings, Faults& faults) : settings_(settings), faults_(faults) {}

  language::Scope build() {
    scope_.geometry = {settings_.width, settings_.height, settings_.wrap};
    scope_.has_terrain = settings_.terrain.has_value();
    add_built_ins();
    if (has_cells(settings_)) add_names_of_cells();
    if (settings_.terrain) add_materials();
    if (settings_.life) add_species();
    add_fields();

    scope_.globals = globals::first_parameter;
    for (const Parameter& it : settings_.params)
      declare(full_name("params", it.name), it.name, {Name::Kind::global, "a parameter", scope_.globals++});
    add_state();
    for (const Measure& it : settings_.measures) {
      const std::string key = full_name("measures", it.name);
      if (is_column_of_runs(it.name)) refuse(key, "a column of --metrics, a sweep or a soak");
      declare(key, it.name, {Name::Kind::measure, "a measure", scope_.globals++});
    }
    return std::move(scope_);
  }

 private:
  static bool is_among(std::string_view words, std::string_view name) {
    return is_listed(split(words, ' '), name);
  }

  bool is_column_of_runs(std::string_view name) const {
    if (name == "awake_field_chunks") return has_fields(settings_) || has_cell_code(settings_);
    const std::size_t of = name.find("_of_");
    if (of == std::string_view::npos) return is_among(columns_of_runs, name);
    const std::string_view figure = name.substr(0, of);
    if (is_among("least mean most", figure)) return is_listed(scope_.fields, name.substr(of + 4));
    return scope_.names.contains(name.substr(of + 4)) &&
           (is_among(columns_of_runs, figure) || is_among("cells founders births deaths", figure));
  }

  void refuse(const std::string& key, std::string_view other) {
    faults_.add(key, fmt::format("needs another name, since this is that of {}", other));
  }

  void declare(const std::string& key, const std::string& name, const Name& meaning) {
    if (!language::is_name(name)) {
      faults_.add(key,
                  "rules could not name it: use letters, digits and _, with no digit first, and no word of "
                  "Python's own");
    } else if (is_listed(language::function_names(), name)) {
      refuse(key, "a function of rules");
    } else if (const auto [entry, is_new] = scope_.names.emplace(name, meaning); !is_new) {
      refuse(key, entry->second.what);
    }
  }

  void add_built_ins() {
    using enum Name::Access;
    const auto constant = [&](const char* name, double number) {
      scope_.names[name] = {Name::Kind::constant, "a constant of rules", 0, number};
    };
    constant("pi", std::numbers::pi);
    constant("dt", settings_.timestep);
    constant("width", settings_.width);
    constant("height", settings_.height);
    scope_.names["tick"] = {Name::Kind::global, "the clock", globals::tick};
    scope_.names["time"] = {Name::Kind::global, "the clock", globals::time};

    std::uint32_t index = 0;
    const auto variables = [&](std::string_view names, std::string_view what, Name::Access access) {
      for (const std::string& name : split(names, ' '))
        scope_.names[name] = {Name::Kind::variable, what, index++, 0, access};
    };
    constexpr std::string_view kept = "a value that the engine keeps for each organism";
    if (!settings_.life) {
      index = variables::x;
      variables("x y", "a cell's place", shared);
      return;
    }
    variables("id", kept, shared);
    variables("x y", kept, placed);
    variables("heading", kept, assigned);
    variables("species vx vy age generation", kept, shared);
    variables("energy speed sight turn_rate wander catch_chance", kept, assigned);
    variables("won", "the outcome of an action", own);
    for (const std::string_view name : sense_names) variables(name, "a sense", own);
  }

  void add_names_of_cells() {
    scope_.names["cells"] = {Name::Kind::cells, "the group of all cells"};
    if (settings_.terrain)
      scope_.names["material"] = {Name::Kind::layer, "a cell's material", language::layers::material};
  }

  void add_fields() {
    for (std::uint32_t layer = language::layers::first_field; const Field& it : settings_.fields) {
      const std::string key = field_table(scope_.fields.emplace_back(it.name));
      if (is_among(offsets_of_members, it.name)) refuse(key, "a value of each member of a group");
      declare(key, it.name, {Name::Kind::layer, "a field", layer++});
    }
  }

  // One that is no name just cannot be named.
  void add_materials() {
    for (std::uint32_t index = 0; const Material& it : settings_.terrain->matter.materials) {
      if (language::is_name(it.name))
        declare(material_table(it.name), it.name, {Name::Kind::material, "a material", index});
      ++index;
    }
  }

  void add_species() {
    language::SpeciesSet eaters = 0;
    language::SpeciesSet fleers = 0;
    for (std::uint32_t index = 0; const Species& it : inhabitants_of(*settings_.life)) {
      const std::string& name = scope_.species.emplace_back(it.name.empty() ? "organisms" : it.name);
      if (language::is_name(name))
        declare(species_table(name), name, {Name::Kind::species, "a species", index});
      if (!it.eats.empty()) eaters |= language::SpeciesSet{1} << index;
      if (!it.flees.empty()) fleers |= language::SpeciesSet{1} << index;
      ++index;
    }
    for (auto& [name, it] : scope_.names) {
      if (it.kind != Name::Kind::variable || it.index < variables::first_sense ||
          it.index >= variables::first_kin_sense)
        continue;
      const bool is_of_food = it.index < variables::first_threat_sense;
      it.owners = is_of_food ? eaters : fleers;
      it.otherwise = is_of_food ? ", since its `eats` is empty" : ", since its `flees` is empty";
    }
  }

  void add_state() {
    std::uint32_t index = variables::first_state;
    for (const StateColumn& column : state_columns(settings_)) {
      const auto key_in = [&](const Species& species) {
        return full_name(state_table(species.name), column.name);
      };
      const std::string key = key_in(settings_.life->species[std::countr_zero(column.owners)]);
      if (is_among(columns_of_organisms, column.name)) refuse(key, "a column of the tables of organisms");
      if (is_among(offsets_of_members, column.name)) refuse(key, "a value of each member of a group");
      declare(key, column.name,
              {Name::Kind::variable, "state", index++, 0, Name::Access::assigned, column.owners});
      for (const Species& species : settings_.life->species) {
        const auto own = std::ranges::find(species.state, column.name, &StateVariable::name);
        if (std::ranges::count(species.state, column.name, &StateVariable::name) > 1)
          faults_.add(key_in(species), "is listed twice");
        if (own != species.state.end() && own->is_boolean != column.is_boolean)
          faults_.add(key_in(species),
                      "is a number in one species and true or false in another, but they share a column");
      }
    }
  }

  const Settings& settings_;
  Faults& faults_;
  language::Scope scope_;
};

}  // namespace

language::Scope scope_of(const Settings& settings, Faults& faults) {
  return ScopeBuilder(settings, faults).build();
}

language::Scope scope_of_cells(language::Scope world) {
  std::erase_if(world.names, [](const auto& it) { return it.second.kind == Name::Kind::variable; });
  for (const auto& [name, layer] : {std::pair("x", language::layers::x), {"y", language::layers::y}})
    world.names[name] = {Name::Kind::variable, "a cell's place", layer, 0, Name::Access::shared};
  return world;
}

}  // namespace loam
