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
#include "sim/particles/pressure/tile.hpp"

HWY_BEFORE_NAMESPACE();
namespace loam::HWY_NAMESPACE {
namespace {

// The cells of a chunk that are resting fluid, as masks for each row: where their component goes on, and
// what else they touch.
struct FluidRow {
  Mask starts;  // Of its runs.
  Mask stops;
  std::array<Mask, 4> alike;      // By Tile::Side: the cell there is of the same material,
  std::array<Mask, 4> continues;  // and of the same component.
  std::array<Mask, 2> falls_beside;
  Mask contacts;  // With other resting fluid.
};

// What a row's cells touch.
struct Touch {
  Mask tops;
  Mask roofed;
  Mask covered;
  Mask under_open;
  Mask on_own_kind;
  Mask beside_cover;                   // Or under it.
  Mask beside_other;                   // Of the other resting fluids.
  std::array<Mask, 2> ends;            // To the left and right.
  std::array<Mask, 2> behind_curtain;  // Ends only if an open cell lies behind the falling liquid.
  std::array<Mask, 2> spouts;
};

class FluidRows {
 public:
  FluidRows(const ParticleGrid& grid, ChunkCoord chunk, TileBuilder& tile)
      : wide_(grid.materials), grid_(grid), chunk_(chunk), cells_(grid.cells, chunk), tile_(tile) {}

  // Those that the tile names.
  HWY_INLINE void read() {
    const MotionBits& motions = grid_.motions[chunk_];
    Mask fluid_rows = 0;
    clear(fluid_);
    for_each_of(tile_.fluid.rows, [&](int y) HWY_ATTR {
      fluid_[y] = motions.resting(y) & wide_.columns_of(cells_[y], kinds::fluid);
      fluid_rows |= Mask{fluid_[y] != 0} << y;
    });
    for (const int y : {-1, chunk_side}) {
      const Mask resting =
          (fluid_rows & bit(y < 0 ? 0 : top_row)) == 0 ? 0 : resting_in(grid_.motions, chunk_, y);
      fluid_[y] = resting == 0 ? 0 : resting & wide_.columns_of(grid_.cells.row(chunk_, y), kinds::fluid);
    }
    find_runs(fluid_rows);
  }

  const FluidRow& operator[](int y) const { return rows_[y]; }

  bool has_ports() const {
    const auto continues = [&](int y, Tile::Side side) {
      return (all & bit(y)) != 0 && rows_[y].continues[side] != 0;
    };
    return (port_rows[Tile::left] | port_rows[Tile::right]) != 0 || continues(0, Tile::bottom) ||
           continues(top_row, Tile::top);
  }

  // For these columns, which are a run of the piece in each of the rows.
  HWY_INLINE void add_surface_runs(Mask rows, Mask columns, Piece& piece) {
    for_each_of(rows & surface_rows_ & ~touched_rows_, [&](int y) HWY_ATTR { find_touch(y, touches_[y]); });
    touched_rows_ |= rows;
    for_each_of(rows & surface_rows_, [&](int y) HWY_ATTR {
      const Touch& it = touches_[y];
      if (((it.tops | it.roofed | it.covered | it.ends[0] | it.ends[1]) & columns) != 0)
        add_surface_run(y, columns, piece);
    });
  }

  // The same for one row that has contacts.
  HWY_INLINE void add_contact_run(int y, Mask columns, std::uint16_t index) {
    Piece& piece = tile_.pieces[index];
    const std::uint32_t next = std::exchange(piece.first_contact, tile_.contact_runs.size());
    tile_.contact_runs.push_back({columns, next, index, static_cast<std::uint8_t>(y)});
    piece.summary.is_covered |= (touches_[y].beside_cover & columns) != 0;
    piece.summary.is_cover |= (touches_[y].beside_other & columns) != 0;
  }

  Mask contact_rows = 0;
  Mask all = 0;                     // The rows that have a run.
  Mask repeats = 0;                 // Those whose runs lie exactly on runs of the same components.
  std::array<Mask, 2> port_rows{};  // Those with a port on the left, and on the right.
  int cells = 0;

 private:
  // By side, the cells that touch other resting fluid. At the chunk's sides, any resting matter will do.
  std::array<Mask, 4> meetings(int y, const std::array<Mask, 4>& alike, Mask rests_left,
                               Mask rests_right) const {
    const Mask fluid = fluid_[y];
    return {fluid & ~alike[Tile::left] & (fluid << 1 | rests_left >> last_column),
            fluid & ~alike[Tile::right] & (fluid >> 1 | rests_right << last_column),
            fluid & ~alike[Tile::bottom] & fluid_[y - 1], fluid & ~alike[Tile::top] & fluid_[y + 1]};
  }

  HWY_INLINE void find_runs(Mask rows) {
    const MotionBits& own = grid_.motions[chunk_];
    const MotionBits& left = grid_.motions[chunk_ + Offset{-1, 0}];
    const MotionBits& right = grid_.motions[chunk_ + Offset{1, 0}];
    const Mask rests_beneath = resting_in(grid_.motions, chunk_, -1);
    const Mask rests_above = resting_in(grid_.motions, chunk_, chunk_side);
    std::array<Mask, 2> last_runs{};
    for_each_of(rows, [&](int y) HWY_ATTR {
      const Mask fluid = fluid_[y];
      const CellRow& here = cells_[y];
      const auto alike_to = [&](auto others) HWY_ATTR {
        return fluid & columns_where([&](int x) HWY_ATTR { return hn::Eq(load(here, x), others(x)); });
      };
      const std::array alike{alike_to([&](int x) HWY_ATTR { return load_beside<-1>(here, x); }),
                             alike_to([&](int x) HWY_ATTR { return load_beside<1>(here, x); }),
                             alike_to([&](int x) HWY_ATTR { return load(cells_.beneath(y), x); }),
                             alike_to([&](int x) HWY_ATTR { return load(cells_.above(y), x); })};
      const std::array continues{alike[Tile::left] & (fluid << 1 | left.resting(y) >> last_column),
                                 alike[Tile::right] & (fluid >> 1 | right.resting(y) << last_column),
                                 alike[Tile::bottom] & (y == 0 ? rests_beneath : own.resting(y - 1)),
                                 alike[Tile::top] & (y == top_row ? rests_above : own.resting(y + 1))};
      const std::array meets = meetings(y, alike, left.resting(y), right.resting(y));
      const Mask contacts = meets[0] | meets[1] | meets[2] | meets[3];
      contact_rows |= Mask{contacts != 0} << y;
      // A lone cell stays put, unless it touches another liquid.
      const Mask joined = continues[0] | continues[1] | continues[2] | continues[3] | contacts;
      cells += std::popcount(joined);
      all |= Mask{joined != 0} << y;
      const Mask starts = joined & ~(continues[Tile::left] & ~bit(0));
      const Mask stops = joined & ~(continues[Tile::right] & ~bit(last_column));
      FluidRow& it = rows_[y];
      it.starts = starts;
      it.stops = stops;
      it.contacts = contacts;
      for (const Tile::Side side : Tile::sides) {
        it.alike[side] = alike[side];
        it.continues[side] = continues[side];
      }
      it.falls_beside[0] = own.falling(y) << 1 | left.falling(y) >> last_column;
      it.falls_beside[1] = own.falling(y) >> 1 | right.falling(y) << last_column;
      port_rows[Tile::left] |= (continues[Tile::left] & 1) << y;
      port_rows[Tile::right] |= continues[Tile::right] >> last_column << y;
      surface_rows_ |= Mask{fluid != (continues[0] & continues[1] & continues[2] & continues[3])} << y;
      repeats |=
          Mask{((starts ^ last_runs[0]) | (stops ^ last_runs[1]) | (continues[Tile::bottom] ^ joined)) == 0}
          << y;
      last_runs = {starts, stops};
    });
    repeats &= all;
  }

  HWY_INLINE void find_touch(int y, Touch& touch) const {
    const FluidRow& it = rows_[y];
    const CellRow& here = cells_[y];
    const Mask light = wide_.columns_of(here, kinds::light);
    const auto open = [&](auto others) HWY_ATTR {
      return fluid_[y] &
             columns_where([&](int x) HWY_ATTR { return wide_.displaces(load(here, x), others(x)); });
    };
    const auto open_above = [&](auto from) HWY_ATTR {
      return open([&](int x) HWY_ATTR {
        return hn::IfThenElse(test_of(light, x), from(cells_.beneath(y), x), from(cells_.above(y), x));
      });
    };
    const auto upside = [&](const std::array<Mask, 4>& sides) {
      return (sides[Tile::top] & ~light) | (sides[Tile::bottom] & light);
    };
    const Mask inside = upside(it.continues);
    const Mask under_open = open_above([](const CellRow& row, int x) HWY_ATTR { return load(row, x); });
    const std::array covers = it.contacts == 0 ? std::array<Mask, 4>{} : find_covers(y, light, touch);
    touch.covered = upside(covers);
    touch.under_open = under_open & ~touch.covered;
    touch.roofed = fluid_[y] & ~under_open & ~upside(it.alike);
    touch.on_own_kind = (it.alike[Tile::bottom] & ~light) | (it.alike[Tile::top] & light);
    touch.tops = fluid_[y] & ~touch.roofed & ~inside & ~touch.covered;
    const auto look_to = [&](Tile::Side side, auto beside) HWY_ATTR {
      touch.behind_curtain[side] = it.alike[side] & ~it.continues[side];
      touch.ends[side] = touch.behind_curtain[side] |
                         (open([&](int x) HWY_ATTR { return beside(here, x); }) & ~covers[side]);
      touch.spouts[side] = touch.roofed | (inside & ~open_above(beside));
    };
    look_to(Tile::left, [](const CellRow& row, int x) HWY_ATTR { return load_beside<-1>(row, x); });
    look_to(Tile::right, [](const CellRow& row, int x) HWY_ATTR { return load_beside<1>(row, x); });
  }

  // By side, the cells that bear the resting fluid there.
  HWY_INLINE std::array<Mask, 4> find_covers(int y, Mask light, Touch& touch) const {
    const CellRow& here = cells_[y];
    const auto bears = [&](auto others) HWY_ATTR {
      return columns_where([&](int x) HWY_ATTR {
        return hn::And(wide_.displaces(load(here, x), others(x)),
                       hn::Eq(wide_.kinds[load(here, x)], wide_.kinds[others(x)]));
      });
    };
    const std::array meets = meetings(y, rows_[y].alike, grid_.motions[chunk_ + Offset{-1, 0}].resting(y),
                                      grid_.motions[chunk_ + Offset{1, 0}].resting(y));
    const std::array covers{
        meets[Tile::left] & bears([&](int x) HWY_ATTR { return load_beside<-1>(here, x); }),
        meets[Tile::right] & bears([&](int x) HWY_ATTR { return load_beside<1>(here, x); }),
        meets[Tile::bottom] & light & bears([&](int x) HWY_ATTR { return load(cells_.beneath(y), x); }),
        meets[Tile::top] & ~light & bears([&](int x) HWY_ATTR { return load(cells_.above(y), x); })};
    touch.beside_cover = touch.beside_other = 0;
    for (const Tile::Side side : Tile::sides) {
      touch.beside_cover |= covers[side];
      touch.beside_other |= meets[side] & ~covers[side];
    }
    return covers;
  }

  HWY_INLINE void add_surface_run(int y, Mask columns, Piece& piece) {
    const Touch& it = touches_[y];
    const std::array<int, 2> end_columns{std::countr_zero(columns), last_column - std::countl_zero(columns)};
    const auto index = static_cast<std::uint32_t>(tile_.surface_runs.size());
    SurfaceRun& run = tile_.surface_runs.emplace_back();
    run.tops = it.tops & columns;
    run.roofed = it.roofed & columns;
    run.covered = it.covered & columns;
    run.under_open = it.under_open & columns;
    run.next = std::exchange(piece.first_item, index);
    run.row = static_cast<std::uint8_t>(y);
    Summary& summary = piece.summary;
    const int height = grid_.materials.up(piece.material) * (chunk_.y * chunk_side + y);
    summary.width += std::popcount(run.tops | run.roofed | run.covered);
    summary.top = std::max(summary.top, run.tops != 0 ? height : no_high);
    if (run.roofed != 0) summary.add_roof(height, ColumnSpan::of(run.roofed, tile_.corner.x));
    const auto raise = [&](std::pair<int, int>& summit, Mask among) {
      if (among != 0) summit = std::max(summit, {height, ColumnSpan::of(among, tile_.corner.x).right});
    };
    raise(summary.summit, run.under_open);
    raise(summary.covered, run.covered);
    summary.lowest_covered = std::min(summary.lowest_covered, run.covered != 0 ? height : no_low);
    Mask open = run.tops | run.covered;
    summary.open_above = std::min(summary.open_above, run.under_open != 0 ? height + 1 : no_low);
    for (const int side : {0, 1}) {
      Mask end = it.ends[side] & bit(end_columns[side]);
      open |= end;
      int distance = end != 0 ? 1 : 0;
      if ((end & it.behind_curtain[side]) != 0)
        distance = look_past_curtain(cell_of(chunk_, end_columns[side], y), 2 * side - 1);
      if (distance == 0) end = 0;
      if (distance > 1)
        summary.curtain_span |= ColumnSpan::of(end, tile_.corner.x + (2 * side - 1) * distance);
      const bool is_at_ledge = distance == 1 && (end & (it.on_own_kind | it.roofed)) == 0 &&
                               is_ledge_near(cell_of(chunk_, end_columns[side], y), 2 * side - 1);
      run.ends[side] = {static_cast<std::uint8_t>(end_columns[side]), static_cast<std::uint8_t>(distance),
                        (end & it.roofed) != 0, (end & it.spouts[side]) != 0, is_at_ledge};
      summary.end = std::min(summary.end, end != 0 ? height - int{is_at_ledge} : no_low);
      if (distance == 1 && (end & it.roofed) != 0) {
        const CellCoord beneath =
            cell_of(chunk_, end_columns[side] + 2 * side - 1, y - grid_.materials.up(piece.material));
        summary.may_be_sucked |=
            grid_.motion(beneath) != MotionState::resting && !grid_.materials.is_solid(grid_.cells[beneath]);
      }
      summary.vent = std::max(summary.vent, (end & it.roofed) != 0 ? height : no_high);
    }
    summary.open_span |= ColumnSpan::of(open, tile_.corner.x);
  }

  bool is_ledge_near(CellCoord end, int side) const {
    const Cell material = grid_.cells[end];
    const int down = -grid_.materials.up(material);
    const auto is_open = [&](int dx, int dy) {
      return grid_.materials.displaces(material, grid_.cells[end + Offset{dx, dy}]);
    };
    return is_open(side, down) || (is_open(2 * side, 0) && is_open(2 * side, down));
  }

  // The distance to the open cell, or 0.
  HWY_INLINE int look_past_curtain(CellCoord end, int side) {
    const Cell material = grid_.cells[end];
    CellCoord cell = end + Offset{side, 0};
    for (int steps = chunk_side; steps > 0 && side * (cell.x - end.x) <= rules::thickest_curtain;
         cell.x += side * steps) {
      const CellRow& row = grid_.cells.chunk(cell.chunk())[cell.row()];
      const Mask curtain =
          ~grid_.motions[cell.chunk()].resting(cell.row()) &
          columns_where([&](int x) HWY_ATTR { return hn::Eq(load(row, x), all_of(material)); });
      steps = run_length(curtain, cell.column(), side);
    }
    tile_.looks_far = true;
    const int distance = side * (cell.x - end.x);
    return distance <= rules::thickest_curtain + 1 && grid_.materials.displaces(material, grid_.cells[cell])
               ? distance
               : 0;
  }

  WideMaterials wide_;
  const ParticleGrid& grid_;
  ChunkCoord chunk_;
  RowsAround cells_;
  TileBuilder& tile_;
  Mask surface_rows_ = 0;  // With a cell that is not surrounded by its component.
  Mask touched_rows_ = 0;  // Whose Touch has been found.
  PaddedMasks fluid_;
  std::array<FluidRow, chunk_side> rows_;
  std::array<Touch, chunk_side> touches_;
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
      : grid_(grid), chunk_(chunk), tile_(tile), rows_(grid, chunk, tile) {}

  bool label(bool with_droplets) {
    rows_.read();
    if (!with_droplets && rules::is_droplet(rows_.cells) && !rows_.has_ports() && rows_.contact_rows == 0)
      return rows_.cells > 0;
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
    return static_cast<RectIndex>(first_rects_[y] + std::popcount(rows_[y].starts << (last_column - column)) -
                                  1);
  }

  // For each side, the rows or columns in which it goes on in the next chunk.
  HWY_INLINE std::array<Mask, 4> ports_of(const Rect& rect) const {
    return {(rect.columns & bit(0)) != 0 ? rect.rows() & rows_.port_rows[Tile::left] : 0,
            (rect.columns & bit(last_column)) != 0 ? rect.rows() & rows_.port_rows[Tile::right] : 0,
            (rect.rows() & bit(0)) != 0 ? rect.columns & rows_[0].continues[Tile::bottom] : 0,
            (rect.rows() & bit(top_row)) != 0 ? rect.columns & rows_[top_row].continues[Tile::top] : 0};
  }

  HWY_INLINE void cut_rects(int bottom, int top) {
    const FluidRow& it = rows_[bottom];
    const Mask rows = (bit(top) << 1) - bit(bottom);
    std::array<Mask, 2> falls_beside{};
    Mask contacts = 0;
    for (int y = bottom; y <= top; ++y) {
      first_rects_[y] = rect_count_;
      contacts |= rows_[y].contacts;
      for (const int side : {0, 1}) falls_beside[side] |= rows_[y].falls_beside[side];
    }
    const Mask at_ports = Mask{(rows & rows_.port_rows[Tile::left]) != 0} |
                          Mask{(rows & rows_.port_rows[Tile::right]) != 0} << last_column |
                          (bottom == 0 ? it.continues[Tile::bottom] : 0) |
                          (top == top_row ? rows_[top].continues[Tile::top] : 0);
    RectIndex index = rect_count_;
    for (Mask starts = it.starts, stops = it.stops; starts != 0;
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
    const Mask links = bottom == 0 ? 0 : it.continues[Tile::bottom];
    for_each_of(links & ~(links << 1 & it.continues[Tile::left]), [&](int x) HWY_ATTR {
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
      for (Mask left = rows_[y].contacts; left != 0;) {
        const Rect& rect = rects_[rect_at(std::countr_zero(left), y)];
        rows_.add_contact_run(y, rect.columns, rect.piece);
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
    rows_.add_surface_runs(rect.rows(), rect.columns, tile_.pieces[rect.piece]);
  }

  const ParticleGrid& grid_;
  ChunkCoord chunk_;
  TileBuilder& tile_;
  FluidRows rows_;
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
