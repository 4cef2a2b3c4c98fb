#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sim/organisms/senses/cell_search.cpp"
#include <hwy/foreach_target.h>

#include <optional>

#include "sim/organisms/coupling/field_of_view.hpp"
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
  Finder(const Habitat& habitat, Point from, double radius, Dice priorities)
      : habitat_(habitat),
        view_(&habitat, from, radius),
        from_(from),
        priorities_(priorities),
        farthest_(radius * radius) {}
  Finder(const Habitat& habitat, const Path& path, double reach, Dice priorities)
      : Finder(habitat, path.end(), (reach + path.extent()) * (1 + 0x1p-20), priorities) {
    view_ = {nullptr, from_, 0};
    path_ = &path;
    reach_ = reach;
    bounds_ = path.bounds(reach + 1);
  }

  double distance_to(CellCoord cell) const { return squared_length(Habitat::offset_to(cell, from_)); }
  bool is_far_sighted() const { return view_.is_far_sighted(); }
  CellCoord own() const { return Habitat::cell_at(from_); }
  bool may_be_best(CellCoord cell) const { return distance_to(cell) <= farthest_; }
  // It holds all that may be.
  Window window() const {
    const auto [low, high] =
        Box::around(from_, std::sqrt(farthest_))
            .within(path_ ? bounds_ : view_.bounds())
            .clamped_to({habitat_.cells().width() - 1.0, habitat_.cells().height() - 1.0});
    return {Habitat::cell_at(low), Habitat::cell_at(high)};
  }

  // Returns whether it was near enough to be considered.
  bool offer(CellCoord cell) {
    const double distance = distance_to(cell);
    if (distance > farthest_) return false;
    const auto priority = [&](CellCoord it) {
      return priorities_.with(std::int64_t{it.y} << 32 | it.x).bits();
    };
    const bool loses_tie = best_ && distance == farthest_ && priority(cell) > priority(*best_);
    if (!loses_tie && can_see(cell)) {
      best_ = cell;
      farthest_ = distance;
    }
    return true;
  }

  const std::optional<CellCoord>& best() const { return best_; }

 private:
  bool can_see(CellCoord cell) {
    if (path_ == nullptr) return view_.sees(cell);
    return path_->reaches(Habitat::center_of(cell), reach_,
                          [&](Point from) { return habitat_.is_in_view(from, cell); });
  }

  const Habitat& habitat_;
  const Path* path_ = nullptr;
  double reach_ = 0;
  Box bounds_;
  FieldOfView view_;
  Point from_;
  Dice priorities_;
  double farthest_;  // Squared.
  std::optional<CellCoord> best_;
};

HWY_INLINE void search_plainly(const SoughtCells& sought, Finder& finder) {
  const auto [low, high] = finder.window();
  const std::span<const Cell> materials = sought.materials();
  for (int y = low.y; y <= high.y; ++y) {
    for (int x = low.x; x <= high.x; ++x) {
      if (std::ranges::find(materials, sought.habitat().cells()[{x, y}]) != materials.end())
        finder.offer({x, y});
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

// A line enters a cell across an edge, so nobody outside can see one whose four neighbors block.
HWY_INLINE void drop_buried(const Habitat& habitat, ChunkCoord chunk, CellCoord own, Mask rows,
                            RowMasks& found) {
  const RowsAround cells(habitat.cells(), chunk);
  const auto blocks = [&](Cells it)
                          HWY_ATTR { return hn::Not(hn::Lt(it, all_of(habitat.materials().first_solid()))); };
  for_each_of(rows, [&](int y) HWY_ATTR {
    const Mask buried = columns_where([&](int x) HWY_ATTR {
      return hn::And(hn::And(blocks(load_beside<-1>(cells[y], x)), blocks(load_beside<1>(cells[y], x))),
                     hn::And(blocks(load(cells.beneath(y), x)), blocks(load(cells.above(y), x))));
    });
    found[y] &= ~buried | (cell_of(chunk, own.column(), y) == own ? bit(own.column()) : 0);
  });
}

// It first finds all such cells in the window without a branch, since most windows have none.
HWY_INLINE void search_chunk(const SoughtCells& sought, ChunkCoord chunk, CellCoord own, Finder& finder) {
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

  const auto rows = sought.habitat().cells().chunk(chunk);
  RowMasks found;
  Mask rows_with_any = 0;
  for (int y = low.y; y <= high.y; ++y) {
    found[y] = 0;
    for (const Cell material : sought.materials())
      found[y] |= columns_where([&](int x) HWY_ATTR { return hn::Eq(load(rows[y], x), all_of(material)); });
    rows_with_any |= Mask{(found[y] & columns) != 0} << y;
  }
  if (finder.is_far_sighted()) {
    drop_buried(sought.habitat(), chunk, own, rows_with_any, found);
    if (low.y == 0 && high.y == top_row && rows_of(found) == 0) sought.note_bare(chunk);
  }
  outward_from(start.y, rows_with_any, [&](int y) HWY_ATTR {
    if (!finder.may_be_best(cell_of(chunk, start.x, y))) return false;
    outward_from(start.x, found[y] & columns, [&](int x) { return finder.offer(cell_of(chunk, x, y)); });
    return true;
  });
}

// Ring by ring of chunks, so that the window shrinks early.
HWY_INLINE void search_by_rows(const SoughtCells& sought, Finder& finder) {
  const CellCoord own = finder.own();
  const ChunkCoord center = own.chunk();
  search_chunk(sought, center, own, finder);
  for (int ring = 1;; ++ring) {
    const Window window = finder.window();
    const ChunkCoord low = window.low.chunk();
    const ChunkCoord high = window.high.chunk();
    if (ring > std::max({center.x - low.x, center.y - low.y, high.x - center.x, high.y - center.y})) return;
    for (int y = std::max(low.y, center.y - ring); y <= std::min(high.y, center.y + ring); ++y) {
      const bool is_across = std::abs(y - center.y) == ring;
      for (int x = center.x - ring; x <= std::min(high.x, center.x + ring); x += is_across ? 1 : 2 * ring) {
        if (x >= low.x && !(finder.is_far_sighted() && sought.is_known_bare({x, y})))
          search_chunk(sought, {x, y}, own, finder);
      }
    }
  }
}

template <auto Search>
LaneSet nearest_cells(const SoughtCells& sought, const Positions& positions, const Paths* paths, Reads radius,
                      Dice priorities, Column<CellCoord>& found) {
  LaneSet finders;
  const auto search = [&](std::size_t lane, Finder finder) HWY_ATTR {
    Search(sought, finder);
    if (!finder.best()) return;
    found[lane] = *finder.best();
    finders.insert(lane);
  };
  for (std::size_t lane = 0; lane < positions.count; ++lane) {
    if (paths) {
      search(lane, {sought.habitat(), (*paths)[lane], radius[lane], priorities});
    } else {
      search(lane, {sought.habitat(), positions[lane], radius[lane], priorities});
    }
  }
  return finders;
}

LaneSet nearest_cell_tuned(const SoughtCells& sought, const Positions& positions, const Paths* paths,
                           Reads radius, Dice priorities, Column<CellCoord>& found) {
  if (!sought.habitat().holds_any_of(sought.materials())) return {};
  return nearest_cells<search_by_rows>(sought, positions, paths, radius, priorities, found);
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
