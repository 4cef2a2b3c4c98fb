#include "sim/checkpoint/checkpoint.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/float_mode.hpp"
#include "core/hash.hpp"
#include "loam/error.hpp"
#include "loam/scenario.hpp"
#include "sim/checkpoint/container.hpp"
#include "sim/io/settings/check.hpp"
#include "sim/io/settings/limits.hpp"
#include "sim/io/settings/memory.hpp"
#include "sim/io/settings/writer.hpp"

namespace loam::checkpoint {
namespace {

constexpr std::size_t longest_scenario = 200 * limits::fills;

// The order of the fields is the format, so writing and reading share these lists.

void each_field(auto& stream, Is<Event> auto& it) {
  stream.choice(it.type, EventType::cell_dug);
  stream.choice(it.cause, Cause::burial);
  stream(it.tick, it.organism, it.resource, it.parent, it.position.x, it.position.y, it.from.x, it.from.y);
  stream(it.amount, it.gained, it.wasted, it.previous, it.current);
}

void each_field(auto& stream, Is<Sighting> auto& it) {
  stream(it.row_start.x, it.row_start.y, it.to_the_right, it.obstacle);
}

void each_field(auto& stream, Is<Account> auto& it) {
  for (auto& gain : it.gains) stream(gain);
}

void each_field(auto& stream, auto& record) {
  for_each_field([&](const char* /*name*/, auto& field) { stream(field); }, record);
}

void each_field_of_state(auto& stream, const Settings& settings, auto& state) {
  stream(state.tick, state.controller);
  if (settings.life) {
    each_field(stream, state.life->totals);
    stream.list(state.life->organisms, *settings.life->organisms.max_count);
    stream.list(state.life->resources, settings.life->resources.max_count);
    stream.list(state.life->events, settings.life->events.capacity);
  }
  if (settings.terrain) {
    const auto width = static_cast<std::uint64_t>(settings.width);
    const auto height = static_cast<std::uint64_t>(settings.height);
    stream(state.terrain->settled_tick);
    stream.list(state.terrain->ledger, settings.terrain->matter.materials.size());
    stream.list(state.terrain->sightings, 2 * (width / chunk_side + 1) * height);
    stream.cells(state.terrain->cells, width * height);
  }
}

struct Writer {
  void operator()(const auto&... fields) { (put(fields), ...); }

  void put(bool flag) { out.u8(flag ? 1 : 0); }
  void put(std::uint8_t byte) { out.u8(byte); }
  void put(int number) { out.u32(number); }
  void put(std::int64_t number) { out.u64(number); }
  void put(std::uint64_t number) { out.u64(number); }
  void put(double number) { out.f64(number); }
  void put(const std::string& text) { out.text(text); }
  void put(const std::array<std::uint32_t, 4>& words) {
    for (const std::uint32_t word : words) out.u32(word);
  }
  template <class Value>
  void put(const std::optional<Value>& value) {
    put(value.has_value());
    if (value) put(*value);
  }

  template <class Enum>
  void choice(Enum value, Enum /*last*/) {
    out.u8(static_cast<std::uint8_t>(value));
  }
  void list(const auto& items, std::uint64_t /*most*/) {
    out.u64(items.size());
    for (const auto& item : items) each_field(*this, item);
  }
  void cells(const std::vector<std::uint8_t>& bytes, std::uint64_t /*count*/) { out.bytes(bytes); }

  FieldWriter& out;
};

struct Reader {
  void operator()(auto&... fields) { (get(fields), ...); }

  void get(bool& flag) { choice(flag, true); }
  void get(std::uint8_t& byte) { byte = in.u8(); }
  void get(int& number) { number = static_cast<int>(in.u32()); }
  void get(std::int64_t& number) { number = static_cast<std::int64_t>(in.u64()); }
  void get(std::uint64_t& number) { number = in.u64(); }
  void get(double& number) { number = in.f64(); }
  void get(std::string& text) { text = in.text(limits::controller_name); }
  void get(std::array<std::uint32_t, 4>& words) {
    for (std::uint32_t& word : words) word = in.u32();
  }
  template <class Value>
  void get(std::optional<Value>& value) {
    bool present = false;
    get(present);
    if (present) get(value.emplace());
  }

  template <class Enum>
  void choice(Enum& value, Enum last) {
    const std::uint8_t byte = in.u8();
    if (byte > static_cast<std::uint8_t>(last)) throw FieldError("a field has a value that does not exist");
    value = static_cast<Enum>(byte);
  }
  void list(auto& items, std::uint64_t most) {
    const std::uint64_t count = in.u64();
    if (count > most) throw FieldError("a list is longer than its scenario allows");
    if (static_cast<double>(count * sizeof items[0]) > memory_available())
      throw FieldError("a list is larger than this machine's memory");
    while (items.size() < count) each_field(*this, items.emplace_back());
  }
  void cells(std::vector<std::uint8_t>& bytes, std::uint64_t count) {
    while (bytes.size() < count) {
      const std::size_t piece = std::min<std::uint64_t>(count - bytes.size(), 1 << 20);
      bytes.resize(bytes.size() + piece);
      in.bytes(std::span(bytes).last(piece));
    }
  }

  FieldReader& in;
};

}  // namespace

void write_body(const Origin& origin, FieldWriter& out) {
  out.text(scenario_text(origin.settings));
  Writer writer{out};
  each_field_of_state(writer, origin.settings, *origin.state);
}

Origin read_body(FieldReader& in) {
  const DefaultFloatMode mode;
  Origin origin{fitting_in_memory(checked(parse_scenario(in.text(longest_scenario), {}, "its scenario"))),
                WorldState{}};
  WorldState& state = *origin.state;
  if (origin.settings.life) state.life = LifeState{};
  if (origin.settings.terrain) state.terrain = TerrainState{};
  Reader reader{in};
  each_field_of_state(reader, origin.settings, state);
  if (!in.at_end()) throw FieldError("there are bytes after its last field");
  if (static_cast<double>(state.tick) > limits::ticks) throw FieldError("its clock is past the limit");
  if (state.terrain && !fits(*state.terrain, origin.settings))
    throw FieldError("its terrain does not fit its scenario");
  return origin;
}

std::vector<std::uint8_t> to_bytes(const Origin& origin) {
  std::vector<std::uint8_t> bytes;
  FieldWriter out(
      [&](std::span<const std::uint8_t> piece) { bytes.insert(bytes.end(), piece.begin(), piece.end()); });
  write_body(origin, out);
  out.flush();
  return bytes;
}

Origin from_bytes(std::span<const std::uint8_t> bytes) {
  FieldReader in([&](std::span<std::uint8_t> room) {
    const std::size_t count = std::min(room.size(), bytes.size());
    std::copy_n(bytes.begin(), count, room.begin());
    bytes = bytes.subspan(count);
    return count;
  });
  return read_body(in);
}

void write(const std::filesystem::path& path, const Origin& origin) {
  write_container(path, [&](FieldWriter& out) { write_body(origin, out); });
}

Origin read(const std::filesystem::path& path) {
  Origin origin;
  read_container(path, [&](FieldReader& in) {
    try {
      origin = read_body(in);
    } catch (const InputError& fault) {
      throw InputError(fmt::format("{}: {}", path.string(), fault.what()));
    }
  });
  return origin;
}

std::string fingerprint(const std::filesystem::path& path, const Settings& settings) {
  return hash_fields([&](FieldWriter& out) {
    out.text(lasting_scenario_text(settings));
    read_container(path, [&](FieldReader& in) {
      in.text(longest_scenario);
      while (!in.at_end()) out.u8(in.u8());
    });
  });
}

}  // namespace loam::checkpoint
