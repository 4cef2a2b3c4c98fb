// Each chunk is a job: strata, then caves, then ore. Ore only ever replaces dirt or stone, and gold also
// replaces ruby, so the veins that spill into another chunk can follow serially and no border shows.

#include "sim/particles/generation/caverns.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "core/bitmap.hpp"
#include "jobs/job_buffers.hpp"
#include "sim/particles/generation/caves.hpp"
#include "sim/settings/built_ins.hpp"

namespace loam {
namespace {

enum CavernKey : std::uint8_t { hills, bumps, gold_key, ruby_key };

std::vector<int> surface_of(const CavernSettings& settings, const ParticleGrid& grid) {
  const Dice dice = grid.dice.with(Purpose::caverns);
  const Noise broad(dice.with(hills), 72, 1);
  const Noise fine(dice.with(bumps), 17, 1);
  const double height = grid.cells.height();
  std::vector<int> surface(grid.cells.width());
  for (int x = 0; x < grid.cells.width(); ++x) {
    const double roll = settings.roll * (0.85 * broad.along(x) + 0.15 * fine.along(x));
    surface[x] = static_cast<int>(std::clamp(settings.surface * height + roll, 0.0, height));
  }
  return surface;
}

class CavernGenerator {
 public:
  CavernGenerator(const CavernSettings& settings, ParticleGrid& grid)
      : settings_(settings),
        grid_(grid),
        surface_(surface_of(settings, grid)),
        caves_(settings, grid, surface_) {}

  // A job is a column of chunks.
  void run(jobs::Executor& executor) {
    const auto columns = static_cast<std::size_t>(grid_.cells.chunk_columns());
    spills_.prepare(columns);
    tallies_.prepare(columns);
    executor.for_each(columns, [&](std::size_t job) { generate_column(job); });
    tallies_.drain(
        [&](const Tally& tally) { grid_.book(&Account::generated, air_, tally.cell, tally.count); });
    spills_.drain([&](CellCoord place) {
      const Cell before = grid_.cells[place];
      place_gold(grid_.cells[place]);
      grid_.book(&Account::generated, before, grid_.cells[place]);
    });
  }

 private:
  struct Tally {
    Cell cell;
    std::int64_t count;
  };

  void generate_column(std::size_t job) {
    std::vector<Cell> used{dirt_, stone_, gold_, ruby_};
    for (const char* name : cave_materials) {
      if (settings_.caves) used.push_back(grid_.materials.find(name));
    }
    for (ChunkCoord chunk{static_cast<int>(job), 0}; chunk.y < grid_.cells.chunk_rows(); ++chunk.y) {
      lay_strata(chunk);
      if (settings_.caves) caves_.carve(chunk, grid_.cells.chunk(chunk));
      for (int row = 0; row < grid_.cells.rows_in(chunk); ++row) lay_ore(chunk, row, spills_[job]);
      for (const Cell cell : used) tallies_[job].push_back({cell, count_in(chunk, cell)});
      if (settings_.caves) freshen(chunk);
      grid_.activity.record_edit(chunk, {all_bits, all_bits}, kinds::mobile);
    }
  }

  void freshen(ChunkCoord chunk) {
    for (int row = 0; row < chunk_side; ++row) {
      Mask mobile = 0;
      for (int column = 0; const Cell cell : grid_.cells.chunk(chunk)[row])
        mobile |= Mask{grid_.materials.is(cell, kinds::mobile)} << column++;
      if (mobile != 0) grid_.motions[chunk].set(row, mobile, MotionState::fresh);
    }
  }

  std::int64_t count_in(ChunkCoord chunk, Cell wanted) const {
    std::array<std::uint8_t, chunk_side> by_column{};
    for (const CellRow& row : grid_.cells.chunk(chunk)) {
      for (int column = 0; column < chunk_side; ++column)
        by_column[column] += static_cast<std::uint8_t>(row[column] == wanted);
    }
    return std::accumulate(by_column.begin(), by_column.end(), 0);
  }

  // The top cell of the grid has depth 0.
  int depth_of(CellCoord cell) const { return surface_[cell.x] - 1 - cell.y; }

  void lay_strata(ChunkCoord chunk) {
    const int columns = grid_.cells.columns_in(chunk);
    const CellCoord corner = cell_of(chunk, 0, 0);
    const int all_stone_below =
        std::ranges::min(std::span(surface_).subspan(corner.x, columns)) - settings_.dirt_depth;
    for (int y = 0; y < grid_.cells.rows_in(chunk); ++y) {
      CellRow& row = grid_.cells.chunk(chunk)[y];
      std::fill_n(row.begin(), columns, stone_);
      for (int x = 0; corner.y + y >= all_stone_below && x < columns; ++x) {
        const int depth = depth_of(cell_of(chunk, x, y));
        if (depth < settings_.dirt_depth) row[x] = depth < 0 ? air_ : dirt_;
      }
    }
  }

  void lay_ore(ChunkCoord chunk, int row, std::vector<CellCoord>& spills) {
    const CellCoord start = cell_of(chunk, 0, row);
    const Mask inside = all_bits >> (chunk_side - grid_.cells.columns_in(chunk));
    const Dice dice = dice_.with(start.x, start.y);
    if (start.y + settings_.ruby_until >= settings_.surface * grid_.cells.height() - settings_.roll - 2) {
      for_each_bit(dice.with(ruby_key).chances(settings_.ruby_chance) & inside, [&](int column) {
        const int depth = depth_of({start.x + column, start.y});
        Cell& cell = grid_.cells.chunk(chunk)[row][column];
        if (depth >= settings_.ruby_from && depth <= settings_.ruby_until && is_rock(cell)) cell = ruby_;
      });
    }
    const Dice veins = dice.with(gold_key);
    for_each_bit(veins.chances(settings_.gold_chance) & inside, [&](int column) {
      const CellCoord seed{start.x + column, start.y};
      if (depth_of(seed) >= settings_.gold_from) lay_vein(seed, veins.with(chunk_side + column), spills);
    });
  }

  void lay_vein(CellCoord seed, Dice dice, std::vector<CellCoord>& spills) {
    place_gold(grid_.cells[seed]);
    const auto taken_below = static_cast<std::uint32_t>(settings_.vein_chance * 0x1p24);
    for (int tries = dice.between(settings_.vein_min_tries, settings_.vein_max_tries); tries > 0; --tries) {
      const Dice roll = dice.with(tries);
      const int around = roll.between(0, 8);
      // A try that is not taken lands on the seed, which spares a branch that nobody could predict.
      const int scale = (roll.bits() & 0xffffff) < taken_below ? 1 : 0;
      const CellCoord place = seed + Offset{(around % 3 - 1) * scale, (around / 3 - 1) * scale};
      if (place.chunk() == seed.chunk()) {
        place_gold(grid_.cells[place]);
      } else if (grid_.cells.contains(place)) {
        spills.push_back(place);
      }
    }
  }

  bool is_rock(Cell cell) const { return cell == stone_ || cell == dirt_; }
  void place_gold(Cell& cell) const { cell = under_gold_[cell]; }

  PerCell<Cell> tabulate_under_gold() const {
    PerCell<Cell> becomes{};
    std::iota(becomes.begin(), becomes.end(), 0);
    becomes[stone_] = becomes[dirt_] = becomes[ruby_] = gold_;
    return becomes;
  }

  const CavernSettings& settings_;
  ParticleGrid& grid_;
  std::vector<int> surface_;
  Caves caves_;
  Dice dice_ = grid_.dice.with(Purpose::caverns, gold_key);
  Cell air_ = grid_.materials.air();
  Cell dirt_ = grid_.materials.find("dirt");
  Cell stone_ = grid_.materials.find("stone");
  Cell gold_ = grid_.materials.find("gold");
  Cell ruby_ = grid_.materials.find("ruby");
  PerCell<Cell> under_gold_ = tabulate_under_gold();
  jobs::JobBuffers<CellCoord> spills_;
  jobs::JobBuffers<Tally> tallies_;
};

}  // namespace

void generate_caverns(const CavernSettings& settings, ParticleGrid& grid, jobs::Executor& executor) {
  CavernGenerator(settings, grid).run(executor);
}

}  // namespace loam
