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

std::optional<CellCoord> first_stray_pace(const Ground& ground) {
  std::optional<CellCoord> stray;
  ground.cells.for_each_chunk([&](ChunkCoord chunk) {
    for (int y = 0; y < chunk_side && !stray; ++y) {
      const CellRow& row = ground.cells.chunk(chunk)[y];
      const Mask paced = ground.paces[chunk].any(y);
      if (paced == all_bits && std::equal(row.begin() + 1, row.end(), row.begin()) &&
          ground.materials.is(row[0], kinds::mobile))
        continue;
      for_each_bit(paced, [&](int x) {
        if (!stray && !ground.materials.is(row[x], kinds::mobile)) stray = cell_of(chunk, x, y);
      });
    }
  });
  return stray;
}

void lay_map(const Map& map, Ground& ground) {
  std::vector<Cell> legend;
  legend.reserve(map.legend.size());
  for (const std::string& name : map.legend) legend.push_back(ground.materials.find(name));
  for (auto y = static_cast<int>(map.rows.size()); const std::string& row : map.rows) {
    --y;
    for_each_run(row, [&](std::size_t first, std::size_t length, std::size_t index) {
      const Cell material = legend[index];
      if (material == ground.materials.air()) return;
      ground.book(&Account::generated, ground.materials.air(), material, static_cast<std::int64_t>(length));
      for (auto x = static_cast<int>(first), end = static_cast<int>(first + length); x < end;) {
        const CellCoord start{x, y};
        const int count = std::min(end - x, chunk_side - start.column());
        const Mask columns = all_bits >> (chunk_side - count) << start.column();
        std::fill_n(&ground.cells[start], count, material);
        if (ground.materials.is(material, kinds::mobile))
          ground.paces[start.chunk()].set(start.row(), columns, Pace::fresh);
        ground.activity.record_edit(start.chunk(), {bit(start.row()), columns},
                                    ground.materials.kind(material));
        x += count;
      }
    });
  }
}

}  // namespace

Terrain::Terrain(const Settings& settings, const Clock& clock, KernelChoice choice, bool may_sleep,
                 jobs::Executor& executor)
    : ground(settings, clock, may_sleep, executor), painter(ground, settings.terrain->fills) {
  if (choice.kernel == Kernel::tuned) {
    tuned.emplace(ground, choice.isa, executor.threads());
  } else {
    reference.emplace(ground);
  }
}

void Terrain::create(const TerrainSettings& settings, jobs::Executor& executor) {
  if (settings.generator == Generator::caverns) generate_caverns(settings.caverns, ground, executor);
  lay_map(settings.map, ground);
  painter.paint_due(executor);
}

void Terrain::clear(CellCoord cell) {
  ground.put(cell, materials().air());
  ground.activity.note_edit(cell.chunk(), Change::at(cell));
}

TerrainSummary Terrain::summary() const {
  TerrainSummary summary{std::vector<std::uint64_t>(materials().size()), awake_chunks(),
                         ground.activity.settled_tick()};
  for (Cell cell = 0; cell < materials().wall(); ++cell)
    summary.counts[materials().listed_at(cell)] = count(cell);
  return summary;
}

std::vector<std::uint8_t> Terrain::listed_cells() const {
  std::vector<std::uint8_t> listed(offset_of({0, ground.cells.height()}, ground.cells));
  for_each_row(ground.cells, [&](CellCoord start, std::span<const Cell> row) {
    std::ranges::transform(row, listed.begin() + offset_of(start, ground.cells),
                           [&](Cell cell) { return materials().listed_at(cell); });
  });
  return listed;
}

void Terrain::restore_cells(std::span<const std::uint8_t> listed) {
  for_each_row(ground.cells, [&](CellCoord start, std::span<Cell> row) {
    std::ranges::transform(listed.subspan(offset_of(start, ground.cells), row.size()), row.begin(),
                           [&](std::uint8_t index) { return materials().number_of(index); });
  });
  ground.cells.for_each_chunk([&](ChunkCoord chunk) {
    ground.activity.record_edit(chunk, {all_bits, all_bits}, kinds::mobile);
    ChunkActivity& it = ground.activity[chunk];
    it.contents = contents::anything;
    it.resting_rows = it.held_up_rows = all_bits;
    it.wet = it.hanging = {all_bits, all_bits};
  });
}

std::vector<Violation> Terrain::validate(const Settings& settings) const {
  std::vector<Violation> broken;
  PerCell<std::uint64_t> counts{};
  ground.cells.for_each_chunk([&](ChunkCoord chunk) {
    const int columns = ground.cells.columns_in(chunk);
    for (int y = 0; y < ground.cells.rows_in(chunk); ++y) {
      const auto row = std::span(ground.cells.row(chunk, y)).first(columns);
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
    if (const auto source = field_used_while_off<Account>(ground.ledger[cell], settings); !source.empty()) {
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
        ground.ledger[cell]);
    broken.push_back({"each material balances", detail});
  }
  if (const auto cell = first_stray_pace(ground)) {
    broken.push_back(
        {"only what can move has a pace", fmt::format("cell ({}, {}) has one", cell->x, cell->y)});
  }
  if (ground.activity.settled_tick() > ground.clock.tick) {
    broken.push_back({"the last change is not in the future",
                      fmt::format("it is at tick {}", ground.activity.settled_tick())});
  }
  return broken;
}

}  // namespace loam
