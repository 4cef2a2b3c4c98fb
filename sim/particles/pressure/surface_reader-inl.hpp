// The last step of labeling a chunk: where each piece may give cells, and take them.

#if defined(LOAM_SURFACE_READER_INL) == defined(HWY_TARGET_TOGGLE)  // Once for each instruction set.
#ifdef LOAM_SURFACE_READER_INL
#undef LOAM_SURFACE_READER_INL
#else
#define LOAM_SURFACE_READER_INL
#endif

#include <algorithm>
#include <bit>
#include <utility>

#include "sim/particles/grid/constants.hpp"
#include "sim/particles/hydrostatics/columns.hpp"
#include "sim/particles/pressure/fluid_masks-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace loam::HWY_NAMESPACE {

// Lists what the runs of one piece touch, and sums that up.
class SurfaceReader {
 public:
  SurfaceReader(const ParticleGrid& grid, ChunkCoord chunk, const FluidMasks& masks, TileBuilder& tile,
                Piece& piece)
      : grid_(grid),
        rows_(grid.cells, chunk),
        masks_(masks),
        tile_(tile),
        piece_(piece),
        liquid_(grid.materials, piece.material) {}

  HWY_INLINE void add_run(int y, Mask columns) {
    const Tile::Side upside = liquid_.up > 0 ? Tile::top : Tile::bottom;
    const Mask inside = masks_.continues[upside][y];
    const Mask bare = columns & ~masks_.alike[upside][y];
    const Mask open = bare == 0 ? 0 : bare & open_columns(above(y));
    SurfaceRun& run = tile_.surface_runs.emplace_back();
    run.row = static_cast<std::uint8_t>(y);
    run.roofed = bare & ~open;
    run.covered = liquid_.up > 0 ? open & masks_.liquid[y + 1] : 0;
    run.tops = columns & ~(inside | run.roofed | run.covered);
    run.under_open = open & ~run.covered;
    Summary& summary = piece_.summary;
    const int height = liquid_.up * (tile_.corner.y + y);
    if ((columns & ~inside) != 0) add_faces(run, height);
    find_end<-1>(y, std::countr_zero(columns), run, inside);
    find_end<1>(y, last_column - std::countl_zero(columns), run, inside);
    summary.is_cover |=
        (columns & masks_.liquid[y] & masks_.liquid[y - 1] & ~masks_.alike[Tile::bottom][y]) != 0;
    if ((columns & ~inside) == 0 && run.ends[0].distance == 0 && run.ends[1].distance == 0) {
      tile_.surface_runs.pop_back();
    } else {
      run.next = std::exchange(piece_.first_item, tile_.surface_runs.size() - 1);
    }
  }

 private:
  const CellRow& above(int y) const { return liquid_.up > 0 ? rows_.above(y) : rows_.beneath(y); }
  const CellRow& beneath(int y) const { return liquid_.up > 0 ? rows_.beneath(y) : rows_.above(y); }
  static Cell at(const CellRow& row, int column) {
    return CellGrid::beside(row, column >> chunk_shift)[column & last_column];
  }

  HWY_INLINE Mask open_columns(const CellRow& row) const {
    const Cell first = liquid_.up > 0 ? 0 : grid_.materials.heavier()[liquid_.material];
    const Cell end =
        liquid_.up > 0 ? grid_.materials.lighter()[liquid_.material] : grid_.materials.first_heavy();
    return columns_where([&](int x) HWY_ATTR {
      return hn::Lt(hn::Sub(load(row, x), all_of(first)), all_of(static_cast<Cell>(end - first)));
    });
  }

  HWY_INLINE void add_faces(const SurfaceRun& run, int height) const {
    Summary& summary = piece_.summary;
    const auto span_of = [&](Mask columns) { return ColumnSpan::of(columns, tile_.corner.x); };
    summary.width += std::popcount(run.tops | run.roofed | run.covered);
    summary.open_span |= span_of(run.tops | run.covered);
    if (run.tops != 0) summary.top = std::max(summary.top, height);
    if (run.roofed != 0) summary.add_roof(height, span_of(run.roofed));
    if (run.under_open != 0) {
      summary.summit = std::max(summary.summit, {height, span_of(run.under_open).right});
      summary.open_above = std::min(summary.open_above, height + 1);
    }
    if (run.covered != 0) {
      summary.covered = std::max(summary.covered, {height, span_of(run.covered).right});
      summary.lowest_covered = std::min(summary.lowest_covered, height);
      summary.is_covered = true;
    }
  }

  template <int Side>
  HWY_INLINE void find_end(int y, int x, SurfaceRun& run, Mask inside) {
    if ((masks_.continues[Side < 0 ? Tile::left : Tile::right][y] & bit(x)) != 0) return;
    Summary& summary = piece_.summary;
    const CellCoord cell = tile_.corner + Offset{x, y};
    const Cell beside = at(rows_[y], x + Side);
    const bool is_curtain = beside == liquid_.material;
    if ((masks_.contacts[y] & bit(x)) != 0 && !is_curtain && grid_.materials.kind(beside) == kinds::liquid &&
        rests(cell + Offset{Side, 0})) {
      (liquid_.displaces(beside) ? summary.is_covered : summary.is_cover) = true;
      return;
    }
    if (!is_curtain && !liquid_.displaces(beside)) return;
    summary.open_span |= {cell.x, cell.x};
    const int distance = is_curtain ? look_past_curtain(cell, Side) : 1;
    if (distance == 0) return;
    if (is_curtain) summary.curtain_span |= {cell.x + Side * distance, cell.x + Side * distance};
    const auto is_open = [&](const CellRow& row, int steps) {
      return liquid_.displaces(at(row, x + steps * Side));
    };
    const bool is_roofed = (run.roofed & bit(x)) != 0;
    const bool is_at_ledge = !is_curtain && !is_roofed && beneath(y)[x] != liquid_.material &&
                             (is_open(beneath(y), 1) || (is_open(rows_[y], 2) && is_open(beneath(y), 2)));
    summary.end = std::min(summary.end, liquid_.height(cell) - int{is_at_ledge});
    if (is_roofed) {
      summary.vent = std::max(summary.vent, liquid_.height(cell));
      summary.may_be_sucked |= !is_curtain && !grid_.materials.is_solid(at(beneath(y), x + Side)) &&
                               !rests(liquid_.beneath(cell + Offset{Side, 0}));
    }
    run.ends[(Side + 1) / 2] = {static_cast<std::uint8_t>(x), static_cast<std::uint8_t>(distance), is_roofed,
                                is_roofed || ((inside & bit(x)) != 0 && !is_open(above(y), 1)), is_at_ledge};
  }

  bool rests(CellCoord cell) const { return grid_.motion(cell) == MotionState::resting; }

  // The distance to the open cell, or 0.
  HWY_INLINE int look_past_curtain(CellCoord end, int side) {
    CellCoord cell = end + Offset{side, 0};
    for (int steps = chunk_side; steps > 0 && side * (cell.x - end.x) <= rules::thickest_curtain;
         cell.x += side * steps) {
      const Mask curtain = ~grid_.motions[cell.chunk()].resting(cell.row()) &
                           columns_of(grid_.cells.chunk(cell.chunk())[cell.row()], liquid_.material);
      steps = run_length(curtain, cell.column(), side);
    }
    tile_.looks_far = true;
    const int distance = side * (cell.x - end.x);
    return distance <= rules::thickest_curtain + 1 && liquid_.displaces(grid_.cells[cell]) ? distance : 0;
  }

  const ParticleGrid& grid_;
  RowsAround rows_;
  const FluidMasks& masks_;
  TileBuilder& tile_;
  Piece& piece_;
  Liquid liquid_;
};

}  // namespace loam::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
