#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sim/organisms/coupling/terrain_map.cpp"
#include <hwy/foreach_target.h>

#include <algorithm>
#include <cassert>
#include <utility>

#include "sim/organisms/coupling/bit_plane-inl.hpp"
#include "sim/organisms/coupling/terrain_map.hpp"
#include "sim/particles/grid/row_vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace loam::HWY_NAMESPACE {
namespace {

void mark_members(const ParticleGrid& grid, const MaterialSet& materials, ChunkCoord chunk, Mask rows,
                  BitPlane& plane) {
  const CellTable<false> is_member(materials, (2U << grid.materials.wall() / materials_per_page) - 1);
  const auto cells = grid.cells.chunk(chunk);
  BitPlane::Word* left = plane.word(cell_of(chunk, 0, 0));
  BitPlane::Word* right = left + plane.stride();
  for_each_of(rows, [&](int y) HWY_ATTR {
    const Mask members =
        columns_where([&](int x) HWY_ATTR { return hn::Eq(is_member[load(cells[y], x)], all_of(1)); });
    left[y] = static_cast<BitPlane::Word>(members);
    right[y] = static_cast<BitPlane::Word>(members >> BitPlane::strip_width);
  });
}

void find_exposed(const BitPlane& walls, ChunkCoord chunk, SoughtPlanes& sought) {
  const std::ptrdiff_t stride = walls.stride();
  Words any = words(0);
  for (int x = 0; x < chunk_side; x += BitPlane::strip_width) {
    const CellCoord corner = cell_of(chunk, x, 0);
    const BitPlane::Word* wall = walls.word(corner);
    const BitPlane::Word* all = sought.all.word(corner);
    BitPlane::Word* exposed = sought.exposed.word(corner);
    for (int y = 0; y < chunk_side; y += rows_per_vector) {
      const auto at = [&](std::ptrdiff_t offset) HWY_ATTR { return hn::LoadU(word_tag, wall + y + offset); };
      const Words left = hn::Or(hn::ShiftLeft<1>(at(0)), hn::ShiftRight<31>(at(-stride)));
      const Words right = hn::Or(hn::ShiftRight<1>(at(0)), hn::ShiftLeft<31>(at(stride)));
      const Words buried = hn::And(hn::And(left, right), hn::And(at(-1), at(1)));
      const Words found = hn::AndNot(buried, hn::LoadU(word_tag, all + y));
      hn::StoreU(found, word_tag, exposed + y);
      any = hn::Or(any, found);
    }
  }
  if (has_any(any)) {
    sought.chunks.insert(chunk);
  } else {
    sought.chunks.erase(chunk);
  }
}

TerrainMap::Kernels map_kernels() { return {mark_members, find_exposed}; }

}  // namespace
}  // namespace loam::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace loam {

HWY_EXPORT(map_kernels);

TerrainMap::TerrainMap(ParticleGrid& grid, const MaterialSet& walls, Isa isa)
    : grid_(grid),
      kernels_(isa.select(HWY_DISPATCH_TABLE(map_kernels))()),
      wall_materials_(walls),
      walls_(grid.cells) {}

void TerrainMap::keep_track_of(const MaterialSet& materials) {
  if (std::ranges::count(sought_, materials, &SoughtPlanes::materials) == 0)
    sought_.emplace_back(grid_.cells, materials);
}

const SoughtPlanes& TerrainMap::planes_of(const MaterialSet& materials) const {
  const auto found = std::ranges::find(sought_, materials, &SoughtPlanes::materials);
  assert(found != sought_.end());
  return *found;
}

void TerrainMap::draw(jobs::Executor& executor) {
  const auto for_each_chunk = [&](int ring, auto visit) {
    executor.touch_first(walls_.held_bytes(), grid_.cells.chunk_columns() + 2 * ring, [&](std::size_t job) {
      for (int y = -ring; y < grid_.cells.chunk_rows() + ring; ++y)
        visit(ChunkCoord{static_cast<int>(job) - ring, y});
    });
  };
  for_each_chunk(1, [&](ChunkCoord chunk) {
    grid_.activity[chunk].unmapped_rows = all_bits;
    redraw(chunk);
  });
  for_each_chunk(0, [&](ChunkCoord chunk) { expose(chunk); });
}

jobs::Stage TerrainMap::exposing_stage() {
  return {"expose", jobs::Stage::Order::any, [this](auto& at) { return expose(at.chunk); },
          [this] { return !sought_.empty(); }};
}

jobs::TaskGraph::Node TerrainMap::add_phase(jobs::TaskGraph& graph, const jobs::TaskGraph::Node& after,
                                            const std::function<bool()>& is_needed) {
  jobs::Stage exposing = exposing_stage();
  exposing.is_needed = [=, has_any = exposing.is_needed] { return has_any() && is_needed(); };
  return graph.chunks("map terrain", after, grid_.activity.awake(),
                      {.stages = {{"redraw", jobs::Stage::Order::any,
                                   [this](auto& at) { return redraw(at.chunk); }, is_needed},
                                  exposing}});
}

bool TerrainMap::redraw(ChunkCoord chunk) {
  if (grid_.activity[chunk].unmapped_rows == 0) return false;
  const Mask rows = std::exchange(grid_.activity[chunk].unmapped_rows, 0);
  kernels_.mark(grid_, wall_materials_, chunk, rows, walls_);
  for (SoughtPlanes& it : sought_) kernels_.mark(grid_, it.materials, chunk, rows, it.all);
  return true;
}

bool TerrainMap::expose(ChunkCoord chunk) {
  for (SoughtPlanes& it : sought_) kernels_.expose(walls_, chunk, it);
  return true;
}

std::uint64_t TerrainMap::held_bytes() const {
  std::uint64_t bytes = walls_.held_bytes();
  for (const SoughtPlanes& it : sought_) bytes += it.all.held_bytes() + it.exposed.held_bytes();
  return bytes;
}

}  // namespace loam
#endif
