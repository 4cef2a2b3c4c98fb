#include "sim/state/capture.hpp"

#include <fmt/format.h>

#include <type_traits>

#include "loam/error.hpp"
#include "sim/organisms/life.hpp"
#include "sim/particles/terrain.hpp"
#include "sim/state/saved_genomes.hpp"

namespace loam {
namespace {

// An index into the settings' materials, or no_material.
enum class ListedMaterial : std::uint8_t {};

// How a field's value is stored, and the way back.

template <class Value>
auto stored(const Value& value) {
  if constexpr (std::is_enum_v<Value>) {
    static_assert(sizeof value == 1);
    return static_cast<std::uint8_t>(value);
  } else if constexpr (std::is_same_v<Value, std::optional<std::uint64_t>>) {
    return value.value_or(no_number);
  } else {
    return value;
  }
}

template <class Value>
using Stored = decltype(stored(Value{}));

template <class Value>
Value value_at(const SavedField& field, std::size_t row) {
  const Stored<Value> value = field.as<Stored<Value>>()[row];
  if constexpr (std::is_same_v<Value, std::optional<std::uint64_t>>) {
    if (value == no_number) return std::nullopt;
  } else if constexpr (std::is_enum_v<Value> && !std::is_same_v<Value, ListedMaterial>) {
    if (!is_known(static_cast<Value>(value))) {
      throw InputError(fmt::format("the saved world is invalid: {} cannot be {}", field.full_name(), value));
    }
  }
  return static_cast<Value>(value);
}

// A table of a state, seen as records. Fields that the state lacks keep their defaults.
template <StateTable Table, class Record, class Fields = Record>
struct TableOf {
  static void declare(WorldState& state, FunctionRef<bool(const Section&)> is_wanted) {
    const Record record{};
    Fields::for_each_field(
        [&]<class Value>(FieldId id, const Value& value) {
          if (!is_wanted(*id.section)) return;
          state.fields.push_back({id.section, Table, std::string(id.name), std::vector{stored(value)},
                                  std::is_same_v<Value, ListedMaterial>});
        },
        record);
  }

  // Replaces the defaults. `for_each_record` calls its argument with each record, if any field is wanted.
  static void write(WorldState& state, std::size_t rows, auto for_each_record) {
    const auto fields = fields_in(state);
    if (std::ranges::count(fields, nullptr) == std::ssize(fields)) return;
    for (SavedField* field : fields) {
      if (field)
        std::visit(
            [&](auto& values) {
              values.clear();
              values.reserve(rows);
            },
            field->values);
    }
    for_each_record([&](const Record& record) {
      auto next = fields.begin();
      Fields::for_each_field(
          [&]<class Value>(FieldId /*id*/, const Value& value) {
            if (SavedField* field = *next++) field->as<Stored<Value>>().push_back(stored(value));
          },
          record);
    });
  }

  // Calls visit(row, record).
  static void read(const WorldState& state, auto visit) {
    const auto fields = fields_in(state);
    for (std::size_t row = 0, rows = state.rows(Table); row < rows; ++row) {
      Record record{};
      auto next = fields.begin();
      Fields::for_each_field(
          [&]<class Value>(FieldId /*id*/, Value& value) {
            if (const SavedField* field = *next++) value = value_at<Value>(*field, row);
          },
          record);
      visit(row, record);
    }
  }

 private:
  static auto fields_in(auto& state) {
    std::vector<decltype(state.find(Table, ""))> fields;
    const Record record{};
    Fields::for_each_field(
        [&](FieldId id, const auto& /*value*/) { fields.push_back(state.find(Table, id.name)); }, record);
    return fields;
  }
};

struct TotalsFields {
  static void for_each_field(auto&& visit, auto& totals) {
    LifeTotals::for_each_field(visit, totals);
    MetricsFields::for_each_field(visit, totals.metrics);
    EnergyLedger::for_each_field(
        [&](FieldId id, auto& sum) { visit(FieldId{id.section, fmt::format("ledger.{}", id.name)}, sum); },
        totals.ledger);
  }
};

// The particle layer keeps these in its own way, so capture_terrain() and restore() copy them by name.
#define LOAM_TERRAIN_FIELDS(FIELD) FIELD(terrain, std::uint64_t, settled_tick)

struct TerrainRecord {
  LOAM_FIELDS(LOAM_TERRAIN_FIELDS)
};

#define LOAM_CELL_FIELDS(FIELD) FIELD(terrain, ListedMaterial, material)

struct CellRecord {
  LOAM_FIELDS(LOAM_CELL_FIELDS)
};

// A bit for each cell, from the left. With both, it is fresh.
#define LOAM_CHUNK_ROW_FIELDS(FIELD) FIELD(paces, std::uint64_t, resting) FIELD(paces, std::uint64_t, falling)

struct ChunkRowRecord {
  LOAM_FIELDS(LOAM_CHUNK_ROW_FIELDS)
};

using SavedOrganisms = TableOf<StateTable::organisms, OrganismRow>;
using SavedAncestry = TableOf<StateTable::organisms, Ancestry, AncestryFields>;
using SavedResources = TableOf<StateTable::resources, ResourceRow>;
using SavedTotals = TableOf<StateTable::totals, LifeTotals, TotalsFields>;
using SavedSpecies = TableOf<StateTable::species, SpeciesTotals>;
using SavedEvents = TableOf<StateTable::events, Event, EventFields>;
using SavedCells = TableOf<StateTable::cells, CellRecord>;  // Too many to go record by record.
using SavedChunkRows = TableOf<StateTable::chunk_rows, ChunkRowRecord>;
using SavedAccounts = TableOf<StateTable::materials, Account>;
using SavedTerrain = TableOf<StateTable::terrain, TerrainRecord>;

void capture_life(const Life& life, WorldState& state) {
  SavedOrganisms::write(state, life.population(), [&](auto add) { life.for_each_organism(add); });
  SavedAncestry::write(state, life.population(),
                       [&](auto add) { std::ranges::for_each(life.ancestry(), add); });
  saved_genomes::write(life, state);
  SavedSpecies::write(state, life.populations.size(), [&](auto add) {
    for (const Population& it : life.populations) add(it.totals);
  });
  SavedResources::write(state, life.food.store.size(), [&](auto add) { life.food.store.for_each(add); });
  SavedTotals::write(state, 1, [&](auto add) { add(life.totals); });
  const auto events = life.log.retained();
  SavedEvents::write(state, events[0].size() + events[1].size(), [&](auto add) {
    for (const auto part : events) std::ranges::for_each(part, add);
  });
}

CellCoord start_of_chunk_row(std::size_t row, const CellGrid& cells) {
  return {static_cast<int>(row % cells.chunk_columns()) * chunk_side,
          static_cast<int>(row / cells.chunk_columns())};
}

void capture_chunk_rows(const ParticleGrid& grid, int bottom, int end, WorldState& state) {
  const int columns = grid.cells.chunk_columns();
  SavedChunkRows::write(state, static_cast<std::size_t>(columns) * (end - bottom), [&](auto add) {
    for (int y = bottom; y < end; ++y) {
      for (int x = 0; x < columns; ++x) {
        const MotionBits& motions = grid.motions[{x, y >> chunk_shift}];
        add({motions.low[y & top_row], motions.high[y & top_row]});
      }
    }
  });
}

void capture_terrain(const Terrain& terrain, WorldState& state) {
  const ParticleGrid& grid = terrain.grid;
  if (SavedField* cells = state.find(StateTable::cells, "material")) cells->values = terrain.listed_cells();
  capture_chunk_rows(grid, 0, grid.cells.height(), state);
  SavedAccounts::write(state, grid.materials.size(), [&](auto add) {
    for (std::uint8_t index = 0; index < grid.materials.wall(); ++index)
      add(grid.ledger[grid.materials.number_of(index)]);
  });
  SavedTerrain::write(state, 1, [&](auto add) { add({grid.activity.settled_tick()}); });
}

void capture_into(const Layers& layers, WorldState& state) {
  state.tick = layers.clock.tick;
  if (layers.life) capture_life(*layers.life, state);
  if (layers.terrain) capture_terrain(*layers.terrain, state);
}

WorldState default_state(const Settings& settings, FunctionRef<bool(const Section&)> is_wanted) {
  WorldState state;
  if (settings.life) {
    SavedOrganisms::declare(state, is_wanted);
    SavedAncestry::declare(state, is_wanted);
    SavedResources::declare(state, is_wanted);
    SavedTotals::declare(state, is_wanted);
    SavedEvents::declare(state, is_wanted);
  }
  if (has_species(settings)) {
    if (is_wanted(*section_named("species"))) saved_genomes::declare(settings, state);
    SavedSpecies::declare(state, is_wanted);
  }
  if (settings.terrain) {
    SavedCells::declare(state, is_wanted);
    SavedChunkRows::declare(state, is_wanted);
    SavedAccounts::declare(state, is_wanted);
    SavedTerrain::declare(state, is_wanted);
  }
  return state;
}

}  // namespace

WorldState default_state(const Settings& settings) {
  return default_state(settings, [&](const Section& it) { return it.is_on(settings); });
}

WorldState capture(const Layers& layers) {
  WorldState state = default_state(layers.settings);
  capture_into(layers, state);
  return state;
}

void for_each_captured(const Layers& layers, FunctionRef<bool(const Section&)> is_wanted,
                       FunctionRef<void(const SavedField&)> visit) {
  WorldState state = default_state(layers.settings, is_wanted);
  std::erase_if(state.fields, [](const SavedField& it) { return it.table == StateTable::chunk_rows; });
  capture_into(layers, state);
  std::ranges::for_each(state.fields, visit);
  if (!layers.terrain) return;
  const ParticleGrid& grid = layers.terrain->grid;
  WorldState band;
  SavedChunkRows::declare(band, is_wanted);
  for (int y = 0; y < grid.cells.height(); y += chunk_side) {
    capture_chunk_rows(grid, y, std::min(y + chunk_side, grid.cells.height()), band);
    std::ranges::for_each(band.fields, visit);
  }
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
  saved_genomes::read(state, life);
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
