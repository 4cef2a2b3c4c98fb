#include "sim/state/upgrade.hpp"

#include <fmt/format.h>

#include <cmath>
#include <utility>

#include "core/text.hpp"
#include "sim/settings/check.hpp"
#include "sim/state/capture.hpp"

namespace loam::checkpoint {
namespace {

// Formats 1 and 2 stored these counters without terrain too: the first in the totals, the second by species.
void drop_counters_of_an_absent_habitat(StoredWorld& stored) {
  if (stored.settings.terrain) return;
  stored.section_versions.erase("habitat");
  for (const char* name : {"deaths_by_hazard", "deaths_by_burial", "resources_lost", "cells_dug"}) {
    std::erase_if(stored.state.fields,
                  [&](const SavedField& it) { return it.name == name && it.is_all_zero(); });
  }
}

// Rules 1 passed word of far drops along each row. Pressure needs none.
void drop_outlooks(StoredWorld& stored) {
  if (stored.section_versions.erase("outlooks") == 0) return;
  std::erase_if(stored.state.fields, [](const SavedField& it) { return it.table == StateTable::chunk_rows; });
}

// A section that changes or goes gets a step here, which edits the stored fields and versions. Oldest first.
constexpr std::array steps{drop_counters_of_an_absent_habitat, drop_outlooks};

void check_versions(const StoredWorld& stored) {
  for (const auto& [name, version] : stored.section_versions) {
    const auto* section = std::ranges::find(sections, name, &Section::name);
    if (section == sections.end() || !section->is_on(stored.settings) || version != section->version)
      throw FieldError(
          fmt::format("version {} of the section {} does not fit its scenario", version, in_quotes(name)));
  }
}

// A section that is younger than the file starts with its defaults.
void take_values(SavedField& field, std::size_t rows, StoredWorld& stored) {
  std::vector<SavedField>& left = stored.state.fields;
  SavedField* found = stored.state.find(field.table, field.name);
  if (found == nullptr) {
    if (stored.section_versions.contains(field.section->name))
      throw FieldError("it lacks the field " + field.full_name());
    field.repeat(rows);
    return;
  }
  if (found->values.index() != field.values.index())
    throw FieldError(fmt::format("the field {} has the wrong type", field.full_name()));
  field.values = std::move(found->values);
  left.erase(left.begin() + (found - left.data()));
}

// An age tells the tick of birth, and a founder is its own. Who the others came from is lost.
void infer_ancestry(WorldState& state, double timestep) {
  const auto column = [&](std::string_view name) -> SavedField& {
    return *state.find(StateTable::organisms, name);
  };
  const auto& ids = column("id").as<EntityId>();
  const auto& ages = column("age").as<double>();
  const auto& generations = column("generation").as<std::uint64_t>();
  auto& founders = column("founder").as<EntityId>();
  auto& births = column("born").as<std::uint64_t>();
  for (std::size_t row = 0; row < ids.size(); ++row) {
    const double ticks = std::round(ages[row] / timestep);
    if (ticks >= 0 && ticks < static_cast<double>(state.tick))
      births[row] = state.tick - static_cast<std::uint64_t>(ticks);
    if (generations[row] == 0) founders[row] = ids[row];
  }
}

}  // namespace

Origin upgraded(StoredWorld stored) {
  for (const auto step : steps) step(stored);
  check_versions(stored);
  WorldState& state = stored.state;
  std::vector<SavedField> fields = default_state(stored.settings).fields;
  std::map<StateTable, std::size_t> rows;
  for (const SavedField& field : fields)
    rows[field.table] =
        std::max<std::size_t>(state.rows(field.table), row_limits(field.table, stored.settings).least);
  for (SavedField& field : fields) take_values(field, rows[field.table], stored);
  if (!state.fields.empty()) throw FieldError("it has a stray field " + state.fields[0].full_name());
  state.fields = std::move(fields);
  if (const std::string misfit = misfit_of(state, stored.settings); !misfit.empty()) throw FieldError(misfit);
  if (stored.settings.life && !stored.section_versions.contains("ancestry"))
    infer_ancestry(state, stored.settings.timestep);
  return {std::move(stored.settings), std::move(state)};
}

Settings with_model_of_early_releases(Settings settings) {
  if (keys_beyond_evo(settings).empty()) settings.model = Model::evo;
  return settings;
}

std::string notice_of_new_rules(unsigned earlier_rules) {
  return fmt::format(
      "under rules {}, and goes on under rules {}; its future differs from what the earlier release would "
      "give",
      earlier_rules, terrain_rules);
}

}  // namespace loam::checkpoint
