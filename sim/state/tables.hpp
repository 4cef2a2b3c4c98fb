#pragma once

// Where each table of state finds its records in a running world. Saving and hashing both go through here.

#include <fmt/format.h>

#include <type_traits>

#include "loam/error.hpp"
#include "sim/fields/field_store.hpp"
#include "sim/organisms/life.hpp"
#include "sim/particles/terrain.hpp"
#include "sim/state/world_state.hpp"

namespace loam {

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
  static void declare(const Settings& settings, WorldState& state) {
    const Record record{};
    Fields::for_each_field(
        [&]<class Value>(FieldId id, const Value& value) {
          if (!id.section->is_on(settings)) return;
          state.fields.push_back({id.section, Table, std::string(id.name), std::vector{stored(value)},
                                  std::is_same_v<Value, ListedMaterial>});
        },
        record);
  }

  // Replaces the defaults. `for_each_record` calls its argument with each record, if the state has any of its
  // fields.
  static void write(WorldState& state, std::size_t rows, auto for_each_record) {
    const auto fields = fields_in(state);
    if (std::ranges::count(fields, nullptr) == std::ssize(fields)) return;
    for (auto* field : fields) {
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

  // Calls visit(stored value) for each field that the hash covers, record by record.
  static void for_each_hashed(const Settings& settings, auto for_each_record, auto visit) {
    std::vector<std::uint8_t> is_hashed;
    const Record blank{};
    Fields::for_each_field(
        [&](FieldId id, const auto& /*value*/) {
          is_hashed.push_back(id.section->is_hashed && id.section->is_on(settings) ? 1 : 0);
        },
        blank);
    if (std::ranges::count(is_hashed, 1) == 0) return;
    for_each_record([&](const Record& record) {
      const std::uint8_t* next = is_hashed.data();
      Fields::for_each_field(
          [&](FieldId /*id*/, const auto& value) {
            if (*next++ != 0) visit(stored(value));
          },
          record);
    });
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

// The particle layer keeps these in its own way, so they are copied by name.
#define LOAM_TERRAIN_FIELDS(FIELD) FIELD(terrain, std::uint64_t, settled_tick)

struct TerrainRecord {
  LOAM_FIELDS(LOAM_TERRAIN_FIELDS)
};

#define LOAM_CELL_FIELDS(FIELD) FIELD(terrain, ListedMaterial, material)

struct CellRecord {
  LOAM_FIELDS(LOAM_CELL_FIELDS)
};

// A bit for each cell, from the left. With both, it is fresh.
#define LOAM_CHUNK_ROW_FIELDS(FIELD) \
  FIELD(motion, std::uint64_t, resting) FIELD(motion, std::uint64_t, falling)

struct ChunkRowRecord {
  LOAM_FIELDS(LOAM_CHUNK_ROW_FIELDS)
};

// The genomes of all organisms lie end to end, by ascending id.
#define LOAM_GENE_FIELDS(FIELD) FIELD(species, std::int16_t, number)

struct GeneRecord {
  LOAM_FIELDS(LOAM_GENE_FIELDS)
};

// So does their state.
#define LOAM_STATE_FIELDS(FIELD) FIELD(rules, double, number)
struct StateRecord {
  LOAM_FIELDS(LOAM_STATE_FIELDS)
};

// The chunk is a number, row by row from the bottom left.
#define LOAM_PAGE_FIELDS(FIELD) FIELD(fields, std::uint32_t, chunk) FIELD(fields, std::uint8_t, field)

struct PageRecord {
  LOAM_FIELDS(LOAM_PAGE_FIELDS)
};

#define LOAM_PAGE_VALUE_FIELDS(FIELD) FIELD(fields, float, number)

struct PageValueRecord {
  LOAM_FIELDS(LOAM_PAGE_VALUE_FIELDS)
};

using SavedOrganisms = TableOf<StateTable::organisms, OrganismRow>;
using SavedAncestry = TableOf<StateTable::organisms, Ancestry, AncestryFields>;
using SavedGenes = TableOf<StateTable::genomes, GeneRecord>;
using SavedStates = TableOf<StateTable::states, StateRecord>;
using SavedResources = TableOf<StateTable::resources, ResourceRow>;
using SavedTotals = TableOf<StateTable::totals, LifeTotals, TotalsFields>;
using SavedSpecies = TableOf<StateTable::species, SpeciesTotals>;
using SavedEvents = TableOf<StateTable::events, Event, EventFields>;
using SavedCells = TableOf<StateTable::cells, CellRecord>;  // Too many to go record by record.
using SavedChunkRows = TableOf<StateTable::chunk_rows, ChunkRowRecord>;
using SavedAccounts = TableOf<StateTable::materials, Account>;
using SavedTerrain = TableOf<StateTable::terrain, TerrainRecord>;
using SavedPages = TableOf<StateTable::pages, PageRecord>;
using SavedPageValues = TableOf<StateTable::page_values, PageValueRecord>;

inline std::size_t gene_count(const Life& life) {
  std::size_t count = 0;
  for (const Population& it : life.populations) count += it.organisms.size() * it.genome.size();
  return count;
}

inline std::size_t state_count(const Life& life) {
  std::size_t count = 0;
  for (const Population& it : life.populations) count += it.organisms.size() * it.code.saved;
  return count;
}

// These call visit(table, rows, for_each_record). The first leaves out the events, and the second the cells
// and materials, which a checkpoint and the hash treat differently.

void for_each_table_of(const Life& life, const Settings& settings, auto visit) {
  visit(SavedOrganisms{}, life.population(), [&](auto add) { life.for_each_organism(add); });
  visit(SavedAncestry{}, life.population(), [&](auto add) {
    life.for_each_row([&](const Population& it, RowRef ref) { add(it.organisms.ancestry(ref)); });
  });
  visit(SavedResources{}, life.food.store.size(), [&](auto add) { life.food.store.for_each(add); });
  visit(SavedTotals{}, 1, [&](auto add) { add(life.totals); });
  if (!has_species(settings)) return;
  visit(SavedGenes{}, gene_count(life), [&](auto add) {
    life.for_each_row([&](const Population& it, RowRef ref) {
      const ReadsGenomes genomes = it.organisms.genomes(ref.block);
      for (std::size_t i = 0, size = it.genome.size(); i < size; ++i) add({genomes[i][ref.lane]});
    });
  });
  visit(SavedStates{}, state_count(life), [&](auto add) {
    life.for_each_row([&](const Population& it, RowRef ref) {
      for (std::size_t i = 0; i < it.code.saved; ++i) add({it.state(ref, i)});
    });
  });
  visit(SavedSpecies{}, life.populations.size(), [&](auto add) {
    for (const Population& it : life.populations) add(it.totals);
  });
}

void for_each_table_of(const ParticleGrid& grid, auto visit) {
  const int columns = grid.cells.chunk_columns();
  visit(SavedChunkRows{}, static_cast<std::size_t>(columns) * grid.cells.height(), [&](auto add) {
    for (int y = 0; y < grid.cells.height(); ++y) {
      for (int x = 0; x < columns; ++x) {
        const MotionBits& motions = grid.motions[{x, y >> chunk_shift}];
        add({motions.low[y & top_row], motions.high[y & top_row]});
      }
    }
  });
  visit(SavedTerrain{}, 1, [&](auto add) { add({grid.activity.settled_tick()}); });
}

void for_each_table_of(const FieldStore& store, auto visit) {
  std::size_t pages = 0;
  store.for_each_page([&](auto... /*any*/) { ++pages; });
  visit(SavedPages{}, pages, [&](auto add) {
    store.for_each_page([&](std::size_t field, ChunkCoord chunk, std::span<const float> /*values*/) {
      add({static_cast<std::uint32_t>(store.shape.index_of(chunk)), static_cast<std::uint8_t>(field)});
    });
  });
  visit(SavedPageValues{}, pages * Page::size, [&](auto add) {
    store.for_each_page([&](std::size_t /*field*/, ChunkCoord /*chunk*/, std::span<const float> values) {
      for (const float it : values) add({it});
    });
  });
}

}  // namespace loam
