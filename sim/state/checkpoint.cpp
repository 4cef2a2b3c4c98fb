#include "sim/state/checkpoint.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/float_mode.hpp"
#include "core/hash.hpp"
#include "loam/error.hpp"
#include "loam/scenario.hpp"
#include "sim/settings/atlas.hpp"
#include "sim/settings/check.hpp"
#include "sim/settings/limits.hpp"
#include "sim/settings/memory.hpp"
#include "sim/settings/writer.hpp"
#include "sim/state/formats.hpp"

namespace loam::checkpoint {
namespace {

constexpr std::size_t longest_scenario = 200 * limits::fills + 3 * limits::map_cells;

StoredWorld read_body(std::uint32_t version, FieldReader& in) {
  const DefaultFloatMode mode;
  StoredWorld stored = version == 1 ? read_version_1(in) : read_version_2(in);
  if (!in.at_end()) throw FieldError("there are bytes after its last field");
  return stored;
}

// Whatever goes wrong in `use` too is reported with the file's name.
void use_body(std::string_view name, std::uint32_t version, FieldReader& in,
              FunctionRef<void(StoredWorld&)> use) {
  try {
    StoredWorld stored = read_body(version, in);
    use(stored);
  } catch (const InputError& fault) {
    throw InputError(fmt::format("{}: {}", name, fault.what()));
  }
}

void read_file(const std::filesystem::path& path, FunctionRef<void(StoredWorld&)> use) {
  read_container(path,
                 [&](std::uint32_t version, FieldReader& in) { use_body(path.string(), version, in, use); });
}

}  // namespace

void write_clock_and_controller(const WorldState& state, FieldWriter& out) {
  out.u64(state.tick);
  out.u8(state.controller ? 1 : 0);
  if (state.controller) out.text(*state.controller);
}

void read_opening(FieldReader& in, StoredWorld& stored) {
  stored.settings =
      fitting_in_memory(checked(parse_scenario(in.text(longest_scenario), {}, "its scenario", nullptr)));
  stored.state.tick = in.u64();
  if (in.flag()) stored.state.controller = in.text(limits::controller_name);
}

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
  return upgraded(read_body(version, in));
}

void write(const std::filesystem::path& path, const Origin& origin) {
  write_container(path, [&](FieldWriter& out) { write_version_2(origin, out); });
}

Origin read(const std::filesystem::path& path) {
  Origin origin;
  read_file(path, [&](StoredWorld& stored) { origin = upgraded(std::move(stored)); });
  return origin;
}

std::string packed(const Origin& origin) {
  return packed_container([&](FieldWriter& out) { write_version_2(origin, out); });
}

Origin unpacked(std::string_view file) {
  const std::string name = "the saved world";
  Origin origin;
  unpack_container(file, name, [&](std::uint32_t version, FieldReader& in) {
    use_body(name, version, in, [&](StoredWorld& stored) { origin = upgraded(std::move(stored)); });
  });
  return origin;
}

std::string fingerprint(const std::filesystem::path& path, const Settings& settings) {
  return hash_fields([&](FieldWriter& out) {
    out.text(lasting_scenario_text(settings));
    read_file(path, [&](const StoredWorld& stored) { write_state_as_version_1(stored, out); });
  });
}

}  // namespace loam::checkpoint
