#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sim/organisms/senses/cell_search.cpp"
#include <hwy/foreach_target.h>

#include "sim/organisms/senses/cell_search.hpp"
#include "sim/organisms/stores/space.hpp"
#include "sim/particles/grid/row_vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace loam::HWY_NAMESPACE {
namespace {

// The best cell so far.
class Finder {
 public:
  Finder(const Habitat& habitat, Point from, double radius, Dice lots)
      : habitat_(habitat), from_(from), lots_(lots), farthest_(radius * radius) {}

  double distance_to(CellCoord cell) const { return squared_length(Habitat::offset_to(cell, from_)); }
  bool may_be_best(CellCoord cell) const { return distance_to(cell) <= farthest_; }

  void offer(CellCoord cell) {
    const double distance = distance_to(cell);
    const auto lot = [&](CellCoord it) { return lots_.with(std::int64_t{it.y} << 32 | it.x).bits(); };
    if (distance > farthest_ || (best_ && distance == farthest_ && lot(cell) > lot(*best_))) return;
    if (!habitat_.is_in_view(from_, cell)) return;
    best_ = cell;
    farthest_ = distance;
  }

  std::optional<CellCoord> best() const { return best_; }

 private:
  const Habitat& habitat_;
  Point from_;
  Dice lots_;
  double farthest_;
  std::optional<CellCoord> best_;
};

std::optional<CellCoord> nearest_cell_plainly(const Habitat& habitat, std::span<const Cell> materials,
                                              Point from, double radius, Dice lots) {
  const CellGrid& cells = habitat.cells();
  const auto within = [](double place, int side) {
    return static_cast<int>(std::clamp(place, 0.0, side - 1.0));
  };
  Finder finder(habitat, from, radius, lots);
  for (int y = within(from.y - radius, cells.height()); y <= within(from.y + radius, cells.height()); ++y) {
    for (int x = within(from.x - radius, cells.width()); x <= within(from.x + radius, cells.width()); ++x) {
      if (std::ranges::find(materials, cells[{x, y}]) != materials.end()) finder.offer({x, y});
    }
  }
  return finder.best();
}

HWY_INLINE Mask columns_holding(const CellRow& row, std::span<const Cell> materials) {
  Mask columns = 0;
  for (const Cell material : materials)
    columns |= columns_where([&](int x) HWY_ATTR { return hn::Eq(load(row, x), all_of(material)); });
  return columns;
}

// From the observer's column outward to each side, until the cells are too far away to win.
HWY_INLINE void search_row(const CellGrid& cells, std::span<const Cell> materials, CellCoord start,
                           Finder& finder) {
  const auto found_from = [&](int x) HWY_ATTR {
    return columns_holding(cells.chunk(CellCoord{x, start.y}.chunk())[start.row()], materials);
  };
  const int own = start.x - start.column();
  const Mask here = found_from(own);
  const Mask rightward = all_bits << start.column();

  Mask found = here & rightward;
  for (int first = own;; found = found_from(first)) {
    for (; found != 0 && finder.may_be_best({first + std::countr_zero(found), start.y}); found &= found - 1)
      finder.offer({first + std::countr_zero(found), start.y});
    first += chunk_side;
    if (first >= cells.width() || !finder.may_be_best({first, start.y})) break;
  }
  found = here & ~rightward;
  for (int last = own + last_column;; found = found_from(last)) {
    for (; found != 0 && finder.may_be_best({last - std::countl_zero(found), start.y});
         found ^= std::bit_floor(found))
      finder.offer({last - std::countl_zero(found), start.y});
    last -= chunk_side;
    if (last < 0 || !finder.may_be_best({last, start.y})) break;
  }
}

std::optional<CellCoord> nearest_cell_tuned(const Habitat& habitat, std::span<const Cell> materials,
                                            Point from, double radius, Dice lots) {
  const CellGrid& cells = habitat.cells();
  const CellCoord own = Habitat::cell_at(from);
  Finder finder(habitat, from, radius, lots);
  const auto search = [&](int y) HWY_ATTR {
    if (y < 0 || y >= cells.height() || !finder.may_be_best({own.x, y})) return false;
    search_row(cells, materials, {own.x, y}, finder);
    return true;
  };
  search(own.y);
  for (int away = 1;; ++away) {
    const bool looked_down = search(own.y - away);
    if (!search(own.y + away) && !looked_down) return finder.best();
  }
}

}  // namespace
}  // namespace loam::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace loam {

HWY_EXPORT(nearest_cell_tuned);

cell_search::Nearest* cell_search::nearest(KernelChoice choice) {
  return choice.pick(HWY_STATIC_DISPATCH(nearest_cell_plainly), HWY_DISPATCH_TABLE(nearest_cell_tuned));
}

}  // namespace loam
#endif
