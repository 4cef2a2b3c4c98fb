// The cells of a chunk that are resting and runny, as masks for each row: where their body goes on, and what
// else they touch.

#if defined(LOAM_WET_ROWS_INL) == defined(HWY_TARGET_TOGGLE)  // Once for each instruction set.
#ifdef LOAM_WET_ROWS_INL
#undef LOAM_WET_ROWS_INL
#else
#define LOAM_WET_ROWS_INL
#endif

#include <bit>
#include <utility>

#include "sim/particles/grid/constants.hpp"
#include "sim/particles/grid/ground.hpp"
#include "sim/particles/grid/row_vectors-inl.hpp"
#include "sim/particles/pressure/tract.hpp"

HWY_BEFORE_NAMESPACE();
namespace loam::HWY_NAMESPACE {

struct WetRow {
  Mask starts;  // Of its runs.
  Mask stops;
  std::array<Mask, 4> alike;    // By Tract::Side: the cell there is of the same material,
  std::array<Mask, 4> goes_on;  // and of the same body.
  std::array<Mask, 2> falls_beside;
};

// What a row's cells touch.
struct Touch {
  Mask tops;
  Mask roofed;
  Mask under_open;
  Mask on_own_kind;
  std::array<Mask, 2> ends;    // To the left and right.
  std::array<Mask, 2> veiled;  // Ends only if the falling liquid beside them has an open cell behind it.
  std::array<Mask, 2> spouts;
};

class WetRows {
 public:
  WetRows(const Ground& ground, ChunkCoord chunk, TractDraft& tract)
      : wide_(ground.materials), ground_(ground), chunk_(chunk), cells_(ground.cells, chunk), tract_(tract) {}

  // Those that the tract names.
  HWY_INLINE void read() {
    const PaceBits& paces = ground_.paces[chunk_];
    Mask wet_rows = 0;
    for_each_of(tract_.wet.rows, [&](int y) HWY_ATTR {
      wet_[y] = paces.resting(y) & wide_.columns_of(cells_[y], kinds::runny);
      wet_rows |= Mask{wet_[y] != 0} << y;
    });
    find_runs(wet_rows);
  }

  const WetRow& operator[](int y) const { return rows_[y]; }

  bool has_ports() const {
    const auto goes_on = [&](int y, Tract::Side side) {
      return (all & bit(y)) != 0 && rows_[y].goes_on[side] != 0;
    };
    return (port_rows[Tract::left] | port_rows[Tract::right]) != 0 || goes_on(0, Tract::bottom) ||
           goes_on(top_row, Tract::top);
  }

  // For these columns, which are a run of the piece in each of the rows.
  HWY_INLINE void add_shores(Mask rows, Mask columns, Piece& piece) {
    for_each_of(rows & shore_rows_ & ~touched_rows_, [&](int y) HWY_ATTR { find_touch(y, touches_[y]); });
    touched_rows_ |= rows;
    for_each_of(rows & shore_rows_, [&](int y) HWY_ATTR {
      const Touch& it = touches_[y];
      if (((it.tops | it.roofed | it.ends[0] | it.ends[1]) & columns) != 0) add_shore(y, columns, piece);
    });
  }

  Mask all = 0;      // The rows that have a run.
  Mask repeats = 0;  // Those whose runs lie exactly on runs of the same bodies.
  std::array<Mask, 2>
      port_rows{};  // Those in which a body goes on in the chunk to the left, and to the right.
  int cells = 0;

 private:
  HWY_INLINE void find_runs(Mask rows) {
    const PaceBits& own = ground_.paces[chunk_];
    const PaceBits& left = ground_.paces[chunk_ + Offset{-1, 0}];
    const PaceBits& right = ground_.paces[chunk_ + Offset{1, 0}];
    const Mask rests_beneath = resting_in(ground_.paces, chunk_, -1);
    const Mask rests_above = resting_in(ground_.paces, chunk_, chunk_side);
    std::array<Mask, 2> last_runs{};
    for_each_of(rows, [&](int y) HWY_ATTR {
      const Mask wet = wet_[y];
      const CellRow& here = cells_[y];
      const auto alike_to = [&](auto others) HWY_ATTR {
        return wet & columns_where([&](int x) HWY_ATTR { return hn::Eq(load(here, x), others(x)); });
      };
      const std::array alike{alike_to([&](int x) HWY_ATTR { return load_beside<-1>(here, x); }),
                             alike_to([&](int x) HWY_ATTR { return load_beside<1>(here, x); }),
                             alike_to([&](int x) HWY_ATTR { return load(cells_.beneath(y), x); }),
                             alike_to([&](int x) HWY_ATTR { return load(cells_.above(y), x); })};
      const std::array goes_on{alike[Tract::left] & (wet << 1 | left.resting(y) >> last_column),
                               alike[Tract::right] & (wet >> 1 | right.resting(y) << last_column),
                               alike[Tract::bottom] & (y == 0 ? rests_beneath : own.resting(y - 1)),
                               alike[Tract::top] & (y == top_row ? rests_above : own.resting(y + 1))};
      // A lone drop stays put.
      const Mask joined = goes_on[0] | goes_on[1] | goes_on[2] | goes_on[3];
      cells += std::popcount(joined);
      all |= Mask{joined != 0} << y;
      const Mask starts = joined & ~(goes_on[Tract::left] & ~bit(0));
      const Mask stops = joined & ~(goes_on[Tract::right] & ~bit(last_column));
      WetRow& it = rows_[y];
      it.starts = starts;
      it.stops = stops;
      for (const Tract::Side side : Tract::sides) {
        it.alike[side] = alike[side];
        it.goes_on[side] = goes_on[side];
      }
      it.falls_beside[0] = own.falling(y) << 1 | left.falling(y) >> last_column;
      it.falls_beside[1] = own.falling(y) >> 1 | right.falling(y) << last_column;
      port_rows[Tract::left] |= (goes_on[Tract::left] & 1) << y;
      port_rows[Tract::right] |= goes_on[Tract::right] >> last_column << y;
      shore_rows_ |= Mask{wet != (goes_on[0] & goes_on[1] & goes_on[2] & goes_on[3])} << y;
      repeats |=
          Mask{((starts ^ last_runs[0]) | (stops ^ last_runs[1]) | (goes_on[Tract::bottom] ^ joined)) == 0}
          << y;
      last_runs = {starts, stops};
    });
    repeats &= all;
  }

  HWY_INLINE void find_touch(int y, Touch& touch) const {
    const WetRow& it = rows_[y];
    const CellRow& here = cells_[y];
    const Mask light = wide_.columns_of(here, kinds::light);
    const auto open = [&](auto others) HWY_ATTR {
      return wet_[y] &
             columns_where([&](int x) HWY_ATTR { return wide_.displaces(load(here, x), others(x)); });
    };
    const auto open_above = [&](auto from) HWY_ATTR {
      return open([&](int x) HWY_ATTR {
        return hn::IfThenElse(test_of(light, x), from(cells_.beneath(y), x), from(cells_.above(y), x));
      });
    };
    const auto upside = [&](const std::array<Mask, 4>& sides) {
      return (sides[Tract::top] & ~light) | (sides[Tract::bottom] & light);
    };
    const Mask covered = upside(it.goes_on);
    touch.under_open = open_above([](const CellRow& row, int x) HWY_ATTR { return load(row, x); });
    touch.roofed = wet_[y] & ~touch.under_open & ~upside(it.alike);
    touch.on_own_kind = (it.alike[Tract::bottom] & ~light) | (it.alike[Tract::top] & light);
    touch.tops = wet_[y] & ~touch.roofed & ~covered;
    const auto look_to = [&](Tract::Side side, auto beside) HWY_ATTR {
      touch.veiled[side] = it.alike[side] & ~it.goes_on[side];
      touch.ends[side] = touch.veiled[side] | open([&](int x) HWY_ATTR { return beside(here, x); });
      touch.spouts[side] = touch.roofed | (covered & ~open_above(beside));
    };
    look_to(Tract::left, [](const CellRow& row, int x) HWY_ATTR { return load_beside<-1>(row, x); });
    look_to(Tract::right, [](const CellRow& row, int x) HWY_ATTR { return load_beside<1>(row, x); });
  }

  HWY_INLINE void add_shore(int y, Mask columns, Piece& piece) {
    const Touch& it = touches_[y];
    const std::array<int, 2> end_columns{std::countr_zero(columns), last_column - std::countl_zero(columns)};
    const auto index = static_cast<std::uint32_t>(tract_.shores.size());
    Shore& shore = tract_.shores.emplace_back();
    shore.tops = it.tops & columns;
    shore.roofed = it.roofed & columns;
    shore.under_open = it.under_open & columns;
    shore.next = std::exchange(piece.first_item, index);
    shore.row = static_cast<std::uint8_t>(y);
    Outline& outline = piece.outline;
    const int height = ground_.materials.up(piece.material) * (chunk_.y * chunk_side + y);
    outline.width += std::popcount(shore.tops | shore.roofed);
    outline.top = std::max(outline.top, shore.tops != 0 ? height : no_high);
    if (shore.roofed != 0) outline.add_roof(height, ColumnSpan::of(shore.roofed, tract_.corner.x));
    Mask open = shore.tops;
    outline.open_above = std::min(outline.open_above, shore.under_open != 0 ? height + 1 : no_low);
    for (const int side : {0, 1}) {
      Mask end = it.ends[side] & bit(end_columns[side]);
      int distance = end != 0 ? 1 : 0;
      if ((end & it.veiled[side]) != 0)
        distance = look_past_curtain(cell_of(chunk_, end_columns[side], y), 2 * side - 1);
      if (distance == 0) end = 0;
      if (distance > 1) outline.veil_span |= ColumnSpan::of(end, tract_.corner.x + (2 * side - 1) * distance);
      const bool is_brink = distance == 1 && (end & (it.on_own_kind | it.roofed)) == 0 &&
                            is_drop_near(cell_of(chunk_, end_columns[side], y), 2 * side - 1);
      shore.ends[side] = {static_cast<std::uint8_t>(end_columns[side]), static_cast<std::uint8_t>(distance),
                          (end & it.spouts[side]) != 0, is_brink};
      outline.end = std::min(outline.end, end != 0 ? height - int{is_brink} : no_low);
      outline.vent = std::max(outline.vent, (end & it.roofed) != 0 ? height : no_high);
      open |= end;
    }
    outline.open_span |= ColumnSpan::of(open, tract_.corner.x);
  }

  bool is_drop_near(CellCoord end, int side) const {
    const Cell material = ground_.cells[end];
    const int down = -ground_.materials.up(material);
    const auto is_open = [&](int dx, int dy) {
      return ground_.materials.displaces(material, ground_.cells[end + Offset{dx, dy}]);
    };
    return is_open(side, down) || (is_open(2 * side, 0) && is_open(2 * side, down));
  }

  // The distance to the open cell, or 0.
  HWY_INLINE int look_past_curtain(CellCoord end, int side) {
    const Cell material = ground_.cells[end];
    CellCoord cell = end + Offset{side, 0};
    for (int steps = chunk_side; steps > 0 && side * (cell.x - end.x) <= rules::thickest_curtain;
         cell.x += side * steps) {
      const CellRow& row = ground_.cells.chunk(cell.chunk())[cell.row()];
      const Mask curtain =
          ~ground_.paces[cell.chunk()].resting(cell.row()) &
          columns_where([&](int x) HWY_ATTR { return hn::Eq(load(row, x), all_of(material)); });
      steps = run_length(curtain, cell.column(), side);
    }
    tract_.looks_far = true;
    const int distance = side * (cell.x - end.x);
    return distance <= rules::thickest_curtain + 1 &&
                   ground_.materials.displaces(material, ground_.cells[cell])
               ? distance
               : 0;
  }

  WideMaterials wide_;
  const Ground& ground_;
  ChunkCoord chunk_;
  RowsAround cells_;
  TractDraft& tract_;
  Mask shore_rows_ = 0;    // With a cell that is not surrounded by its body.
  Mask touched_rows_ = 0;  // Whose Touch has been found.
  RowMasks wet_;
  std::array<WetRow, chunk_side> rows_;
  std::array<Touch, chunk_side> touches_;
};

}  // namespace loam::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
