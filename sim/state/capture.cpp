#include "sim/state/capture.hpp"

#include "sim/state/tables.hpp"

namespace loam {
namespace {

CellCoord start_of_chunk_row(std::size_t row, const CellGrid& cells) {
  return {static_cast<int>(row % cells.chunk_columns()) * chunk_side,
          static_cast<int>(row / cells.chunk_columns())};
}

// For the numbers that lie end to end. columns_of(population, block) gives them, and how many each organism
// has.
template <class Number>
void restore_numbers(const WorldState& state, StateTable table, std::size_t count, Life& life,
                     auto columns_of) {
  const SavedField* field = state.find(table, "number");
  if (field == nullptr) return;
  if (field->size() != count) {
    throw InputError(fmt::format("the saved world is invalid: its organisms' {} have {} numbers, not {}",
                                 name_of(table), count, field->size()));
  }
  auto next = field->as<Number>().begin();
  life.for_each_row([&](const Population& it, RowRef ref) {
    const auto [columns, size] = columns_of(life.populations[it.index], ref.block);
    for (std::size_t i = 0; i < size; ++i) columns[i][ref.lane] = *next++;
  });
}

}  // namespace

WorldState default_state(const Settings& settings) {
  WorldState state;
  const auto declare = [&]<class... Tables>(Tables... /*tables*/) {
    (Tables::declare(settings, state), ...);
  };
  if (settings.life)
    declare(SavedOrganisms{}, SavedAncestry{}, SavedResources{}, SavedTotals{}, SavedEvents{});
  if (row_limits(StateTable::genomes, settings).most > 0) declare(SavedGenes{});
  if (has_species(settings)) declare(SavedStates{}, SavedSpecies{});
  if (settings.terrain) declare(SavedCells{}, SavedChunkRows{}, SavedAccounts{}, SavedTerrain{});
  if (has_fields(settings)) declare(SavedPages{}, SavedPageValues{});
  return state;
}

WorldState capture(const Layers& layers) {
  WorldState state = default_state(layers.settings);
  state.tick = layers.clock.tick;
  const auto write = [&]<class Table>(Table /*table*/, std::size_t rows, auto for_each_record) {
    Table::write(state, rows, for_each_record);
  };
  if (layers.life) {
    for_each_table_of(*layers.life, layers.settings, write);
    const auto events = layers.life->log.retained();
    write(SavedEvents{}, events[0].size() + events[1].size(), [&](auto add) {
      for (const auto part : events) std::ranges::for_each(part, add);
    });
  }
  if (has_fields(layers.settings)) for_each_table_of(*layers.fields, write);
  if (layers.terrain) {
    const ParticleGrid& grid = layers.terrain->grid;
    for_each_table_of(grid, write);
    state.find(StateTable::cells, "material")->values = layers.terrain->listed_cells();
    write(SavedAccounts{}, grid.materials.size(), [&](auto add) {
      for (std::uint8_t index = 0; index < grid.materials.wall(); ++index)
        add(grid.ledger[grid.materials.number_of(index)]);
    });
  }
  return state;
}

void restore(const WorldState& state, Life& life) {
  std::array<std::size_t, 256> of_species{};
  SavedOrganisms::read(state, [&](std::size_t /*row*/, const OrganismRow& it) { ++of_species[it.species]; });
  for (Population& it : life.populations) it.organisms.reserve(of_species[it.index], life.executor);
  std::vector<Ancestry> ancestry;
  SavedAncestry::read(state, [&](std::size_t /*row*/, const Ancestry& it) { ancestry.push_back(it); });
  EntityId lowest_id = 0;
  SavedOrganisms::read(state, [&](std::size_t row, const OrganismRow& it) {
    if (it.id < lowest_id || it.id == no_entity)
      throw InputError(fmt::format("organism {} is out of order: ids must ascend", it.id));
    if (it.species >= life.populations.size())
      throw InputError(fmt::format("the saved world is invalid: organisms.species cannot be {}", it.species));
    lowest_id = it.id + 1;
    Population& population = life.populations[it.species];
    population.organisms.set_ancestry(population.admit(it), ancestry[row]);
  });
  restore_numbers<std::int16_t>(state, StateTable::genomes, gene_count(life), life,
                                [](Population& it, std::size_t block) {
                                  return std::pair(it.organisms.genomes(block), it.genome.size());
                                });
  restore_numbers<double>(
      state, StateTable::states, state_count(life), life,
      [](Population& it, std::size_t block) { return std::pair(it.organisms.states(block), it.code.saved); });
  SavedSpecies::read(state,
                     [&](std::size_t row, const SpeciesTotals& it) { life.populations[row].totals = it; });
  life.food.store.reserve(state.rows(StateTable::resources), life.executor);
  SavedResources::read(state,
                       [&](std::size_t /*row*/, const ResourceRow& it) { life.food.store.append(it); });
  life.totals = totals_of(state);
  SavedEvents::read(state, [&](std::size_t /*row*/, const Event& it) { life.log.retain(it); });
}

void restore(const WorldState& state, Terrain& terrain) {
  ParticleGrid& grid = terrain.grid;
  terrain.restore_cells(state.find(StateTable::cells, "material")->as<std::uint8_t>());
  SavedChunkRows::read(state, [&](std::size_t row, const ChunkRowRecord& it) {
    const CellCoord start = start_of_chunk_row(row, grid.cells);
    if (it.resting == 0 && it.falling == 0) return;  // Which leaves the plane's page untouched.
    grid.motions[start.chunk()].low[start.row()] = it.resting;
    grid.motions[start.chunk()].high[start.row()] = it.falling;
  });
  SavedAccounts::read(state, [&](std::size_t row, const Account& it) {
    grid.ledger[grid.materials.number_of(static_cast<std::uint8_t>(row))] = it;
  });
  SavedTerrain::read(state, [&](std::size_t /*row*/, const TerrainRecord& it) {
    grid.activity.set_settled_tick(it.settled_tick);
  });
}

void restore(const WorldState& state, FieldStore& fields) {
  std::size_t lowest = 0;
  SavedPages::read(state, [&](std::size_t row, const PageRecord& it) {
    const std::size_t number = it.chunk * fields.field_count + it.field;
    if (it.field >= fields.field_count || it.chunk >= fields.shape.chunk_count() || number < lowest)
      throw InputError(
          fmt::format("the saved world is invalid: page {} is out of order, or outside the world", row));
    lowest = number + 1;
    const auto values = std::span(state.find(StateTable::page_values, "number")->as<float>());
    std::ranges::copy(values.subspan(row * Page::size, Page::size),
                      fields.values_to_change(it.field, fields.shape.chunk_at(it.chunk)));
  });
}

LifeTotals totals_of(const WorldState& state) {
  LifeTotals totals;
  SavedTotals::read(state, [&](std::size_t /*row*/, const LifeTotals& it) { totals = it; });
  return totals;
}

void replace_totals(const LifeTotals& totals, WorldState& state) {
  SavedTotals::write(state, 1, [&](auto add) { add(totals); });
}

std::vector<Event> events_of(const WorldState& state) {
  std::vector<Event> events;
  SavedEvents::read(state, [&](std::size_t /*row*/, const Event& it) { events.push_back(it); });
  return events;
}

}  // namespace loam
