#pragma once

#include <optional>
#include <span>

#include "sim/particles/generation/noise.hpp"
#include "sim/particles/grid/particle_grid.hpp"

namespace loam {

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

}  // namespace loam
