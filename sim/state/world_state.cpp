#include "sim/state/world_state.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "core/chunk_coord.hpp"
#include "core/text.hpp"
#include "sim/fields/grid_shape.hpp"
#include "sim/settings/limits.hpp"
#include "sim/settings/species.hpp"

namespace loam {
namespace {

bool holds_known_materials(const SavedField& field, std::size_t materials) {
  const bool may_be_none = field.table != StateTable::cells;
  return std::ranges::all_of(field.as<std::uint8_t>(), [&](std::uint8_t index) {
    return index < materials || (may_be_none && index == no_material);
  });
}

// The ledger of matter goes on adding to these.
bool is_far_from_overflow(const SavedField& field) {
  const auto* sums = std::get_if<std::vector<std::int64_t>>(&field.values);
  return field.table != StateTable::materials || sums == nullptr ||
         std::ranges::all_of(*sums, [](std::int64_t sum) { return sum > -(1LL << 62) && sum < 1LL << 62; });
}

std::uint64_t most_organisms(const LifeSettings& life) {
  std::uint64_t most = life.species.empty() ? *life.organisms.max_count : 0;
  for (const Species& it : life.species) most += *it.organisms.max_count;
  return most;
}

std::uint64_t most_genes(const Settings& settings) {
  std::uint64_t most = 0;
  for (const Species& it : settings.life->species)
    most += *it.organisms.max_count * GenomeLayout(it, has_terrain(settings)).size();
  return most;
}

// Each may have its own catch_chance too.
std::uint64_t most_states(const LifeSettings& life) {
  std::uint64_t most = 0;
  for (const Species& it : life.species) most += *it.organisms.max_count * (it.state.size() + 1);
  return most;
}

std::uint64_t most_pages(const Settings& settings) {
  return has_fields(settings) ? settings.fields.size() * GridShape(settings).chunk_count() : 0;
}

bool fits(const SavedField& field, std::size_t rows, const Settings& settings) {
  const auto [least, most] = row_limits(field.table, settings);
  return field.size() == rows && rows >= least && rows <= most && is_far_from_overflow(field) &&
         (!field.names_materials || holds_known_materials(field, settings.terrain->matter.materials.size()));
}

}  // namespace

std::string_view name_of(StateTable table) {
  switch (table) {
    case StateTable::organisms: return "organisms";
    case StateTable::resources: return "resources";
    case StateTable::totals: return "totals";
    case StateTable::events: return "events";
    case StateTable::cells: return "cells";
    case StateTable::chunk_rows: return "chunk_rows";
    case StateTable::materials: return "materials";
    case StateTable::terrain: return "terrain";
    case StateTable::species: return "species";
    case StateTable::genomes: return "genomes";
    case StateTable::states: return "states";
    case StateTable::pages: return "pages";
    case StateTable::page_values: return "page_values";
  }
  return "";
}

StateTable table_named(std::string_view name) {
  for (std::uint8_t number = 0; !name_of(StateTable{number}).empty(); ++number) {
    if (name_of(StateTable{number}) == name) return StateTable{number};
  }
  throw FieldError("there is no table " + in_quotes(excerpt(name)));
}

bool is_of_terrain(StateTable table) {
  switch (table) {
    case StateTable::organisms:
    case StateTable::resources:
    case StateTable::totals:
    case StateTable::species:
    case StateTable::genomes:
    case StateTable::states:
    case StateTable::pages:
    case StateTable::page_values:
    case StateTable::events: return false;
    case StateTable::cells:
    case StateTable::chunk_rows:
    case StateTable::materials:
    case StateTable::terrain: break;
  }
  return true;
}

RowLimits row_limits(StateTable table, const Settings& settings) {
  if (table == StateTable::pages) return {0, most_pages(settings)};
  if (table == StateTable::page_values) return {0, most_pages(settings) * chunk_side * chunk_side};
  if (is_of_terrain(table) ? !settings.terrain : !settings.life) return {0, 0};
  const auto exactly = [](auto rows) {
    return RowLimits{static_cast<std::uint64_t>(rows), static_cast<std::uint64_t>(rows)};
  };
  switch (table) {
    case StateTable::organisms: return {0, most_organisms(*settings.life)};
    case StateTable::genomes: return {0, most_genes(settings)};
    case StateTable::states: return {0, most_states(*settings.life)};
    case StateTable::species: return exactly(settings.life->species.size());
    case StateTable::resources: return {0, settings.life->resources.max_count};
    case StateTable::events: return {0, settings.life->events.capacity};
    case StateTable::cells: return exactly(settings.width * settings.height);
    case StateTable::chunk_rows:
      return exactly(chunks_to_cover(static_cast<int>(settings.width)) * settings.height);
    case StateTable::materials: return exactly(settings.terrain->matter.materials.size());
    case StateTable::pages:
    case StateTable::page_values:
    case StateTable::totals:
    case StateTable::terrain: break;
  }
  return exactly(1);
}

std::string SavedField::full_name() const { return fmt::format("{}.{}", name_of(table), excerpt(name)); }

const SavedField* WorldState::find(StateTable table, std::string_view name) const {
  const auto found = std::ranges::find_if(
      fields, [&](const SavedField& it) { return it.table == table && it.name == name; });
  return found == fields.end() ? nullptr : &*found;
}

SavedField* WorldState::find(StateTable table, std::string_view name) {
  return const_cast<SavedField*>(std::as_const(*this).find(table, name));
}

std::size_t WorldState::rows(StateTable table) const {
  const auto first = std::ranges::find(fields, table, &SavedField::table);
  return first == fields.end() ? 0 : first->size();
}

std::size_t WorldState::bytes() const {
  std::size_t sum = 0;
  for (const SavedField& field : fields)
    sum += std::visit([](const auto& values) { return std::span(values).size_bytes(); }, field.values);
  return sum;
}

bool WorldState::knows_founders() const {
  return std::ranges::count(find(StateTable::organisms, "founder")->as<std::uint64_t>(), no_number) == 0;
}

std::string misfit_of(const WorldState& state, const Settings& settings) {
  if (static_cast<double>(state.tick) > limits::ticks) return "its clock is past the limit";
  for (const SavedField& field : state.fields) {
    if (!fits(field, state.rows(field.table), settings))
      return fmt::format("the field {} does not fit its scenario", field.full_name());
  }
  if (state.rows(StateTable::page_values) != state.rows(StateTable::pages) * chunk_side * chunk_side)
    return "its pages and their values differ in number";
  return "";
}

}  // namespace loam
