// The same scene several times over: --size.

#include <fmt/format.h>

#include <utility>

#include "core/chunk_coord.hpp"
#include "loam/scenario.hpp"
#include "sim/settings/check.hpp"
#include "sim/settings/inheritance.hpp"
#include "sim/settings/limits.hpp"
#include "sim/settings/map.hpp"
#include "sim/settings/sections.hpp"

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
      // Species have taken their counts from there already.
      if (has_species(settings) && key.name.starts_with("organisms.")) continue;
      if (const auto fault = key.set(std::get<double>(*key.get()) * factor)) {
        faults.add(full_name(table, key.name), *fault);
      }
    }
  });
}

void stretch_regions(std::vector<Species>& all, int columns, int rows) {
  for (Species& species : all) {
    if (!species.region) continue;
    const auto [x, y, width, height] = *species.region;
    species.region = Region{x * columns, y * rows, width * columns, height * rows};
  }
}

void repeat_patches(std::vector<Patch>& patches, double tile_width, double tile_height, int columns,
                    int rows) {
  const std::vector<Patch> scene = patches;
  for (int copy = 1; copy < columns * rows && !scene.empty(); ++copy) {
    const int column = copy % columns;
    const int row = copy / columns;
    for (Patch patch : scene) {
      patch.region.x += column * tile_width;
      patch.region.y += row * tile_height;
      patches.push_back(patch);
    }
  }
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

  if (CellSettings& cells = settings.cells; !cells.start.empty()) {
    cells.tile_width = cells.tile_width.value_or(static_cast<std::uint64_t>(tile_width));
    cells.tile_height = cells.tile_height.value_or(static_cast<std::uint64_t>(tile_height));
  }

  Faults faults(fmt::format("at size {} ({} x {})", copies, columns, rows));
  grow_keys(settings, static_cast<double>(copies), faults);
  if (settings.life) {
    stretch_regions(settings.life->species, columns, rows);
    check_count("resources.patch", settings.life->resources.patches.size() * copies, limits::patches, faults);
  }
  if (settings.terrain)
    check_count("terrain.fill", settings.terrain->fills.size() * copies, limits::fills, faults);
  const bool has_map = settings.terrain && !settings.terrain->map.rows.empty();
  if (const auto fault = fault_of_cell_count(settings.width * settings.height); has_map && !fault.empty())
    faults.add("terrain.map", fault);
  check(settings, faults);
  faults.raise();
  if (settings.life) repeat_patches(settings.life->resources.patches, tile_width, tile_height, columns, rows);
  if (settings.terrain) {
    repeat_fills(settings.terrain->fills, {static_cast<int>(tile_width), static_cast<int>(tile_height)},
                 columns, rows);
  }
  if (has_map) {
    settings.terrain->map = repeated(settings.terrain->map, static_cast<std::size_t>(tile_width),
                                     static_cast<std::size_t>(tile_height), columns, rows);
  }
  return settings;
}

WrittenSettings tiled(WrittenSettings written, std::uint64_t copies) {
  written.settings = tiled(std::move(written.settings), copies);
  if (copies == 1 || !has_species(written.settings)) return written;
  std::erase_if(written.inherited, [](const std::string& key) { return key.ends_with("_count"); });
  OrganismSettings& unused = written.settings.life->organisms;
  unused.initial_count = OrganismSettings{}.initial_count;
  unused.max_count.reset();
  return written;
}

}  // namespace loam
