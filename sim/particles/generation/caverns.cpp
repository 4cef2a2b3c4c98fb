// Each chunk is a job: strata, then caves, then ore. Ore only ever replaces dirt or stone, and gold also
// replaces ruby, so the veins that spill into another chunk can follow serially and no border shows.

#include "sim/particles/generation/caverns.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <numeric>
#include <optional>
#include <span>
#include <utility>

#include "core/bitmap.hpp"
#include "core/chunk_coord.hpp"
#include "core/dice.hpp"
#include "jobs/job_buffers.hpp"
#include "sim/particles/grid/particle_grid.hpp"
#include "sim/settings/built_ins.hpp"

namespace loam {
namespace {

// Smooth value noise in [-1, 1]: a draw at each whole coordinate, and an S-curve between them.
class Noise {
 public:
  // Features are about so many cells wide and high.
  Noise(Dice dice, double width, double height) : dice_(dice), width_(width), height_(height) {}

  double along(int x) const {
    const Blend across = blend(x, width_);
    return mix(knot(across.knot, 0), knot(across.knot + 1, 0), across.share);
  }

  // Calls visit(row, values) for each row of a chunk. It draws only at the knots.
  template <class Visit>
  void over(ChunkCoord chunk, Visit visit) const {
    using Row = std::array<double, chunk_side>;
    const auto row_of_knots = [&](int knot_y) {
      Row row;
      std::array<double, 2> knots{};
      for (int column = 0, last = -1; column < chunk_side; ++column) {
        const Blend across = blend(chunk.x * chunk_side + column, width_);
        if (std::exchange(last, across.knot) != across.knot)
          knots = {knot(last, knot_y), knot(last + 1, knot_y)};
        row[column] = mix(knots[0], knots[1], across.share);
      }
      return row;
    };
    Row below{};
    Row above{};
    for (int row = 0, last = -1; row < chunk_side; ++row) {
      const Blend upward = blend(chunk.y * chunk_side + row, height_);
      if (std::exchange(last, upward.knot) != upward.knot) {
        below = row_of_knots(last);
        above = row_of_knots(last + 1);
      }
      Row values;
      for (int column = 0; column < chunk_side; ++column)
        values[column] = mix(below[column], above[column], upward.share);
      visit(row, values);
    }
  }

 private:
  struct Blend {
    int knot;
    double share;
  };

  static Blend blend(int cell, double spacing) {
    const double place = cell / spacing;
    const double t = place - std::floor(place);
    return {static_cast<int>(std::floor(place)), t * t * (3 - 2 * t)};
  }
  static double mix(double a, double b, double share) { return a + (b - a) * share; }
  double knot(int x, int y) const { return dice_.with(x, y).unit() * 2 - 1; }

  Dice dice_;
  double width_;
  double height_;
};

// Carves winding tunnels, and chambers whose bowls hold water, sand, oil, acid or lava. Every cell is a
// pure function of its place, so chunks may be carved in any order.
class Caves {
 public:
  // `surface` gives the first cell of air in each column of the world.
  Caves(const CavernSettings& settings, const ParticleGrid& grid, std::span<const int> surface);

  void carve(ChunkCoord chunk, std::span<CellRow, chunk_side> rows) const;

 private:
  struct Chamber {
    double x, y, half_width, half_height;
    double level;  // What it holds lies below this height.
    Cell content;
    bool is_sound;  // Or a tunnel may drain it.
  };
  using Field = std::array<std::array<float, chunk_side>, chunk_side>;
  // Pushes each cell aside, so that no chamber looks like the ellipse that it is.
  struct Warp {
    Field across, up;
  };

  std::optional<Chamber> chamber_at(int site_x, int site_y) const;
  Cell content_of(Dice dice, double y) const;
  Field field(ChunkCoord chunk, int key, double size) const;
  void carve_chamber(const Chamber& chamber, ChunkCoord chunk, const Warp& bend,
                     std::span<CellRow, chunk_side> rows, std::array<Mask, chunk_side>& sealed) const;

  const CavernSettings& settings_;
  const ParticleGrid& grid_;
  std::span<const int> surface_;
  Dice dice_;
};

enum CaveKey : std::uint8_t { sites = 16, tunnels, shafts, warp_across, warp_up };

// A chamber's wall lies where its measure is 1. Tunnels keep out of a sound bowl up to this measure.
constexpr double rim = 1.7;
constexpr double sound_bowls = 0.75;
constexpr double warp = 0.2;  // In cave sizes.

Caves::Caves(const CavernSettings& settings, const ParticleGrid& grid, std::span<const int> surface)
    : settings_(settings), grid_(grid), surface_(surface), dice_(grid.dice.with(Purpose::caverns)) {}

Cell Caves::content_of(Dice dice, double y) const {
  const MaterialTable& materials = grid_.materials;
  if (y < settings_.lava_height * grid_.cells.height() && dice.with(0).chance(settings_.lava))
    return materials.find("lava");
  double roll = dice.unit();
  for (const auto& [share, name] :
       {std::pair(settings_.lakes, "water"), std::pair(settings_.sand_beds, "sand"),
        std::pair(settings_.oil_pockets, "oil"), std::pair(settings_.acid_pockets, "acid")}) {
    roll -= share;
    if (roll < 0) return materials.find(name);
  }
  return materials.air();
}

// Sites are laid like bricks, twice cave_size wide and cave_size high. Each may hold a chamber.
std::optional<Caves::Chamber> Caves::chamber_at(int site_x, int site_y) const {
  const Dice dice = dice_.with(sites, site_x, site_y);
  const auto between = [&](int key, double low, double high) {
    return low + (high - low) * dice.with(key).unit();
  };
  const double size = settings_.cave_size;
  const double scale = between(0, 0.45, 1);
  const double half_width = size * scale * between(1, 0.6, 0.85);
  const double half_height = size * scale * 0.36;
  const double x = size * (2 * site_x + (site_y & 1) + between(2, 0.3, 1.7));
  const double y = size * (site_y + between(3, 0.15, 0.85));
  const auto column = static_cast<std::size_t>(std::clamp(x, 0.0, static_cast<double>(surface_.size() - 1)));
  if (!dice.with(4).chance(settings_.chambers) || y + half_height > surface_[column] - settings_.dirt_depth)
    return std::nullopt;
  return Chamber{x,
                 y,
                 half_width,
                 half_height,
                 y - half_height * between(5, -0.1, 0.4),
                 content_of(dice.with(6), y),
                 dice.with(7).chance(sound_bowls)};
}

Caves::Field Caves::field(ChunkCoord chunk, int key, double size) const {
  Field sum{};
  const auto add_octave = [&](int octave, double weight) {
    const double height = std::max(size / octave, 2.0);
    Noise(dice_.with(key, octave), 1.6 * height, height).over(chunk, [&](int row, const auto& values) {
      for (int column = 0; column < chunk_side; ++column)
        sum[row][column] += static_cast<float>(values[column] * weight);
    });
  };
  add_octave(1, 1.0);
  add_octave(4, 0.2);
  return sum;
}

void Caves::carve_chamber(const Chamber& chamber, ChunkCoord chunk, const Warp& bend,
                          std::span<CellRow, chunk_side> rows, std::array<Mask, chunk_side>& sealed) const {
  const Cell air = grid_.materials.air();
  const double reach = warp * settings_.cave_size;
  for (int row = 0; row < grid_.cells.rows_in(chunk); ++row) {
    const double y = cell_of(chunk, 0, row).y;
    if (std::abs(y - chamber.y) > rim * chamber.half_height + 1.2 * reach) continue;
    const bool is_filled = y < chamber.level && chamber.content != air;
    for (int column = 0; column < grid_.cells.columns_in(chunk); ++column) {
      const double across =
          (cell_of(chunk, column, 0).x + reach * bend.across[row][column] - chamber.x) / chamber.half_width;
      const double up = (y + reach * bend.up[row][column] - chamber.y) / chamber.half_height;
      const double measure = across * across + up * up;
      if (measure < 1 && (sealed[row] & bit(column)) == 0)
        rows[row][column] = is_filled ? chamber.content : air;
      if (is_filled && measure < (chamber.is_sound ? rim : 1)) sealed[row] |= bit(column);
    }
  }
}

void Caves::carve(ChunkCoord chunk, std::span<CellRow, chunk_side> rows) const {
  const double size = settings_.cave_size;
  const CellCoord corner = cell_of(chunk, 0, 0);
  const auto site = [](double cell, double spacing) { return static_cast<int>(std::floor(cell / spacing)); };
  const Warp bend{field(chunk, warp_across, size / 4), field(chunk, warp_up, size / 3)};
  std::array<Mask, chunk_side> sealed{};
  for (int site_y = site(corner.y, size) - 1; site_y <= site(corner.y + chunk_side, size) + 1; ++site_y) {
    for (int site_x = site(corner.x, 2 * size) - 2; site_x <= site(corner.x + chunk_side, 2 * size) + 1;
         ++site_x) {
      if (const auto chamber = chamber_at(site_x, site_y)) carve_chamber(*chamber, chunk, bend, rows, sealed);
    }
  }

  // A tunnel follows the line where a noise is 0.
  const Field first = field(chunk, tunnels, 0.8 * size);
  const Field second = field(chunk, shafts, 1.2 * size);
  for (int row = 0; row < grid_.cells.rows_in(chunk); ++row) {
    for (int column = 0; column < grid_.cells.columns_in(chunk); ++column) {
      const double away = std::min(std::abs(first[row][column]), 1.6F * std::abs(second[row][column]));
      const bool is_open = away < settings_.tunnels * (1 + 0.5 * bend.across[row][column]);
      if (is_open && (sealed[row] & bit(column)) == 0) rows[row][column] = grid_.materials.air();
    }
  }
}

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
      grid_.activity.record(chunk, {all_bits, all_bits}, kinds::mobile);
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

  // The top cell of the ground has depth 0.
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
