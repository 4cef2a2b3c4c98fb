// The format of the first release. Its lists are frozen: no later field belongs in them.

#include <set>

#include "core/chunk_coord.hpp"
#include "sim/state/capture.hpp"
#include "sim/state/formats.hpp"

namespace loam::checkpoint {
namespace {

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

constexpr std::array outlook_names{"left outlook", "right outlook"};

// The order of the parts is the format, so writing and reading share it.
void each_part(auto& stream, const Settings& settings) {
  if (settings.life) {
    stream.rows(StateTable::totals,
                {run_of<std::uint64_t>("next_id"), run_of<RandomStream>("world_stream", "environment_stream"),
                 run_of<double>("spawn_carry")},
                1);
    stream.optional_tick("extinction_tick");
    stream.rows(StateTable::totals,
                {run_of<std::uint64_t>("events_emitted", "organisms_born", "deaths_by_starvation",
                                       "deaths_by_age", "resources_spawned", "resources_consumed"),
                 run_of<double>("energy_consumed", "energy_wasted"),
                 run_of<std::uint64_t>("deaths_by_hazard", "deaths_by_burial", "resources_lost", "cells_dug",
                                       "ledger.founded", "ledger.eaten", "ledger.inherited",
                                       "ledger.passed_on", "ledger.spent", "ledger.lost")},
                1);
    stream.list(StateTable::organisms, {run_of<std::uint64_t>("id"),
                                        run_of<double>("x", "y", "vx", "vy", "heading", "age", "energy",
                                                       "speed", "sight", "turn_rate", "wander"),
                                        run_of<std::uint64_t>("generation")});
    stream.list(StateTable::resources, {run_of<std::uint64_t>("id"), run_of<double>("x", "y", "remaining")});
    stream.list(StateTable::events, {run_of<std::uint8_t>("type", "cause"),
                                     run_of<std::uint64_t>("tick", "organism", "resource", "parent"),
                                     run_of<double>("position.x", "position.y", "from.x", "from.y", "amount",
                                                    "gained", "wasted", "previous", "current")});
  }
  if (settings.terrain) {
    stream.rows(StateTable::terrain, {run_of<std::uint64_t>("settled_tick")}, 1);
    stream.list(StateTable::materials,
                {run_of<std::int64_t>("generated", "filled", "reacted", "decayed", "dug")});
    stream.outlooks(chunks_to_cover(static_cast<int>(settings.width)),
                    static_cast<std::uint32_t>(settings.height));
    stream.cells("material");
  }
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
    for (const char* name : outlook_names) {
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

// A field that the state lacks is written as 0.
struct Version1Writer {
  const SavedField* take(StateTable table, const char* name) {
    return *written.insert(state.find(table, name)).first;
  }

  void rows(StateTable table, const Layout& layout, std::uint64_t count) {
    std::vector<const FieldValues*> columns;
    for (const Run& run : layout) {
      for (const char* name : run.names) {
        const SavedField* field = take(table, name);
        columns.push_back(field ? &field->values : &run.type);
      }
    }
    for (std::uint64_t row = 0; row < count; ++row) {
      const auto write = [&]<class Value>(const std::vector<Value>& values) {
        write_stored(out, row < values.size() ? values[row] : Value{});
      };
      for (const FieldValues* column : columns) std::visit(write, *column);
    }
  }

  void list(StateTable table, const Layout& layout) {
    out.u64(state.rows(table));
    rows(table, layout, state.rows(table));
  }

  void optional_tick(const char* name) {
    const SavedField* field = take(StateTable::totals, name);
    const std::uint64_t tick = field ? field->as<std::uint64_t>().at(0) : 0;
    out.u8(tick == no_number ? 0 : 1);
    if (tick != no_number) out.u64(tick);
  }

  void outlooks(std::uint32_t columns, std::uint32_t height) {
    // In the order of the format: row of chunks, column of chunks, y, side. Then the obstacle.
    std::set<std::tuple<std::size_t, std::size_t, std::size_t, std::uint8_t, std::uint8_t>> known;
    for (std::uint8_t side = 0; side < 2; ++side) {
      const SavedField* field = take(StateTable::chunk_rows, outlook_names[side]);
      for (std::size_t row = 0; field != nullptr && row < std::size_t{columns} * height; ++row) {
        const std::uint8_t obstacle = field->as<std::uint8_t>().at(row);
        if (obstacle != no_material)
          known.emplace(row / columns / chunk_side, row % columns, row / columns, side, obstacle);
      }
    }
    out.u64(known.size());
    for (const auto& [chunk_row, column, y, side, obstacle] : known) {
      out.u32(static_cast<std::uint32_t>(column * chunk_side));
      out.u32(static_cast<std::uint32_t>(y));
      out.u8(side);
      out.u8(obstacle);
    }
  }

  void cells(const char* name) {
    if (const SavedField* field = take(StateTable::cells, name)) out.bytes(field->as<std::uint8_t>());
  }

  FieldWriter& out;
  const WorldState& state;
  std::set<const SavedField*> written;
};

}  // namespace

StoredWorld read_version_1(FieldReader& in) {
  StoredWorld stored;
  read_opening(in, stored);
  if (stored.settings.life) stored.section_versions.insert({{"organisms", 1}, {"events", 1}, {"habitat", 1}});
  if (stored.settings.terrain) {
    stored.section_versions.insert({{"terrain", 1}, {"outlooks", 1}});
    stored.state.rules = 1;
  }
  Version1Reader reader{in, stored};
  each_part(reader, stored.settings);
  return stored;
}

void write_state_as_version_1(const StoredWorld& stored, FieldWriter& out) {
  write_clock_and_controller(stored.state, out);
  Version1Writer writer{out, stored.state};
  each_part(writer, stored.settings);
  const WorldState declared = default_state(stored.settings);
  for (const SavedField& field : stored.state.fields) {
    const SavedField* known = declared.find(field.table, field.name);
    const bool is_silent =
        known != nullptr && (!known->section->is_hashed || (known->section->is_quiet && field.is_all_zero()));
    if (!writer.written.contains(&field) && !is_silent) write_field(field, out);
  }
}

}  // namespace loam::checkpoint
