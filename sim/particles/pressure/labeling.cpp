// Connected-component labeling of one chunk, by union-find over row runs. A row that repeats the last only
// makes its runs taller, into rectangles, so the inside of a pool costs little.

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sim/particles/pressure/labeling.cpp"
#include <hwy/foreach_target.h>

#include <bit>
#include <limits>
#include <utility>

#include "sim/particles/grid/constants.hpp"
#include "sim/particles/grid/particle_grid.hpp"
#include "sim/particles/grid/row_vectors-inl.hpp"
#include "sim/particles/hydrostatics/columns.hpp"
#include "sim/particles/pressure/tile.hpp"

HWY_BEFORE_NAMESPACE();
namespace loam::HWY_NAMESPACE {
namespace {

// The resting fluid of a chunk, as masks for each row.
struct FluidMasks {
  template <bool OnePage>
  HWY_INLINE void read(const ParticleGrid& grid, ChunkCoord chunk, Mask rows) {
    const WideMaterials<OnePage> wide(grid);
    const RowsAround cells(grid.cells, chunk);
    const MotionBits& motions = grid.motions[chunk];
    const auto same = [](const CellRow& row, auto others) HWY_ATTR {
      return columns_where([&](int x) HWY_ATTR { return hn::Eq(load(row, x), others(x)); });
    };
    const auto same_as = [&](const CellRow& row, const CellRow& other)
                             HWY_ATTR { return same(row, [&](int x) HWY_ATTR { return load(other, x); }); };
    clear(fluid, liquid, alike[Tile::left], alike[Tile::right], alike[Tile::bottom], alike[Tile::top]);
    for_each_of(rows, [&](int y) HWY_ATTR {
      const CellRow& row = cells[y];
      fluid[y] = liquid[y] = motions.resting(y) & wide.columns_of(row, kinds::liquid);
      alike[Tile::left][y] = same(row, [&](int x) HWY_ATTR { return load_beside<-1>(row, x); });
      alike[Tile::right][y] =
          alike[Tile::left][y] >> 1 | Mask{row[last_column] == CellGrid::beside(row, 1)[0]} << last_column;
      alike[Tile::bottom][y] = same_as(row, cells.beneath(y));
      alike[Tile::top][y] = same_as(row, cells.above(y));
    });
    for_each_of(rows & grid.activity[chunk].hanging.rows, [&](int y) HWY_ATTR {
      fluid[y] |= motions.resting(y) & wide.columns_of(cells[y], kinds::light_gas);
    });
    for (const int y : {-1, chunk_side}) {
      fluid[y] = resting_in(grid.motions, chunk, y);
      liquid[y] = fluid[y] & wide.columns_of(grid.cells.row(chunk, y), kinds::liquid);
    }
    link(grid, chunk);
  }

  PaddedMasks fluid;                  // Outside the chunk, all that rests.
  PaddedMasks liquid;                 // The heavy of those.
  std::array<RowMasks, 4> alike;      // By Tile::Side: the cell there is of the same material,
  std::array<RowMasks, 4> continues;  // and of the same component.
  RowMasks contacts;                  // With another liquid.
  std::array<RowMasks, 2> falls_beside;
  PaddedMasks starts;  // Of its runs.
  PaddedMasks stops;
  Mask all = 0;                     // The rows that have a run,
  Mask repeats = 0;                 // whose runs lie exactly on runs of the same components,
  Mask exposed = 0;                 // with a cell that its component does not surround,
  Mask contact_rows = 0;            // with a contact,
  std::array<Mask, 2> port_rows{};  // and with a port on the left, and on the right.

 private:
  HWY_INLINE void link(const ParticleGrid& grid, ChunkCoord chunk) {
    const MotionBits& own = grid.motions[chunk];
    const MotionBits& left = grid.motions[chunk + Offset{-1, 0}];
    const MotionBits& right = grid.motions[chunk + Offset{1, 0}];
    RowMasks meets_beyond;
    for (int y = 0; y < chunk_side; ++y) {
      const Mask rests_left = left.resting(y) >> last_column;
      const Mask rests_right = right.resting(y) << last_column;
      continues[Tile::left][y] = fluid[y] & alike[Tile::left][y] & (fluid[y] << 1 | rests_left);
      continues[Tile::right][y] = fluid[y] & alike[Tile::right][y] & (fluid[y] >> 1 | rests_right);
      continues[Tile::bottom][y] = fluid[y] & alike[Tile::bottom][y] & fluid[y - 1];
      continues[Tile::top][y] = fluid[y] & alike[Tile::top][y] & fluid[y + 1];
      contacts[y] =
          liquid[y] & ((~alike[Tile::left][y] & liquid[y] << 1) | (~alike[Tile::right][y] & liquid[y] >> 1) |
                       (~alike[Tile::bottom][y] & liquid[y - 1]) | (~alike[Tile::top][y] & liquid[y + 1]));
      meets_beyond[y] =
          liquid[y] & ((~alike[Tile::left][y] & rests_left) | (~alike[Tile::right][y] & rests_right));
      falls_beside[0][y] = own.falling(y) << 1 | left.falling(y) >> last_column;
      falls_beside[1][y] = own.falling(y) >> 1 | right.falling(y) << last_column;
    }
    for_each_of(rows_of(meets_beyond), [&](int y) HWY_ATTR {
      const auto is_liquid = [&](int x) {
        return Mask{grid.materials.kind(grid.cells[cell_of(chunk, x, y)]) == kinds::liquid};
      };
      contacts[y] |= meets_beyond[y] & (is_liquid(-1) | is_liquid(chunk_side) << last_column);
    });
    find_runs();
  }

  HWY_INLINE void find_runs() {
    const auto& [left, right, bottom, top] = continues;
    RowMasks joined;  // A lone cell stays put, unless it touches another liquid.
    RowMasks bare;
    std::array<RowMasks, 2> ports;
    for (int y = 0; y < chunk_side; ++y) {
      joined[y] = left[y] | right[y] | bottom[y] | top[y] | contacts[y];
      bare[y] = joined[y] & ~(left[y] & right[y] & bottom[y] & top[y]);
      ports[0][y] = left[y] & bit(0);
      ports[1][y] = right[y] & bit(last_column);
      starts[y] = joined[y] & ~(left[y] ^ ports[0][y]);
      stops[y] = joined[y] & ~(right[y] ^ ports[1][y]);
    }
    starts[-1] = stops[-1] = 0;
    RowMasks differs;
    for (int y = 0; y < chunk_side; ++y)
      differs[y] = (starts[y] ^ starts[y - 1]) | (stops[y] ^ stops[y - 1]) | (bottom[y] ^ joined[y]);
    all = rows_of(joined);
    repeats = all & ~rows_of(differs);
    exposed = rows_of(bare);
    contact_rows = rows_of(contacts);
    port_rows = {rows_of(ports[0]), rows_of(ports[1])};
  }
};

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

using RectIndex = std::uint16_t;
template <class T>
using PerRect = std::array<T, std::size_t{chunk_side} * chunk_side>;

// What decides whether a piece is worth a closer look.
struct Totals {
  static constexpr std::uint16_t continues = 1;  // Beyond the chunk.
  static constexpr std::uint16_t has_contacts = 2;

  Mask columns;
  std::array<Mask, 2> falls_beside;
  std::uint16_t size;
  std::uint16_t flags;

  void operator+=(const Totals& more) {
    columns |= more.columns;
    for (const int side : {0, 1}) falls_beside[side] |= more.falls_beside[side];
    size += more.size;
    flags |= more.flags;
  }
};

// A rectangle of one piece.
struct Rect : Totals {
  std::uint8_t bottom;
  std::uint8_t top;
  RectIndex piece;

  Mask rows() const { return (bit(top) << 1) - bit(bottom); }
};

class Labeler {
 public:
  Labeler(const ParticleGrid& grid, ChunkCoord chunk, TileBuilder& tile)
      : grid_(grid), chunk_(chunk), tile_(tile) {}

  bool label(bool with_droplets) {
    if (grid_.materials.has_one_page_of_ranks()) {
      rows_.read<true>(grid_, chunk_, tile_.fluid.rows);
    } else {
      rows_.read<false>(grid_, chunk_, tile_.fluid.rows);
    }
    for_each_of(rows_.all & ~rows_.repeats,
                [&](int y) HWY_ATTR { cut_rects(y, y + std::countr_one(rows_.repeats >> y >> 1)); });
    // A parent comes before its child.
    int roots = 0;
    for (RectIndex i = 0; i < rect_count_; ++i) {
      const RectIndex root = parents_[i] = parents_[parents_[i]];
      listed_[roots] = i;
      roots += root == i ? 1 : 0;
      totals_[root] += rects_[i];
    }
    return add_pieces(roots, with_droplets);
  }

 private:
  static constexpr RectIndex no_piece = std::numeric_limits<RectIndex>::max();

  RectIndex rect_at(int column, int y) const {
    return static_cast<RectIndex>(first_rects_[y] + std::popcount(rows_.starts[y] << (last_column - column)) -
                                  1);
  }

  // For each side, the rows or columns in which it goes on in the next chunk.
  HWY_INLINE std::array<Mask, 4> ports_of(const Rect& rect) const {
    return {(rect.columns & bit(0)) != 0 ? rect.rows() & rows_.port_rows[Tile::left] : 0,
            (rect.columns & bit(last_column)) != 0 ? rect.rows() & rows_.port_rows[Tile::right] : 0,
            (rect.rows() & bit(0)) != 0 ? rect.columns & rows_.continues[Tile::bottom][0] : 0,
            (rect.rows() & bit(top_row)) != 0 ? rect.columns & rows_.continues[Tile::top][top_row] : 0};
  }

  HWY_INLINE void cut_rects(int bottom, int top) {
    const Mask rows = (bit(top) << 1) - bit(bottom);
    std::array<Mask, 2> falls_beside{};
    Mask contacts = 0;
    for (int y = bottom; y <= top; ++y) {
      first_rects_[y] = rect_count_;
      contacts |= rows_.contacts[y];
      for (const int side : {0, 1}) falls_beside[side] |= rows_.falls_beside[side][y];
    }
    const Mask at_ports = Mask{(rows & rows_.port_rows[Tile::left]) != 0} |
                          Mask{(rows & rows_.port_rows[Tile::right]) != 0} << last_column |
                          (bottom == 0 ? rows_.continues[Tile::bottom][bottom] : 0) |
                          (top == top_row ? rows_.continues[Tile::top][top] : 0);
    RectIndex index = rect_count_;
    for (Mask starts = rows_.starts[bottom], stops = rows_.stops[bottom]; starts != 0;
         starts &= starts - 1, stops &= stops - 1, ++index) {
      Rect& rect = rects_[index];
      rect.columns = ((stops & -stops) << 1) - (starts & -starts);
      rect.falls_beside = {falls_beside[0] & rect.columns, falls_beside[1] & rect.columns};
      rect.bottom = static_cast<std::uint8_t>(bottom);
      rect.top = static_cast<std::uint8_t>(top);
      const auto flag = [&](Mask columns, int value) { return (rect.columns & columns) != 0 ? value : 0; };
      rect.size = static_cast<std::uint16_t>(std::popcount(rect.columns) * (top - bottom + 1));
      rect.flags = static_cast<std::uint16_t>(flag(at_ports, Totals::continues) |
                                              flag(contacts, Totals::has_contacts));
      totals_[index] = {};
      parents_[index] = index;
    }
    rect_count_ = index;
    // Two runs need one link, however far they touch. Most have only one, which needs no search.
    RectIndex last_linked = no_piece;
    const Mask links = bottom == 0 ? 0 : rows_.continues[Tile::bottom][bottom];
    for_each_of(links & ~(links << 1 & rows_.continues[Tile::left][bottom]), [&](int x) HWY_ATTR {
      const RectIndex upper = rect_at(x, bottom);
      const RectIndex lower = rect_at(x, bottom - 1);
      if (std::exchange(last_linked, upper) != upper) {
        parents_[upper] = parents_[lower];
      } else {
        unite(parents_.data(), upper, lower);
      }
    });
  }

  // Returns whether a droplet may be waiting. A piece that goes on may prove to be part of one.
  HWY_INLINE bool add_pieces(int roots, bool with_droplets) {
    bool must_wait = false;
    for (const RectIndex root : std::span(listed_).first(roots)) {
      const auto [columns, falls_beside, size, flags] = totals_[root];
      const bool concerns_others = flags != 0;
      const bool falls_on_both_sides =
          (falls_beside[0] & ~(columns << 1)) != 0 && (falls_beside[1] & ~(columns >> 1)) != 0;
      if (!concerns_others && rules::is_jam(size, std::popcount(columns), falls_on_both_sides)) {
        rects_[root].piece = no_piece;
        continue;
      }
      const bool may_wait = !with_droplets && rules::is_droplet(size);
      const bool is_wanted = concerns_others || !may_wait;
      must_wait |= may_wait;
      Rect& rect = rects_[root];
      rect.piece = is_wanted ? static_cast<RectIndex>(tile_.pieces.size()) : no_piece;
      if (!is_wanted) continue;
      const CellCoord cell = cell_of(chunk_, std::countr_zero(rect.columns), rect.bottom);
      Piece& piece = tile_.pieces.emplace_back();
      piece.material = grid_.cells[cell];
      piece.summary.size = size;
      piece.summary.first = static_cast<std::uint64_t>(cell.y) << 32 | cell.x;
      piece.summary.span = ColumnSpan::of(columns, tile_.corner.x);
      piece.summary.fall_span = {ColumnSpan::of(falls_beside[0], tile_.corner.x).left,
                                 ColumnSpan::of(falls_beside[1], tile_.corner.x).right};
    }
    if (tile_.pieces.empty()) return must_wait;
    int wanted = 0;
    for (RectIndex i = 0; i < rect_count_; ++i) {
      rects_[i].piece = rects_[parents_[i]].piece;
      listed_[wanted] = i;
      wanted += rects_[i].piece != no_piece ? 1 : 0;
    }
    for (const RectIndex i : std::span(listed_).first(wanted)) add_to_piece(rects_[i]);
    for_each_of(rows_.contact_rows, [&](int y) HWY_ATTR {
      for (Mask left = rows_.contacts[y]; left != 0;) {
        const Rect& rect = rects_[rect_at(std::countr_zero(left), y)];
        const std::uint32_t next =
            std::exchange(tile_.pieces[rect.piece].first_contact, tile_.contact_runs.size());
        tile_.contact_runs.push_back({rect.columns, next, rect.piece, static_cast<std::uint8_t>(y)});
        left &= ~rect.columns;
      }
    });
    return must_wait;
  }

  HWY_INLINE void add_to_piece(const Rect& rect) {
    if ((rect.flags & Totals::continues) != 0) {
      const auto ports = ports_of(rect);
      for (const Tile::Side side : Tile::sides) {
        if (ports[side] != 0)
          tile_.add_port(side, {rect.piece, static_cast<std::uint32_t>(std::popcount(ports[side]))});
      }
    }
    SurfaceReader surface(grid_, chunk_, rows_, tile_, tile_.pieces[rect.piece]);
    for_each_of(rect.rows() & rows_.exposed, [&](int y) HWY_ATTR { surface.add_run(y, rect.columns); });
  }

  const ParticleGrid& grid_;
  ChunkCoord chunk_;
  TileBuilder& tile_;
  FluidMasks rows_;
  RectIndex rect_count_ = 0;
  std::array<RectIndex, chunk_side> first_rects_;  // Of each row.
  PerRect<Rect> rects_;
  PerRect<RectIndex> parents_;
  PerRect<Totals> totals_;  // Of the piece that a root stands for.
  PerRect<RectIndex> listed_;
};

HWY_FLATTEN bool label_chunk(const ParticleGrid& grid, ChunkCoord chunk, bool with_droplets,
                             TileBuilder& tile) {
  return Labeler(grid, chunk, tile).label(with_droplets);
}

}  // namespace
}  // namespace loam::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace loam {

HWY_EXPORT(label_chunk);

LabelKernel* label_kernel_for(Isa isa) { return isa.select(HWY_DISPATCH_TABLE(label_chunk)); }

}  // namespace loam
#endif
