// The format of the first release. Its lists are frozen: no later field belongs in them.

#include "core/chunk_coord.hpp"
#include "sim/state/formats.hpp"

namespace loam::checkpoint {
namespace {

using Names = std::span<const char* const>;

constexpr std::array first_totals{"next_id", "world_stream", "environment_stream", "spawn_carry"};
constexpr std::array more_totals{
    "events_emitted",     "organisms_born",  "deaths_by_starvation", "deaths_by_age",    "resources_spawned",
    "resources_consumed", "energy_consumed", "energy_wasted",        "deaths_by_hazard", "deaths_by_burial",
    "resources_lost",     "cells_dug",       "ledger.founded",       "ledger.eaten",     "ledger.inherited",
    "ledger.passed_on",   "ledger.spent",    "ledger.lost"};
constexpr std::array organism_names{"id",     "x",     "y",     "vx",        "vy",     "heading",   "age",
                                    "energy", "speed", "sight", "turn_rate", "wander", "generation"};
constexpr std::array resource_names{"id", "x", "y", "remaining"};
constexpr std::array event_names{"type",   "cause",      "tick",       "organism", "resource",
                                 "parent", "position.x", "position.y", "from.x",   "from.y",
                                 "amount", "gained",     "wasted",     "previous", "current"};
constexpr std::array terrain_names{"settled_tick"};
constexpr std::array account_names{"generated", "filled", "reacted", "decayed", "dug"};
constexpr std::array outlook_names{"left outlook", "right outlook"};

// The order of the parts is the format, so writing and reading share it.
void each_part(auto stream, const Settings& settings) {
  if (settings.life) {
    stream.rows(StateTable::totals, first_totals, 1);
    stream.extinction();
    stream.rows(StateTable::totals, more_totals, 1);
    stream.list(StateTable::organisms, organism_names);
    stream.list(StateTable::resources, resource_names);
    stream.list(StateTable::events, event_names);
  }
  if (settings.terrain) {
    stream.rows(StateTable::terrain, terrain_names, 1);
    stream.list(StateTable::materials, account_names);
    stream.outlooks(static_cast<std::uint32_t>(chunks_to_cover(static_cast<int>(settings.width))),
                    static_cast<std::uint32_t>(settings.height));
    stream.cells();
  }
}

// Without terrain, a state lacks the counters of the habitat. They stand in the file as u64 0.
auto fields_named(auto& state, StateTable table, Names names) {
  std::vector<decltype(state.find(table, ""))> fields;
  for (const char* name : names) fields.push_back(state.find(table, name));
  return fields;
}

struct Version1Writer {
  void rows(StateTable table, Names names, std::uint64_t count) const {
    const auto fields = fields_named(state, table, names);
    for (std::uint64_t row = 0; row < count; ++row) {
      for (const SavedField* field : fields) {
        if (field) {
          std::visit([&](const auto& values) { write_stored(out, values[row]); }, field->values);
        } else {
          out.u64(0);
        }
      }
    }
  }

  void list(StateTable table, Names names) const {
    out.u64(state.rows(table));
    rows(table, names, state.rows(table));
  }

  void extinction() const {
    const std::uint64_t tick = state.find(StateTable::totals, "extinction_tick")->as<std::uint64_t>()[0];
    out.u8(tick == no_number ? 0 : 1);
    if (tick != no_number) out.u64(tick);
  }

  // Those that know of a drop, chunk by chunk.
  void outlooks(std::uint32_t columns, std::uint32_t height) const {
    const auto sides = fields_named(state, StateTable::chunk_rows, outlook_names);
    std::uint64_t count = 0;
    for (const SavedField* side : sides)
      count += side->size() - std::ranges::count(side->as<std::uint8_t>(), no_material);
    out.u64(count);
    for (std::uint32_t bottom = 0; bottom < height; bottom += chunk_side) {
      for (std::uint32_t column = 0; column < columns; ++column) {
        for (std::uint32_t y = bottom; y < std::min(bottom + chunk_side, height); ++y) {
          for (std::uint8_t side = 0; side < 2; ++side)
            outlook(column, y, side, sides[side]->as<std::uint8_t>()[std::size_t{y} * columns + column]);
        }
      }
    }
  }

  void outlook(std::uint32_t column, std::uint32_t y, std::uint8_t side, std::uint8_t obstacle) const {
    if (obstacle == no_material) return;
    out.u32(column * chunk_side);
    out.u32(y);
    out.u8(side);
    out.u8(obstacle);
  }

  void cells() const { out.bytes(state.find(StateTable::cells, "material")->as<std::uint8_t>()); }

  const WorldState& state;
  FieldWriter& out;
};

struct Version1Reader {
  void rows(StateTable table, Names names, std::uint64_t count) const {
    const auto fields = fields_named(state, table, names);
    for (std::uint64_t row = 0; row < count; ++row) {
      for (SavedField* field : fields) {
        if (field) {
          std::visit([&](auto& values) { read_stored(in, values.emplace_back()); }, field->values);
        } else if (in.u64() != 0) {
          throw FieldError("it has counts of a terrain that it lacks");
        }
      }
    }
  }

  void list(StateTable table, Names names) const { rows(table, names, read_row_count(in, table, settings)); }

  void extinction() const {
    state.find(StateTable::totals, "extinction_tick")
        ->as<std::uint64_t>()
        .push_back(in.flag() ? in.u64() : no_number);
  }

  void outlooks(std::uint32_t columns, std::uint32_t height) const {
    const auto sides = fields_named(state, StateTable::chunk_rows, outlook_names);
    for (SavedField* side : sides)
      side->as<std::uint8_t>().assign(std::size_t{columns} * height, no_material);
    for (std::uint64_t left = in.u64(); left > 0; --left) {
      const std::uint32_t x = in.u32();
      const std::uint32_t y = in.u32();
      std::vector<std::uint8_t>& obstacles = sides[in.flag() ? 1 : 0]->as<std::uint8_t>();
      if (x % chunk_side != 0 || x / chunk_side >= columns || y >= height)
        throw FieldError("an outlook lies outside its terrain");
      obstacles[std::size_t{y} * columns + x / chunk_side] = in.u8();
    }
  }

  void cells() const {
    in.bytes(state.find(StateTable::cells, "material")->as<std::uint8_t>(),
             row_limits(StateTable::cells, settings).most);
  }

  const Settings& settings;
  WorldState& state;
  FieldReader& in;
};

}  // namespace

Origin read_version_1(FieldReader& in) {
  Origin origin = read_opening(in);
  each_part(Version1Reader{origin.settings, *origin.state, in}, origin.settings);
  return origin;
}

void write_state_as_version_1(const Origin& origin, FieldWriter& out) {
  write_clock_and_controller(*origin.state, out);
  each_part(Version1Writer{*origin.state, out}, origin.settings);
}

}  // namespace loam::checkpoint
