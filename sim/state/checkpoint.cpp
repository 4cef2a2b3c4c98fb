// The body of a checkpoint, which docs/checkpoints.md describes. Sections and fields go by name, so the
// format takes new ones without changing. Reading takes no more memory than the scenario allows.

#include "sim/state/checkpoint.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/chunk_coord.hpp"
#include "core/float_mode.hpp"
#include "core/text.hpp"
#include "loam/error.hpp"
#include "loam/scenario.hpp"
#include "sim/settings/check.hpp"
#include "sim/settings/limits.hpp"
#include "sim/settings/memory.hpp"
#include "sim/settings/reader.hpp"
#include "sim/state/upgrade.hpp"

namespace loam::checkpoint {
namespace {

constexpr std::size_t longest_scenario = 200 * limits::fills + 3 * limits::map_cells;
constexpr std::size_t longest_name = 100;
constexpr std::size_t most_fields = 10'000;

void write_field(const SavedField& field, FieldWriter& out) {
  out.text(name_of(field.table));
  out.text(field.name);
  out.u8(static_cast<std::uint8_t>(field.values.index()));
  out.u64(field.size());
  std::visit(
      [&]<class Value>(const std::vector<Value>& values) {
        if constexpr (sizeof(Value) == 1) {
          out.bytes(values);
        } else {
          for (const Value& value : values) write_stored(out, value);
        }
      },
      field.values);
}

void write_body(const Origin& origin, FieldWriter& out) {
  const WorldState& state = *origin.state;
  std::vector<const Section*> listed;
  for (const Section& section : sections) {
    if (section.is_on(origin.settings)) listed.push_back(&section);
  }
  out.u32(static_cast<std::uint32_t>(listed.size()));
  for (const Section* section : listed) {
    out.text(section->name);
    out.u32(section->version);
  }
  out.text(scenario_text(origin.settings));
  out.u64(state.tick);
  out.u8(state.controller ? 1 : 0);
  if (state.controller) out.text(*state.controller);
  out.u8(state.fork ? 1 : 0);
  if (state.fork) {
    out.u64(state.fork->tick);
    out.text(state.fork->parent_hash);
  }
  out.u32(state.rules);
  out.u8(state.edits ? 1 : 0);
  if (state.edits) {
    for (const std::uint64_t number : {state.edits->done, state.edits->left, state.edits->digest})
      out.u64(number);
  }
  out.u8(static_cast<std::uint8_t>(state.files.size()));
  for (const auto& [kind, length, digest] : state.files) {
    out.text(kind);
    out.u64(length);
    out.text(digest);
  }
  for (const Section* section : listed) {
    out.u32(static_cast<std::uint32_t>(std::ranges::count(state.fields, section, &SavedField::section)));
    for (const SavedField& field : state.fields) {
      if (field.section == section) write_field(field, out);
    }
  }
}

// The scenario, clock and controller.
void read_opening(FieldReader& in, StoredWorld& stored) {
  stored.settings = fitting_in_memory(stored_settings(in.text(longest_scenario), {}, "its scenario"));
  stored.state.tick = in.u64();
  if (in.flag()) stored.state.controller = in.text(limits::controller_name);
}

// Throws if the table cannot be so long, or if rows of this size do not fit beside what has been read.
std::uint64_t read_row_count(FieldReader& in, StateTable table, std::size_t row_bytes,
                             const StoredWorld& stored) {
  const std::uint64_t count = in.u64();
  if (count > row_limits(table, stored.settings).most)
    throw FieldError("a list is longer than its scenario allows");
  const double bytes =
      static_cast<double>(count) * static_cast<double>(row_bytes) + static_cast<double>(stored.state.bytes());
  if (bytes > memory_available()) throw FieldError("its lists are larger than this machine's memory");
  return count;
}

// Of a section or table. Format 2 has other names for two.
std::string read_name(FieldReader& in) {
  const std::string name = in.text(longest_name);
  if (name == "paces") return "motion";
  return name == "tapes" ? "genomes" : name;
}

// It comes before the scenario, whose keys a newer release may have added to as well.
void read_directory(FieldReader& in, StoredWorld& stored) {
  for (std::uint32_t left = in.u32(); left > 0; --left) {
    const std::string name = read_name(in);
    const std::uint32_t version = in.u32();
    const auto* known = std::ranges::find(sections, name, &Section::name);
    if (known == sections.end()) {
      throw InputError(fmt::format("it is from a newer Loam: this one does not know its section {}",
                                   in_quotes(excerpt(name))));
    }
    if (version > known->version) {
      throw InputError(
          fmt::format("it is from a newer Loam: its section {} has version {}, and this one reads up to {}",
                      in_quotes(name), version, known->version));
    }
    if (!stored.section_versions.emplace(name, version).second)
      throw FieldError(fmt::format("it lists the section {} twice", in_quotes(name)));
  }
}

Fork read_fork(FieldReader& in) {
  Fork fork{in.u64(), in.text(longest_name)};
  if (fork.parent_hash.find_first_not_of("0123456789abcdef") != std::string::npos)
    throw FieldError("its parent has no hash");
  return fork;
}

template <std::size_t Type = 0>
FieldValues values_of_type(std::size_t type) {
  if constexpr (Type < std::variant_size_v<FieldValues>) {
    return type == Type ? FieldValues(std::in_place_index<Type>) : values_of_type<Type + 1>(type);
  }
  throw FieldError("a field has a type that does not exist");
}

SavedField read_field(FieldReader& in, const StoredWorld& stored) {
  SavedField field{.table = table_named(read_name(in))};
  field.name = in.text(longest_name);
  field.values = values_of_type(in.u8());
  std::visit(
      [&]<class Value>(std::vector<Value>& values) {
        const std::uint64_t count = read_row_count(in, field.table, sizeof(Value), stored);
        if constexpr (sizeof(Value) == 1) {
          in.bytes(values, count);
        } else {
          while (values.size() < count) read_stored(in, values.emplace_back());
        }
      },
      field.values);
  return field;
}

// Formats 2 and 3.
StoredWorld read_sections(std::uint32_t version, FieldReader& in) {
  StoredWorld stored;
  WorldState& state = stored.state;
  read_directory(in, stored);
  read_opening(in, stored);
  if (in.flag()) state.fork = read_fork(in);
  state.rules = version > 2 || stored.settings.terrain ? in.u32() : 2;
  if (state.rules > terrain_rules) {
    throw InputError(fmt::format("it is from a newer Loam: it has rules {}, and this one has rules {}",
                                 state.rules, terrain_rules));
  }
  if (version == 2 && stored.settings.terrain) in.u64();  // The last tick of rules 1, which nothing needs.
  if (version > 2 && in.flag()) state.edits = {in.u64(), in.u64(), in.u64()};
  for (int left = version > 2 ? in.u8() : 0; left > 0; --left)
    state.files.push_back({in.text(longest_name), in.u64(), in.text(longest_name)});
  for (std::size_t section = 0; section < stored.section_versions.size(); ++section) {
    const std::uint32_t count = in.u32();
    if (state.fields.size() + count > most_fields) throw FieldError("it has too many fields");
    for (std::uint32_t i = 0; i < count; ++i) state.fields.push_back(read_field(in, stored));
  }
  return stored;
}

// Format 1 has rows of fixed fields, without their names.

// Fields of one type that follow each other in a row.
struct Run {
  FieldValues type;
  std::vector<const char*> names;
};
using Layout = std::vector<Run>;

template <class Value>
Run run_of(auto... names) {
  return {std::vector<Value>(), {names...}};
}

struct Version1Reader {
  void rows(StateTable table, const Layout& layout, std::uint64_t count) {
    const std::size_t first = fields.size();
    for (const Run& run : layout) {
      for (const char* name : run.names) fields.push_back({nullptr, table, name, run.type});
    }
    for (; count > 0; --count) {
      for (SavedField& field : std::span(fields).subspan(first))
        std::visit([&](auto& values) { read_stored(in, values.emplace_back()); }, field.values);
    }
  }

  void list(StateTable table, const Layout& layout) {
    std::size_t row_bytes = 0;
    for (const Run& run : layout)
      row_bytes +=
          run.names.size() * std::visit([](const auto& values) { return sizeof values[0]; }, run.type);
    rows(table, layout, read_row_count(in, table, row_bytes, stored));
  }

  void optional_tick(const char* name) {
    fields.push_back({nullptr, StateTable::totals, name, std::vector{in.flag() ? in.u64() : no_number}});
  }

  // It lists only those that know of a drop.
  void outlooks(std::uint32_t columns, std::uint32_t height) {
    for (const char* name : {"left outlook", "right outlook"}) {
      fields.push_back({nullptr, StateTable::chunk_rows, name,
                        std::vector<std::uint8_t>(std::size_t{columns} * height, no_material)});
    }
    for (std::uint64_t left = in.u64(); left > 0; --left) {
      const std::uint32_t x = in.u32();
      const std::uint32_t y = in.u32();
      SavedField& side = std::span(fields).last(2)[in.flag() ? 1 : 0];
      if (x % chunk_side != 0 || x / chunk_side >= columns || y >= height)
        throw FieldError("an outlook lies outside its terrain");
      side.as<std::uint8_t>()[std::size_t{y} * columns + x / chunk_side] = in.u8();
    }
  }

  void cells(const char* name) {
    fields.push_back({nullptr, StateTable::cells, name, std::vector<std::uint8_t>()});
    in.bytes(fields.back().as<std::uint8_t>(), row_limits(StateTable::cells, stored.settings).most);
  }

  FieldReader& in;
  StoredWorld& stored;
  std::vector<SavedField>& fields = stored.state.fields;
};

StoredWorld read_version_1(FieldReader& in) {
  StoredWorld stored{.state = {.rules = 1}};
  read_opening(in, stored);
  const Settings& settings = stored.settings;
  Version1Reader reader{in, stored};
  if (settings.life) {
    stored.section_versions.insert({{"organisms", 1}, {"events", 1}, {"habitat", 1}});
    reader.rows(StateTable::totals,
                {run_of<std::uint64_t>("next_id"), run_of<RandomStream>("world_stream", "environment_stream"),
                 run_of<double>("spawn_carry")},
                1);
    reader.optional_tick("extinction_tick");
    reader.rows(StateTable::totals,
                {run_of<std::uint64_t>("events_emitted", "organisms_born", "deaths_by_starvation",
                                       "deaths_by_age", "resources_spawned", "resources_consumed"),
                 run_of<double>("energy_consumed", "energy_wasted"),
                 run_of<std::uint64_t>("deaths_by_hazard", "deaths_by_burial", "resources_lost", "cells_dug",
                                       "ledger.founded", "ledger.eaten", "ledger.inherited",
                                       "ledger.passed_on", "ledger.spent", "ledger.lost")},
                1);
    reader.list(StateTable::organisms, {run_of<std::uint64_t>("id"),
                                        run_of<double>("x", "y", "vx", "vy", "heading", "age", "energy",
                                                       "speed", "sight", "turn_rate", "wander"),
                                        run_of<std::uint64_t>("generation")});
    reader.list(StateTable::resources, {run_of<std::uint64_t>("id"), run_of<double>("x", "y", "remaining")});
    reader.list(StateTable::events, {run_of<std::uint8_t>("type", "cause"),
                                     run_of<std::uint64_t>("tick", "organism", "resource", "parent"),
                                     run_of<double>("position.x", "position.y", "from.x", "from.y", "amount",
                                                    "gained", "wasted", "previous", "current")});
  }
  if (settings.terrain) {
    stored.section_versions.insert({{"terrain", 1}, {"outlooks", 1}});
    reader.rows(StateTable::terrain, {run_of<std::uint64_t>("settled_tick")}, 1);
    reader.list(StateTable::materials,
                {run_of<std::int64_t>("generated", "filled", "reacted", "decayed", "dug")});
    reader.outlooks(chunks_to_cover(static_cast<int>(settings.width)),
                    static_cast<std::uint32_t>(settings.height));
    reader.cells("material");
  }
  return stored;
}

Origin read_body(std::uint32_t version, FieldReader& in) {
  const DefaultFloatMode mode;
  StoredWorld stored = version == 1 ? read_version_1(in) : read_sections(version, in);
  if (!in.at_end()) throw FieldError("there are bytes after its last field");
  if (version < 3) stored.settings = with_model_of_early_releases(std::move(stored.settings));
  return upgraded(std::move(stored));
}

Origin read_named(std::string_view name, std::uint32_t version, FieldReader& in) {
  try {
    return read_body(version, in);
  } catch (const InputError& fault) {
    throw InputError(fmt::format("{}: {}", name, fault.what()));
  }
}

}  // namespace

std::vector<std::uint8_t> to_bytes(const Origin& origin) {
  std::vector<std::uint8_t> bytes;
  FieldWriter out(
      [&](std::span<const std::uint8_t> piece) { bytes.insert(bytes.end(), piece.begin(), piece.end()); });
  write_body(origin, out);
  out.flush();
  return bytes;
}

Origin from_bytes(std::span<const std::uint8_t> bytes, std::uint32_t version) {
  FieldReader in([&](std::span<std::uint8_t> room) {
    const std::size_t count = std::min(room.size(), bytes.size());
    std::copy_n(bytes.begin(), count, room.begin());
    bytes = bytes.subspan(count);
    return count;
  });
  return read_body(version, in);
}

void write(const std::filesystem::path& path, const Origin& origin) {
  write_container(path, [&](FieldWriter& out) { write_body(origin, out); });
}

Origin read(const std::filesystem::path& path) {
  Origin origin;
  read_container(
      path, [&](std::uint32_t version, FieldReader& in) { origin = read_named(path.string(), version, in); });
  return origin;
}

std::string packed(const Origin& origin) {
  return packed_container([&](FieldWriter& out) { write_body(origin, out); });
}

Origin unpacked(std::string_view file) {
  const std::string name = "the saved world";
  Origin origin;
  unpack_container(file, name,
                   [&](std::uint32_t version, FieldReader& in) { origin = read_named(name, version, in); });
  return origin;
}

}  // namespace loam::checkpoint
