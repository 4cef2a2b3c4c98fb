#include "sim/state/fork.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/chunk_coord.hpp"
#include "core/float_mode.hpp"
#include "core/text.hpp"
#include "loam/scenario.hpp"
#include "sim/organisms/stores/rules.hpp"
#include "sim/organisms/stores/totals.hpp"
#include "sim/particles/generation/fill_schedule.hpp"
#include "sim/particles/grid/material_table.hpp"
#include "sim/settings/check.hpp"
#include "sim/settings/key_table.hpp"
#include "sim/settings/reader.hpp"
#include "sim/settings/rulebook.hpp"
#include "sim/settings/species.hpp"
#include "sim/settings/warnings.hpp"
#include "sim/state/capture.hpp"
#include "sim/state/upgrade.hpp"

namespace loam {
namespace {

// Which changes a fork takes.

// They would hold up the caps, and ForkCheck brings them back.
Settings without_initial_counts(Settings settings) {
  if (!settings.life) return settings;
  settings.life->resources.initial_count = 0;
  settings.life->organisms.initial_count = 0;
  for (Species& it : settings.life->species) it.organisms.initial_count = 0;
  return settings;
}

class ForkCheck {
 public:
  ForkCheck(const Origin& parent, const std::vector<std::string>& changes, Settings& changed)
      : state_(*parent.state), old_(parent.settings), new_(changed), written_(keys_in(changes)) {}

  void run() {
    check_frame();
    faults_.raise();
    if (new_.life) {
      check_organisms();
      check_food();
    }
    check_cells();
    if (new_.terrain) {
      check_creation();
      check_fills();
    }
    faults_.raise();
  }

 private:
  void require(bool holds, const std::string& key, const std::string& otherwise) {
    if (!holds) faults_.add(key, otherwise);
  }
  void require_same(const auto& before, const auto& after, const std::string& key) {
    require(before == after, key, "it counts only when a world is created, so a fork cannot change it");
  }

  // All that the state is laid out by.
  void check_frame() {
    require(old_.width == new_.width, "world.width", "a fork keeps the world's size");
    require(old_.height == new_.height, "world.height", "a fork keeps the world's size");
    require(old_.timestep == new_.timestep, "timestep", "a fork keeps it, since the clock counts in it");
    require(has_organisms(old_) == has_organisms(new_), "organisms",
            "a fork cannot add them to a world that has none");
    require(has_terrain(old_) == has_terrain(new_), "terrain",
            "a fork cannot add it to a world that has none");
    require(std::ranges::equal(old_.fields, new_.fields, {}, &Field::name, &Field::name), "fields",
            "a fork cannot add one; the first scenario may list it, which costs nothing while it is 0");
    require(
        has_rules_in_terrain(old_) == has_rules_in_terrain(new_) || has_rules(old_) != has_rules(new_),
        "cells",
        R"(in terrain, a fork may change rules, but neither add the first nor remove the last; rules = "pass" does nothing)");
    if (old_.life) {
      require(old_.life->species.size() == new_.life->species.size(), "species",
              "a fork cannot add one; the first scenario may list it with initial_count = 0");
      require(
          has_rules(old_) == has_rules(new_), "species",
          R"(a fork may change rules, but neither add the first nor remove the last; rules = "pass" does nothing)");
    }
  }

  void check_counts(const std::string& table, std::uint64_t old_initial, std::uint64_t& initial,
                    std::uint64_t cap, std::uint64_t present) {
    const std::string key = full_name(table, "initial_count");
    if (written_.contains(key) && old_initial <= cap) require_same(old_initial, initial, key);
    initial = std::min(old_initial, cap);
    require(present <= cap, full_name(table, "max_count"),
            fmt::format("{} is below the {} that there are", cap, present));
  }

  void check_organisms() {
    if (has_species(new_)) {
      check_counts("organisms", old_.life->organisms.initial_count, new_.life->organisms.initial_count,
                   std::numeric_limits<std::uint64_t>::max(), 0);
    }
    const std::vector<Species> before = inhabitants_of(*old_.life);
    const std::vector<Species> after = inhabitants_of(*new_.life);
    const Rulebook old_rules(old_);
    const Rulebook new_rules(new_);
    const SavedField* species = state_.find(StateTable::organisms, "species");
    std::array<std::uint64_t, 256> living{};
    std::array<double, 256> most_energy{};
    for (std::size_t row = 0;
         const double energy : state_.find(StateTable::organisms, "energy")->as<double>()) {
      const std::uint8_t index = species ? species->as<std::uint8_t>()[row++] : 0;
      ++living[index];
      most_energy[index] = std::max(most_energy[index], energy);
    }
    for (std::size_t i = 0; i < after.size(); ++i) {
      const std::string table = after[i].name.empty() ? "organisms" : species_table(after[i].name);
      OrganismSettings& it = has_species(new_) ? new_.life->species[i].organisms : new_.life->organisms;
      check_counts(table, before[i].organisms.initial_count, it.initial_count, *it.max_count, living[i]);
      require(it.max_energy >= std::min(most_energy[i], before[i].organisms.max_energy),
              full_name(table, "max_energy"),
              fmt::format("{} is below the {:g} that an organism holds", it.max_energy, most_energy[i]));
      require_same(before[i].region, after[i].region, full_name(table, "region"));
      require_same(before[i].exclusive, after[i].exclusive, full_name(table, "exclusive"));
      require(std::ranges::equal(before[i].state, after[i].state, {}, &StateVariable::name,
                                 &StateVariable::name) &&
                  old_rules.species[i].saved == new_rules.species[i].saved,
              full_name(table, "state"), "a fork keeps its names, and whether rules assign catch_chance");
      require(GenomeLayout(before[i], has_terrain(old_)) == GenomeLayout(after[i], has_terrain(old_)), table,
              "the genes of the living would not fit: a fork keeps the number of genes, and a brain with its "
              "size and senses");
    }
  }

  void check_food() {
    ResourceSettings& it = new_.life->resources;
    check_counts("resources", old_.life->resources.initial_count, it.initial_count, it.max_count,
                 state_.rows(StateTable::resources));
  }

  void check_cells() {
    for (std::size_t i = 0; i < new_.fields.size(); ++i)
      require_same(old_.fields[i].start, new_.fields[i].start,
                   full_name(field_table(new_.fields[i].name), "start"));
    require_same(old_.cells.start, new_.cells.start, "cells.start");
    require_same(old_.cells.tile_width, new_.cells.tile_width, "cells.tile_width");
    require_same(old_.cells.tile_height, new_.cells.tile_height, "cells.tile_height");
  }

  void check_creation() {
    const Keys before = keys_of(*old_.terrain);
    for (auto old_key = before.begin(); const Key& key : keys_of(*new_.terrain))
      require_same(old_key++->text(), key.text(), std::string(key.name));
    const std::vector<Material>& materials = new_.terrain->matter.materials;
    const std::vector<Material>& old_materials = old_.terrain->matter.materials;
    require(std::ranges::mismatch(old_materials, materials, {}, &Material::name, &Material::name).in1 ==
                old_materials.end(),
            "materials", "a fork keeps them in their order, and may add more");
  }

  void check_fills() {
    const std::vector<Fill>& before = old_.terrain->fills;
    const std::uint64_t next_tick = state_.tick + 1;
    const auto is_over = [&](const Fill& fill) { return next_due(fill, next_tick) == never; };
    for (std::size_t i = 0; i < new_.terrain->fills.size(); ++i) {
      Fill& fill = new_.terrain->fills[i];
      const bool is_new = i >= before.size();
      if (is_new && fill.at == 0) fill.at = next_tick;
      require(
          !is_over(fill) || (!is_new && (fill == before[i] || !is_over(before[i]))), fill_table(i),
          fmt::format("it would never apply, since the clock already reads {}; give it a later at or until",
                      state_.tick));
    }
  }

  const WorldState& state_;
  Settings old_;  // A copy, since keys point into what they can change.
  Settings& new_;
  KeyNames written_;
  Faults faults_;
};

// What they do to all that is already there.

std::vector<Rules> rules_of_each_species(const Settings& settings) {
  std::vector<Rules> all;
  for (const Species& it : inhabitants_of(*settings.life)) all.emplace_back(settings, it);
  return all;
}

// Each keeps its ratio to the founders'.
void scale_traits(const std::vector<Rules>& before, const std::vector<Rules>& after, WorldState& state) {
  const SavedField* species = state.find(StateTable::organisms, "species");
  for (std::size_t index = 0; index < after.size(); ++index) {
    const auto scale = [&](const char* name, double old_founders, double founders) {
      if (founders == old_founders) return;
      std::vector<double>& traits = state.find(StateTable::organisms, name)->as<double>();
      for (std::size_t row = 0; row < traits.size(); ++row) {
        if (species != nullptr && species->as<std::uint8_t>()[row] != index) continue;
        traits[row] = std::min(founders * (old_founders == 0 ? 1 : traits[row] / old_founders),
                               after[index].most_of(founders));
      }
    };
    for_each_trait(scale, before[index].founder, after[index].founder);
  }
}

EnergyLedger opening_ledger(const EnergyQuanta& quanta, const WorldState& state) {
  EnergyLedger ledger;
  for (const double energy : state.find(StateTable::organisms, "energy")->as<double>())
    ledger.founded += quanta.in(energy);
  return ledger;
}

void fit_life(const Settings& old_settings, const Settings& settings, WorldState& state) {
  const std::vector<Rules> before = rules_of_each_species(old_settings);
  const std::vector<Rules> after = rules_of_each_species(settings);
  scale_traits(before, after, state);

  LifeTotals totals = totals_of(state);
  if (settings.seed != old_settings.seed) {
    // The tick keeps them apart from those of a new world with that seed, and of a later fork.
    totals.world_stream = RandomStream::named(settings.seed, fmt::format("world at {}", state.tick));
    totals.environment_stream =
        RandomStream::named(settings.seed, fmt::format("environment at {}", state.tick));
  }
  if (after[0].quanta.per_unit() != before[0].quanta.per_unit())
    totals.ledger = opening_ledger(after[0].quanta, state);
  const ResourceSettings& food = settings.life->resources;
  const ResourceSettings& old_food = old_settings.life->resources;
  // What the cap held back would feed a world through its drought.
  if (food.spawn_rate != old_food.spawn_rate || food.patches != old_food.patches ||
      food.max_count != old_food.max_count)
    totals.spawn_carry -= std::floor(totals.spawn_carry);
  if (food.energy_value != old_food.energy_value)
    std::ranges::fill(state.find(StateTable::resources, "remaining")->as<double>(), food.energy_value);
  replace_totals(totals, state);
}

// What can no longer move loses its motion state, and what now can is as if it had just been painted.
void fit_motions(const MaterialTable& before, const MaterialTable& after, std::size_t width,
                 WorldState& state) {
  const auto moves = [](const MaterialTable& in, std::uint8_t listed) {
    return in.is(in.number_of(listed), kinds::mobile);
  };
  const auto& cells = state.find(StateTable::cells, "material")->as<std::uint8_t>();
  const std::size_t chunks = chunks_to_cover(static_cast<int>(width));
  for (const char* plane : {"resting", "falling"}) {
    auto& rows = state.find(StateTable::chunk_rows, plane)->as<std::uint64_t>();
    for (std::size_t i = 0; i < cells.size(); ++i) {
      if (moves(before, cells[i]) == moves(after, cells[i])) continue;
      std::uint64_t& row = rows[i / width * chunks + i % width / chunk_side];
      const std::uint64_t own = std::uint64_t{1} << i % width % chunk_side;
      row = moves(after, cells[i]) ? row | own : row & ~own;
    }
  }
}

void fit_terrain(const Matter& before, const Settings& settings, WorldState& state) {
  const Matter& matter = settings.terrain->matter;
  if (matter.materials == before.materials) return;
  for (SavedField& field : state.fields) {
    if (field.table == StateTable::materials) field.as<std::int64_t>().resize(matter.materials.size());
  }
  fit_motions(MaterialTable(before), MaterialTable(matter), static_cast<std::size_t>(settings.width), state);
}

}  // namespace

WrittenSettings settings_of_fork(const Origin& parent, const std::vector<std::string>& changes) {
  // Whoever saved a world before there was a choice of model did not ask to be held to Evo's.
  const bool chooses_model = parent.state->rules < 3 && !keys_in(changes).contains("model");
  WrittenSettings base{without_initial_counts(parent.settings), inherited_by_value(parent.settings)};
  if (changes.empty()) return {parent.settings, base.inherited};
  if (chooses_model) base.settings.model = Model::fair;
  auto [changed, inherited] = parse_scenario(scenario_text(base), changes, "", nullptr);
  changed = checked(std::move(changed));
  changed.sources = parent.settings.sources;
  if (chooses_model && is_evo(parent.settings)) changed = checkpoint::with_model_of_early_releases(changed);
  ForkCheck(parent, changes, changed).run();
  return {checked(std::move(changed)), std::move(inherited)};
}

std::vector<std::string> warnings_of_forks(const Origin& parent, std::span<const Settings> variants) {
  Warnings warnings;
  for (const Settings& settings : variants) {
    warnings.add(settings);
    if (!settings.terrain) continue;
    const std::vector<Fill>& fills = settings.terrain->fills;
    for (std::size_t i = parent.settings.terrain->fills.size(); i < fills.size(); ++i) {
      if (const std::uint64_t due = next_due(fills[i], parent.tick() + 1); due > settings.ticks)
        warnings.add_line(fmt::format("{} first applies at tick {}, and this run ends at {}", fill_table(i),
                                      due, settings.ticks));
    }
  }
  std::vector<std::string> lines = warnings.lines();
  for (const std::string& known : warnings_of(parent.settings)) std::erase(lines, known);
  return lines;
}

Origin forked(Origin parent, const Settings& settings, const std::string& parent_hash) {
  const DefaultFloatMode mode;
  WorldState& state = *parent.state;
  state.fork = Fork{state.tick, parent_hash};
  if (settings.life) fit_life(parent.settings, settings, state);
  if (settings.terrain) fit_terrain(parent.settings.terrain->matter, settings, state);
  return {settings, std::move(state)};
}

}  // namespace loam
