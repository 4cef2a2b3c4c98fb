// What organisms look for in the terrain, as bit planes: the walls, and each list of materials that a species
// eats or flees. A line of sight or a search then takes a few vectors, and no walk over cells.
//
// It is a cache for the tuned kernels. It is true from its phase until the next cell changes.

#pragma once

#include <cstdint>
#include <deque>
#include <functional>

#include "core/isa.hpp"
#include "jobs/chunk_set.hpp"
#include "jobs/task_graph.hpp"
#include "sim/organisms/coupling/bit_plane.hpp"
#include "sim/particles/grid/particle_grid.hpp"

namespace loam {

using MaterialSet = PerCell<std::uint8_t>;  // 1 for each member.

// The cells that are of some materials.
struct SoughtPlanes {
  SoughtPlanes(const CellGrid& cells, const MaterialSet& members)
      : materials(members), all(cells), exposed(cells), chunks(cells.chunk_columns(), cells.chunk_rows()) {}

  MaterialSet materials;
  BitPlane all;
  // A line enters a cell across an edge, so nobody outside can see one that has walls on all four sides.
  BitPlane exposed;
  jobs::ChunkSet chunks;  // With any that are exposed.
};

class TerrainMap {
 public:
  TerrainMap(ParticleGrid& grid, const MaterialSet& walls, Isa isa);

  // It keeps planes for these from now on. All must be named before the map is drawn.
  void keep_track_of(const MaterialSet& materials);
  // Once the terrain is created or restored.
  void draw(jobs::Executor& executor);
  // These bring it up to date, as two stages over the awake chunks: one that has changed stays awake beyond
  // the next tick.
  bool redraw(ChunkCoord chunk);
  jobs::Stage exposing_stage();
  // Both as a phase of their own, which runs if it is needed.
  jobs::TaskGraph::Node add_phase(jobs::TaskGraph& graph, const jobs::TaskGraph::Node& after,
                                  const std::function<bool()>& is_needed);

  const BitPlane& walls() const { return walls_; }
  const SoughtPlanes& planes_of(const MaterialSet& materials) const;
  std::uint64_t held_bytes() const;

  struct Kernels {
    void (*mark)(const ParticleGrid& grid, const MaterialSet& materials, ChunkCoord chunk, Mask rows,
                 BitPlane& plane);
    void (*expose)(const BitPlane& walls, ChunkCoord chunk, SoughtPlanes& sought);
  };

 private:
  bool expose(ChunkCoord chunk);

  ParticleGrid& grid_;
  Kernels kernels_;
  MaterialSet wall_materials_;
  BitPlane walls_;
  std::deque<SoughtPlanes> sought_;
};

}  // namespace loam
