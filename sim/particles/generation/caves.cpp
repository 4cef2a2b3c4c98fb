#include "sim/particles/generation/caves.hpp"

#include <algorithm>
#include <cmath>

namespace loam {
namespace {

enum CaveKey : std::uint8_t { sites = 16, tunnels, shafts, warp_across, warp_up };

// A chamber's wall lies where its measure is 1. Tunnels keep out of a sound bowl up to this measure.
constexpr double rim = 1.7;
constexpr double sound_bowls = 0.75;
constexpr double warp = 0.2;  // In cave sizes.

}  // namespace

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

}  // namespace loam
