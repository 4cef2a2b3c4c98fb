#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sim/organisms/senses/cell_search.cpp"
#include <hwy/foreach_target.h>

#include <optional>

#include "sim/organisms/coupling/lookout.hpp"
#include "sim/organisms/senses/cell_search.hpp"
#include "sim/organisms/stores/space.hpp"
#include "sim/particles/grid/row_vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace loam::HWY_NAMESPACE {
namespace {

struct Window {
  CellCoord low, high;
};

// The best cell so far.
class Finder {
 public:
  Finder(const Habitat& habitat, Point from, double radius, Dice lots)
      : habitat_(habitat),
        lookout_(&habitat, from, radius),
        from_(from),
        lots_(lots),
        farthest_(radius * radius) {}

  double distance_to(CellCoord cell) const { return squared_length(Habitat::offset_to(cell, from_)); }
  CellCoord own() const { return Habitat::cell_at(from_); }
  bool may_be_best(CellCoord cell) const { return distance_to(cell) <= farthest_; }
  // It holds all that may be.
  Window window() const {
    const auto [low, high] =
        Box::around(from_, std::sqrt(farthest_))
            .within(lookout_.view())
            .clamped_to({habitat_.cells().width() - 1.0, habitat_.cells().height() - 1.0});
    return {Habitat::cell_at(low), Habitat::cell_at(high)};
  }

  // Returns whether it was near enough to be considered.
  bool offer(CellCoord cell) {
    const double distance = distance_to(cell);
    if (distance > farthest_) return false;
    const auto lot = [&](CellCoord it) { return lots_.with(std::int64_t{it.y} << 32 | it.x).bits(); };
    const bool loses_tie = best_ && distance == farthest_ && lot(cell) > lot(*best_);
    if (!loses_tie && lookout_.sees(cell)) {
      best_ = cell;
      farthest_ = distance;
    }
    return true;
  }

  const std::optional<CellCoord>& best() const { return best_; }

 private:
  const Habitat& habitat_;
  Lookout lookout_;
  Point from_;
  Dice lots_;
  double farthest_;  // Squared.
  std::optional<CellCoord> best_;
};

HWY_INLINE void search_plainly(const Habitat& habitat, std::span<const Cell> materials, Finder& finder) {
  const auto [low, high] = finder.window();
  for (int y = low.y; y <= high.y; ++y) {
    for (int x = low.x; x <= high.x; ++x) {
      if (std::ranges::find(materials, habitat.cells()[{x, y}]) != materials.end()) finder.offer({x, y});
    }
  }
}

// Calls visit(i) for the set bits, from `start` upward and then from below it downward. Each way ends once
// that returns false.
template <class Visit>
HWY_INLINE void outward_from(int start, Mask bits, Visit visit) {
  const Mask upward = all_bits << start;
  for (Mask left = bits & upward; left != 0 && visit(std::countr_zero(left));) left &= left - 1;
  for (Mask left = bits & ~upward; left != 0 && visit(last_column - std::countl_zero(left));)
    left ^= std::bit_floor(left);
}

// It first finds all such cells in the window without a branch, since most windows have none.
HWY_INLINE void search_chunk(const Habitat& habitat, std::span<const Cell> materials, ChunkCoord chunk,
                             CellCoord own, Finder& finder) {
  const CellCoord corner = cell_of(chunk, 0, 0);
  const auto within = [&](CellCoord cell) {
    return CellCoord{std::clamp(cell.x - corner.x, 0, last_column),
                     std::clamp(cell.y - corner.y, 0, top_row)};
  };
  const CellCoord start = within(own);
  if (!finder.may_be_best(cell_of(chunk, start.x, start.y))) return;
  const Window window = finder.window();
  const CellCoord low = within(window.low);
  const CellCoord high = within(window.high);
  const Mask columns = all_bits << low.x & all_bits >> (last_column - high.x);

  const bool is_whole = low.y == 0 && high.y == top_row;
  const auto rows = habitat.cells().chunk(chunk);
  Mask anywhere = 0;
  std::array<Mask, chunk_side> found;
  Mask rows_with_any = 0;
  for (int y = low.y; y <= high.y; ++y) {
    Mask matches = 0;
    for (const Cell material : materials)
      matches |= columns_where([&](int x) HWY_ATTR { return hn::Eq(load(rows[y], x), all_of(material)); });
    anywhere |= matches;
    found[y] = matches & columns;
    rows_with_any |= Mask{found[y] != 0} << y;
  }
  if (is_whole && anywhere == 0) habitat.note_lack(chunk, materials);
  outward_from(start.y, rows_with_any, [&](int y) HWY_ATTR {
    if (!finder.may_be_best(cell_of(chunk, start.x, y))) return false;
    outward_from(start.x, found[y], [&](int x) { return finder.offer(cell_of(chunk, x, y)); });
    return true;
  });
}

// Ring by ring of chunks, so that the window shrinks early.
HWY_INLINE void search_by_rows(const Habitat& habitat, std::span<const Cell> materials, Finder& finder) {
  const CellCoord own = finder.own();
  const ChunkCoord center = own.chunk();
  search_chunk(habitat, materials, center, own, finder);
  for (int ring = 1;; ++ring) {
    const Window window = finder.window();
    const ChunkCoord low = window.low.chunk();
    const ChunkCoord high = window.high.chunk();
    if (ring > std::max({center.x - low.x, center.y - low.y, high.x - center.x, high.y - center.y})) return;
    for (int y = std::max(low.y, center.y - ring); y <= std::min(high.y, center.y + ring); ++y) {
      const bool is_across = std::abs(y - center.y) == ring;
      for (int x = center.x - ring; x <= std::min(high.x, center.x + ring); x += is_across ? 1 : 2 * ring) {
        if (x >= low.x && !habitat.is_known_to_lack({x, y}, materials))
          search_chunk(habitat, materials, {x, y}, own, finder);
      }
    }
  }
}

template <auto Search>
LaneSet nearest_cells(const Habitat& habitat, std::span<const Cell> materials, const Positions& positions,
                      Reads radius, Dice lots, Column<CellCoord>& found) {
  LaneSet finders;
  for (std::size_t lane = 0; lane < positions.count; ++lane) {
    Finder finder(habitat, positions[lane], radius[lane], lots);
    Search(habitat, materials, finder);
    if (!finder.best()) continue;
    found[lane] = *finder.best();
    finders.insert(lane);
  }
  return finders;
}

LaneSet nearest_cell_tuned(const Habitat& habitat, std::span<const Cell> materials,
                           const Positions& positions, Reads radius, Dice lots, Column<CellCoord>& found) {
  if (!habitat.holds_any_of(materials)) return {};
  return nearest_cells<search_by_rows>(habitat, materials, positions, radius, lots, found);
}

}  // namespace
}  // namespace loam::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace loam {

HWY_EXPORT(nearest_cell_tuned);

cell_search::Nearest* cell_search::nearest(KernelChoice choice) {
  return choice.pick(HWY_STATIC_DISPATCH(nearest_cells<HWY_STATIC_DISPATCH(search_plainly)>),
                     HWY_DISPATCH_TABLE(nearest_cell_tuned));
}

}  // namespace loam
#endif
