// What a fork's changes do to all that is already there.

#include "sim/state/fork.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/chunk_coord.hpp"
#include "core/float_mode.hpp"
#include "sim/organisms/stores/rules.hpp"
#include "sim/organisms/stores/totals.hpp"
#include "sim/particles/grid/material_table.hpp"
#include "sim/settings/species.hpp"
#include "sim/state/capture.hpp"

namespace loam {
namespace {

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
        traits[row] = founders * (old_founders == 0 ? 1 : std::min(traits[row] / old_founders, trait_range));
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

Origin forked(Origin parent, const Settings& settings, const std::string& parent_hash) {
  const DefaultFloatMode mode;
  WorldState& state = *parent.state;
  state.fork = Fork{state.tick, parent_hash};
  if (settings.life) fit_life(parent.settings, settings, state);
  if (settings.terrain) fit_terrain(parent.settings.terrain->matter, settings, state);
  return {settings, std::move(state)};
}

}  // namespace loam
