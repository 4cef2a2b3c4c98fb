// Incremental connected components: a binary tree of tiles joins the pieces that the chunks hold, and keeps
// the result while they sleep. A changed chunk costs one join for each level, so a drip into an ocean never
// looks at the ocean. All of this is a cache.
//
// The levels are joined in tiers of three. A tier is a phase, and a job is a tile of its top level.

#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "jobs/atomic_bitmap.hpp"
#include "jobs/block_pool.hpp"
#include "jobs/chunk_graph.hpp"
#include "sim/particles/pressure/tile.hpp"

namespace loam {

// A component that may have to move.
struct UnevenComponent {
  UnevenComponent(const ParticleGrid& grid, PieceRef whole);

  PieceRef piece;
  CellCoord first;       // Of its lowest row, the leftmost.
  ChunkCoord low, high;  // Its moves are likely to stay within these.
};

class ComponentTree {
 public:
  ComponentTree(ParticleGrid& grid, Isa isa, unsigned workers);

  // A stage that looks at a chunk again if it has changed since pressure last acted.
  bool label(const jobs::Visit& visit);

  // The phases after that, for each tier from the lowest. The plan counts the jobs.
  std::size_t tier_count() const { return tiers_.size(); }
  std::size_t plan_joins(std::size_t tier);
  void join(std::size_t tier, std::size_t job, std::size_t worker);
  // Then these are the uneven components that lie in part in such a chunk. They last until the next join.
  void for_each_uneven(auto visit) const {
    for (const Worker& worker : workers_) {
      if (worker.tick == grid_.clock.tick) std::ranges::for_each(worker.uneven, visit);
    }
  }

  // Outside the world it is dry.
  const Tile& tile_of(ChunkCoord chunk) const { return levels_.front().at(chunk.x, chunk.y); }

  std::uint64_t held_bytes() const;

 private:
  static constexpr std::size_t levels_per_tier = 3;
  // What has happened to a tile since the one above it last looked.
  static constexpr std::uint8_t has_new_ports = 1;  // Or has lost some.
  static constexpr std::uint8_t holds_uneven = 2;   // Of a chunk: a whole component.

  struct Level {
    int x_shift;
    int y_shift;
    int columns;
    int rows;
    PageVector<Tile> tiles;  // All 0 is dry.
    std::vector<std::uint8_t> flags;

    std::uint32_t index_of(int x, int y) const { return static_cast<std::uint32_t>(x * rows + y); }
    CellCoord corner_of(int x, int y) const { return cell_of({x << x_shift, y << y_shift}, 0, 0); }
    const Tile& at(int x, int y) const;
  };

  struct Tier {
    std::size_t bottom, top;  // Levels.
    jobs::AtomicBitmap due;   // Tiles of the top one.
  };

  struct alignas(128) Worker {
    std::uint64_t tick = 0;  // In which it found these:
    List<UnevenComponent, 256> uneven;
    TileBuilder builder;
    List<std::uint32_t> parents;
    List<std::uint32_t> joined;
  };

  void report(std::size_t tier, int x, int y, std::uint8_t flags);
  bool rejoin(const Tier& tier, std::size_t height, int x, int y, Worker& worker);
  static void join_halves(const Tile& both, const Tile& first, const Tile& second, bool side_by_side,
                          Worker& worker);
  bool store(const TileBuilder& builder, Level& level, int x, int y);
  void add_uneven(const Tile& tile, Worker& worker) const;

  ParticleGrid& grid_;
  LabelKernel* label_kernel_;
  jobs::BlockPool pool_;
  std::vector<Level> levels_;  // From single chunks up.
  std::vector<Tier> tiers_;
  List<std::uint32_t> jobs_;
  std::vector<Worker> workers_;
};

}  // namespace loam
