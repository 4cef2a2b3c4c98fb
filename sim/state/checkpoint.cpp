#include "sim/state/checkpoint.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/float_mode.hpp"
#include "core/hash.hpp"
#include "loam/error.hpp"
#include "loam/scenario.hpp"
#include "sim/settings/check.hpp"
#include "sim/settings/limits.hpp"
#include "sim/settings/memory.hpp"
#include "sim/settings/writer.hpp"
#include "sim/state/formats.hpp"
#include "sim/state/state_hash.hpp"

namespace loam::checkpoint {
namespace {

constexpr std::size_t longest_scenario = 200 * limits::fills;

Origin read_body(std::uint32_t version, FieldReader& in) {
  const DefaultFloatMode mode;
  Origin origin = version == 1 ? read_version_1(in) : read_version_2(in);
  if (!in.at_end()) throw FieldError("there are bytes after its last field");
  if (const std::string misfit = misfit_of(*origin.state, origin.settings); !misfit.empty())
    throw FieldError(misfit);
  return origin;
}

}  // namespace

void write_clock_and_controller(const WorldState& state, FieldWriter& out) {
  out.u64(state.tick);
  out.u8(state.controller ? 1 : 0);
  if (state.controller) out.text(*state.controller);
}

Origin read_opening(FieldReader& in) {
  Origin origin{fitting_in_memory(checked(parse_scenario(in.text(longest_scenario), {}, "its scenario")))};
  WorldState& state = origin.state.emplace(blank_state(origin.settings));
  state.tick = in.u64();
  if (in.flag()) state.controller = in.text(limits::controller_name);
  return origin;
}

std::uint64_t read_row_count(FieldReader& in, StateTable table, const Settings& settings) {
  constexpr double bytes_in_a_row = 100;  // Of an organism or an event, roughly. Terrain has been weighed.
  const std::uint64_t count = in.u64();
  if (count > row_limits(table, settings).most) throw FieldError("a list is longer than its scenario allows");
  if (!is_of_terrain(table) && static_cast<double>(count) * bytes_in_a_row > memory_available())
    throw FieldError("a list is larger than this machine's memory");
  return count;
}

std::vector<std::uint8_t> to_bytes(const Origin& origin) {
  std::vector<std::uint8_t> bytes;
  FieldWriter out(
      [&](std::span<const std::uint8_t> piece) { bytes.insert(bytes.end(), piece.begin(), piece.end()); });
  write_version_2(origin, out);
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
  write_container(path, [&](FieldWriter& out) { write_version_2(origin, out); });
}

Origin read(const std::filesystem::path& path) {
  Origin origin;
  read_container(path, [&](std::uint32_t version, FieldReader& in) {
    try {
      origin = read_body(version, in);
    } catch (const InputError& fault) {
      throw InputError(fmt::format("{}: {}", path.string(), fault.what()));
    }
  });
  return origin;
}

std::string fingerprint(const Origin& origin) {
  return hash_fields([&](FieldWriter& out) {
    out.text(lasting_scenario_text(origin.settings));
    write_state_as_version_1(origin, out);
    for (const SavedField& field : origin.state->fields) {
      if (field.section->hashed == Hashed::as_declared) hash_declared(field, origin.settings, out);
    }
  });
}

}  // namespace loam::checkpoint
