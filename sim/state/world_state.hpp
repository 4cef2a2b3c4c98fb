#pragma once

// A world's state as a plain value: named fields in tables, each field a list with a value for each row.
// Checkpoints and differences work on that, and know no field by name.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "core/field_io.hpp"
#include "core/random_stream.hpp"
#include "loam/version.hpp"
#include "sim/settings/sections.hpp"

namespace loam {

// What the rows stand for.
enum class StateTable : std::uint8_t {
  organisms,    // By ascending id.
  resources,    // By ascending id.
  totals,       // One row, of the organism layer.
  events,       // Oldest first.
  cells,        // Row by row from the bottom left.
  chunk_rows,   // Each row of cells has one for each chunk that it crosses, and they follow the same order.
  materials,    // As the settings list them.
  terrain,      // One row, of the particle layer.
  species,      // As the settings list them.
  genomes,      // Each organism's genes and memory in turn.
  states,       // Each organism's state in turn.
  pages,        // Where a field is not all 0: by chunk, row by row from the bottom left, and then by field.
  page_values,  // The 64 x 64 of each in turn.
};

std::string_view name_of(StateTable table);
// Throws FieldError if there is none.
StateTable table_named(std::string_view name);
bool is_of_terrain(StateTable table);
// Retained events influence no later tick.
constexpr bool is_hashed(StateTable table) { return table != StateTable::events; }

// How many rows a world of these settings may have.
struct RowLimits {
  std::uint64_t least;
  std::uint64_t most;
};
RowLimits row_limits(StateTable table, const Settings& settings);

// A checkpoint names a type by its index here, so new ones go at the end.
using FieldValues = std::variant<std::vector<std::uint8_t>, std::vector<std::uint32_t>,
                                 std::vector<std::uint64_t>, std::vector<std::int64_t>, std::vector<double>,
                                 std::vector<RandomStream>, std::vector<std::int16_t>, std::vector<float>>;

inline void write_stored(FieldWriter& out, std::uint8_t value) { out.u8(value); }
inline void write_stored(FieldWriter& out, std::int16_t value) { out.u16(value); }
inline void write_stored(FieldWriter& out, std::uint32_t value) { out.u32(value); }
inline void write_stored(FieldWriter& out, std::uint64_t value) { out.u64(value); }
inline void write_stored(FieldWriter& out, std::int64_t value) { out.u64(value); }
inline void write_stored(FieldWriter& out, float value) { out.u32(std::bit_cast<std::uint32_t>(value)); }
inline void write_stored(FieldWriter& out, double value) { out.f64(value); }
inline void write_stored(FieldWriter& out, const RandomStream& value) {
  for (const std::uint32_t word : value.words) out.u32(word);
}

inline void read_stored(FieldReader& in, std::uint8_t& value) { value = in.u8(); }
inline void read_stored(FieldReader& in, std::int16_t& value) { value = static_cast<std::int16_t>(in.u16()); }
inline void read_stored(FieldReader& in, std::uint32_t& value) { value = in.u32(); }
inline void read_stored(FieldReader& in, std::uint64_t& value) { value = in.u64(); }
inline void read_stored(FieldReader& in, std::int64_t& value) { value = static_cast<std::int64_t>(in.u64()); }
inline void read_stored(FieldReader& in, float& value) { value = std::bit_cast<float>(in.u32()); }
inline void read_stored(FieldReader& in, double& value) { value = in.f64(); }
inline void read_stored(FieldReader& in, RandomStream& value) {
  for (std::uint32_t& word : value.words) word = in.u32();
}

// What stands for an empty optional, and for no material.
inline constexpr std::uint64_t no_number = ~std::uint64_t{0};
inline constexpr std::uint8_t no_material = 255;

struct SavedField {
  const Section* section;  // Null while it is as a file had it.
  StateTable table;
  std::string name;
  FieldValues values;
  bool names_materials = false;  // Its values are bytes: indices into the settings' materials.

  // Such as "organisms.age", for a message.
  std::string full_name() const;
  std::size_t size() const {
    return std::visit([](const auto& list) { return list.size(); }, values);
  }
  template <class Value>
  std::vector<Value>& as() {
    return std::get<std::vector<Value>>(values);
  }
  template <class Value>
  const std::vector<Value>& as() const {
    return std::get<std::vector<Value>>(values);
  }

  bool is_all_zero() const {
    return std::visit(
        []<class Value>(const std::vector<Value>& list) {
          return std::ranges::count(list, Value{}) == std::ssize(list);
        },
        values);
  }

  // Leaves so many copies of its first value.
  void repeat(std::size_t rows) {
    std::visit(
        [&](auto& list) {
          const auto first = list.at(0);
          list.assign(rows, first);
        },
        values);
  }

  friend bool operator==(const SavedField&, const SavedField&) = default;
};

// Where a world parted from another.
struct Fork {
  std::uint64_t tick = 0;
  std::string parent_hash;

  friend bool operator==(const Fork&, const Fork&) = default;
};

// How much a run had written to a table or event file when it was saved. By this it knows the file again.
struct FilePrefix {
  std::string kind;  // Such as "metrics".
  std::uint64_t length = 0;
  std::string digest;

  friend bool operator==(const FilePrefix&, const FilePrefix&) = default;
};

// How far a world has come through a list of edits. By this a replay knows where to go on.
struct EditProgress {
  std::uint64_t done = 0;
  std::uint64_t left = 0;
  std::uint64_t digest = 0;  // Of where the list began, and of those that are done.

  friend bool operator==(const EditProgress&, const EditProgress&) = default;
};

struct WorldState {
  std::uint64_t tick = 0;
  std::optional<std::string> controller;  // Its name.
  std::uint32_t rules = terrain_rules;    // Those that it was saved under.
  std::optional<Fork> fork;               // The last.
  std::optional<EditProgress> edits;      // Through the last list.
  std::vector<FilePrefix> files;          // Those that its run was writing.
  std::vector<SavedField> fields;         // Those of the sections that are on, in the order of declaration.

  // Null if it has none of that name.
  SavedField* find(StateTable table, std::string_view name);
  const SavedField* find(StateTable table, std::string_view name) const;
  std::size_t rows(StateTable table) const;
  std::size_t bytes() const;
  // Of one with organisms. Having come through a checkpoint of 0.1.0, it may not.
  bool knows_founders() const;

  friend bool operator==(const WorldState&, const WorldState&) = default;
};

// Why a world of these settings could not hold it, or nothing. Invariants are checked once it is restored.
std::string misfit_of(const WorldState& state, const Settings& settings);

// What a world starts from: a scenario, or with a state, a checkpoint.
struct Origin {
  Settings settings;
  std::optional<WorldState> state;

  std::uint64_t tick() const { return state ? state->tick : 0; }
  // Whether its future differs from the one that it had when it was saved.
  bool has_earlier_rules() const { return state && state->rules < terrain_rules && !is_evo(settings); }
};

}  // namespace loam
