#include "sim/particles/terrain.hpp"

#include <fmt/format.h>

#include "core/bitmap.hpp"
#include "sim/particles/generation/caverns.hpp"
#include "sim/settings/map.hpp"

namespace loam {
namespace {

std::ptrdiff_t offset_of(CellCoord cell, const CellGrid& cells) {
  return std::ptrdiff_t{cell.y} * cells.width() + cell.x;
}

std::optional<CellCoord> first_stray_motion(const ParticleGrid& grid) {
  std::optional<CellCoord> stray;
  grid.cells.for_each_chunk([&](ChunkCoord chunk) {
    for (int y = 0; y < chunk_side && !stray; ++y) {
      const CellRow& row = grid.cells.chunk(chunk)[y];
      const Mask moving = grid.motions[chunk].any(y);
      if (moving == all_bits && std::equal(row.begin() + 1, row.end(), row.begin()) &&
          grid.materials.is(row[0], kinds::mobile))
        continue;
      for_each_bit(moving, [&](int x) {
        if (!stray && !grid.materials.is(row[x], kinds::mobile)) stray = cell_of(chunk, x, y);
      });
    }
  });
  return stray;
}

void lay_map(const Map& map, ParticleGrid& grid) {
  std::vector<Cell> legend;
  legend.reserve(map.legend.size());
  for (const std::string& name : map.legend) legend.push_back(grid.materials.find(name));
  for (auto y = static_cast<int>(map.rows.size()); const std::string& row : map.rows) {
    --y;
    for_each_run(row, [&](std::size_t first, std::size_t length, std::size_t index) {
      const Cell material = legend[index];
      if (material == grid.materials.air()) return;
      grid.book(&Account::generated, grid.materials.air(), material, static_cast<std::int64_t>(length));
      for (auto x = static_cast<int>(first), end = static_cast<int>(first + length); x < end;) {
        const CellCoord start{x, y};
        const int count = std::min(end - x, chunk_side - start.column());
        const Mask columns = all_bits >> (chunk_side - count) << start.column();
        std::fill_n(&grid.cells[start], count, material);
        if (grid.materials.is(material, kinds::mobile))
          grid.motions[start.chunk()].set(start.row(), columns, MotionState::fresh);
        grid.activity.record(start.chunk(), {bit(start.row()), columns}, grid.materials.kind(material));
        x += count;
      }
    });
  }
}

}  // namespace

Terrain::Terrain(const Settings& settings, const Clock& clock, KernelChoice choice, bool may_sleep,
                 jobs::Executor& executor)
    : grid(settings, clock, may_sleep, executor), painter(grid, settings.terrain->fills) {
  if (choice.kernel == Kernel::tuned) {
    tuned.emplace(grid, choice.isa, executor.threads());
  } else {
    reference.emplace(grid);
  }
}

void Terrain::create(const TerrainSettings& settings, jobs::Executor& executor) {
  if (settings.generator == Generator::caverns) generate_caverns(settings.caverns, grid, executor);
  lay_map(settings.map, grid);
  painter.paint_due(executor);
}

TerrainSummary Terrain::summary() const {
  TerrainSummary summary{std::vector<std::uint64_t>(materials().size()), awake_chunks(),
                         grid.activity.settled_tick()};
  for (Cell cell = 0; cell < materials().wall(); ++cell)
    summary.counts[materials().listed_at(cell)] = count(cell);
  return summary;
}

std::vector<std::uint8_t> Terrain::listed_cells() const {
  std::vector<std::uint8_t> listed(offset_of({0, grid.cells.height()}, grid.cells));
  for_each_row(grid.cells, [&](CellCoord start, std::span<const Cell> row) {
    std::ranges::transform(row, listed.begin() + offset_of(start, grid.cells),
                           [&](Cell cell) { return materials().listed_at(cell); });
  });
  return listed;
}

void Terrain::restore_cells(std::span<const std::uint8_t> listed) {
  for_each_row(grid.cells, [&](CellCoord start, std::span<Cell> row) {
    std::ranges::transform(listed.subspan(offset_of(start, grid.cells), row.size()), row.begin(),
                           [&](std::uint8_t index) { return materials().number_of(index); });
  });
  grid.cells.for_each_chunk([&](ChunkCoord chunk) {
    grid.activity.record(chunk, {all_bits, all_bits}, kinds::mobile);
    ChunkActivity& it = grid.activity[chunk];
    it.contents = contents::anything;
    it.resting_rows = it.held_up_rows = all_bits;
    it.fluid = it.hanging = {all_bits, all_bits};
  });
}

void Terrain::set_cells(std::span<const std::uint8_t> listed) {
  for_each_row(grid.cells, [&](CellCoord start, std::span<const Cell> row) {
    for (int x = 0; std::cmp_less(x, row.size()); ++x) {
      const Cell material = materials().number_of(listed[offset_of(start, grid.cells) + x]);
      if (material == row[x]) continue;
      grid.book(&Account::filled, row[x], material);
      grid.put(start + Offset{x, 0}, material);
    }
  });
}

std::vector<Violation> Terrain::validate(const Settings& settings) const {
  std::vector<Violation> broken;
  PerCell<std::uint64_t> counts{};
  grid.cells.for_each_chunk([&](ChunkCoord chunk) {
    const int columns = grid.cells.columns_in(chunk);
    for (int y = 0; y < grid.cells.rows_in(chunk); ++y) {
      const auto row = std::span(grid.cells.row(chunk, y)).first(columns);
      // Most rows hold one material, and counting cell by cell is several times slower.
      if (std::equal(row.begin() + 1, row.end(), row.begin())) {
        counts[row[0]] += row.size();
      } else {
        for (const Cell cell : row) ++counts[cell];
      }
      if (!broken.empty() || std::ranges::max(row) < materials().wall()) continue;
      const CellCoord place =
          cell_of(chunk, static_cast<int>(std::ranges::max_element(row) - row.begin()), y);
      broken.push_back({"every cell is a material",
                        fmt::format("cell ({}, {}) holds number {}", place.x, place.y, at(place))});
    }
  });
  for (Cell cell = 0; cell < materials().wall(); ++cell) {
    if (const auto source = field_used_while_off<Account>(grid.ledger[cell], settings); !source.empty()) {
      broken.push_back({std::string(unused_while_off),
                        fmt::format("the ledger of {} has a value for {}", materials()[cell].name, source)});
    }
    if (counts[cell] == count(cell)) continue;
    std::string detail = fmt::format("{} has {} cells, but its ledger says {}:", materials()[cell].name,
                                     counts[cell], static_cast<std::int64_t>(count(cell)));
    Account::for_each_field(
        [&](FieldId source, std::int64_t gain) {
          if (source.section->is_on(settings)) detail += fmt::format(" {:+} {}", gain, source.name);
        },
        grid.ledger[cell]);
    broken.push_back({"each material balances", detail});
  }
  if (const auto cell = first_stray_motion(grid)) {
    broken.push_back(
        {"only what can move has a motion state", fmt::format("cell ({}, {}) has one", cell->x, cell->y)});
  }
  if (grid.activity.settled_tick() > grid.clock.tick) {
    broken.push_back({"the last change is not in the future",
                      fmt::format("it is at tick {}", grid.activity.settled_tick())});
  }
  return broken;
}

}  // namespace loam
