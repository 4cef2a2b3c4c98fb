#include "sim/particles/terrain.hpp"

#include <fmt/format.h>

#include "sim/particles/caverns.hpp"

namespace loam {

Terrain::Terrain(const Settings& settings, bool may_sleep, const ParticleKernel& kernel, const Clock& clock)
    : ground(settings, clock, may_sleep),
      painter(ground, settings.terrain->fills),
      chemistry(ground, kernel),
      mover(ground, kernel) {}

Terrain::Terrain(const Settings& settings, const Options& options, Isa isa, const Clock& clock)
    : Terrain(settings, options.sleep,
              options.kernel == Kernel::tuned ? tuned_particle_kernel(isa) : reference_particle_kernel(),
              clock) {}

void Terrain::create(const TerrainSettings& settings, jobs::Executor& executor) {
  if (settings.generator == Generator::caverns) generate_caverns(settings.caverns, ground, executor);
  painter.paint_due(executor);
}

void Terrain::dig(CellCoord cell) {
  const Cell dug = at(cell);
  ground.commit({cell, cell, {dug, dug}, {dug, materials().air()}});
  ground.book(Source::dug, dug, materials().air());
}

TerrainSummary Terrain::summary() const {
  TerrainSummary summary{std::vector<std::uint64_t>(materials().size()), awake_chunks(),
                         ground.activity.settled_tick()};
  for (Cell cell = 0; cell < materials().wall(); ++cell)
    summary.counts[materials().listed_at(cell)] = count(cell);
  return summary;
}

std::vector<Violation> Terrain::validate() const {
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
    if (counts[cell] == count(cell)) continue;
    std::string detail = fmt::format("{} has {} cells, but its ledger says {}:", materials()[cell].name,
                                     counts[cell], static_cast<std::int64_t>(count(cell)));
    for (std::size_t i = 0; i < source_names.size(); ++i) {
      detail += fmt::format(" {:+} {}", ground.ledger[cell].gains[i], source_names[i]);
    }
    broken.push_back({"each material balances", detail});
  }
  if (ground.activity.settled_tick() > ground.clock.tick) {
    broken.push_back({"the last change is not in the future",
                      fmt::format("it is at tick {}", ground.activity.settled_tick())});
  }
  return broken;
}

}  // namespace loam
