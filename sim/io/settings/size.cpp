#include "sim/io/settings/size.hpp"

#include <fmt/core.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <utility>

#include "core/chunk_coord.hpp"
#include "loam/error.hpp"
#include "loam/events.hpp"
#include "sim/io/settings/check.hpp"
#include "sim/io/settings/key_table.hpp"
#include "sim/io/settings/limits.hpp"
#include "sim/io/text.hpp"

namespace loam {
namespace {

std::uint64_t rows_for(std::uint64_t copies) {
  std::uint64_t best = 1;
  for (std::uint64_t rows = 2; rows * rows <= copies; ++rows) {
    if (copies % rows == 0) best = rows;
  }
  return best;
}

void grow_keys(Settings& settings, double factor, Faults& faults) {
  for_each_table(settings, [&](const std::string& table, const Keys& keys) {
    for (const Key& key : keys) {
      if (key.role != Key::Role::grows) continue;
      if (const auto fault = key.set(std::get<double>(*key.get()) * factor)) {
        faults.add(full_name(table, key.name), *fault);
      }
    }
  });
}

void repeat_fills(std::vector<Fill>& fills, CellCoord tile, int columns, int rows) {
  const std::vector<Fill> scene = fills;
  for (int copy = 1; copy < columns * rows && !scene.empty(); ++copy) {
    for (Fill fill : scene) {
      fill.x += copy % columns * tile.x;
      fill.y += copy / columns * tile.y;
      fills.push_back(std::move(fill));
    }
  }
}

// The tightest limit of this process's cgroup and its ancestors. No limit reads "max", or is huge.
double cgroup_memory() {
  namespace fs = std::filesystem;
  double tightest = limits::largest;
  std::ifstream memberships("/proc/self/cgroup");
  for (std::string line; std::getline(memberships, line);) {
    const std::vector<std::string> fields = split(line, ':');
    fs::path group = fs::path("/sys/fs/cgroup") / fields.at(1);
    for (const fs::path& part : fs::path(fields.at(2))) {
      group /= part.relative_path();
      for (const char* file : {"memory.max", "memory.limit_in_bytes"}) {
        if (double bytes = 0; std::ifstream(group / file) >> bytes) tightest = std::min(tightest, bytes);
      }
    }
  }
  return tightest;
}

}  // namespace

Settings tiled(Settings settings, std::uint64_t copies) {
  if (copies == 1) return settings;
  if (copies == 0 || static_cast<double>(copies) > limits::count) {
    throw InputError(fmt::format("a size is from 1 to {:g}, not {}", limits::count, copies));
  }
  settings = checked(std::move(settings));
  const auto rows = static_cast<int>(rows_for(copies));
  const int columns = static_cast<int>(copies) / rows;
  const double tile_width = std::exchange(settings.width, settings.width * columns);
  const double tile_height = std::exchange(settings.height, settings.height * rows);

  Faults faults(fmt::format("at size {} ({} x {})", copies, columns, rows));
  grow_keys(settings, static_cast<double>(copies), faults);
  if (settings.terrain && settings.terrain->fills.size() * copies > limits::fills) {
    faults.add("terrain.fill",
               fmt::format("there are more than the limit of {}", with_commas(limits::fills)));
  }
  check(settings, faults);
  faults.raise();
  if (settings.terrain) {
    repeat_fills(settings.terrain->fills, {static_cast<int>(tile_width), static_cast<int>(tile_height)},
                 columns, rows);
  }
  return settings;
}

std::uint64_t content_bytes(std::uint64_t organisms, std::uint64_t resources, std::uint64_t events) {
  return 150 * organisms + 90 * resources + sizeof(Event) * events;
}

double memory_needed(const Settings& settings) {
  constexpr double per_chunk = 1.2 * chunk_side * chunk_side;
  double bytes = 0;
  if (const auto& life = settings.life) {
    // The first tick may bring more food than creation does.
    const double spawned = life->resources.spawn_rate * settings.timestep;
    const double food = std::min(static_cast<double>(life->resources.initial_count) + spawned,
                                 static_cast<double>(life->resources.max_count));
    bytes += static_cast<double>(content_bytes(life->organisms.initial_count,
                                               static_cast<std::uint64_t>(food), life->events.capacity));
  }
  if (settings.terrain) {
    // The grid has a ring of spare chunks, which outweighs a thin world.
    bytes += per_chunk * (chunks_to_cover(static_cast<int>(settings.width)) + 2) *
             (chunks_to_cover(static_cast<int>(settings.height)) + 2);
  }
  return bytes;
}

double memory_available() {
  static const double machine =
      std::min(cgroup_memory(), static_cast<double>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE)));
  double bytes = machine;
  for (const auto resource : {RLIMIT_AS, RLIMIT_DATA}) {
    if (rlimit limit{}; getrlimit(resource, &limit) == 0)
      bytes = std::min(bytes, static_cast<double>(limit.rlim_cur));
  }
  return bytes;
}

void require_memory(double bytes, std::string_view what) {
  if (bytes <= memory_available()) return;
  throw InputError(fmt::format("{} needs about {} of memory, and this process may use {}", what,
                               with_prefix(bytes, "B"), with_prefix(memory_available(), "B")));
}

Settings fitting_in_memory(Settings settings) {
  require_memory(memory_needed(settings), "this world");
  return settings;
}

}  // namespace loam
