// Vectors turn each row into masks. Its runs of resting liquid are then joined to those beneath, and each run
// adds itself to its piece.

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sim/particles/pressure/survey.cpp"
#include <hwy/foreach_target.h>

#include <bit>
#include <limits>
#include <utility>

#include "sim/particles/grid/constants.hpp"
#include "sim/particles/grid/row_vectors-inl.hpp"
#include "sim/particles/pressure/survey.hpp"

HWY_BEFORE_NAMESPACE();
namespace loam::HWY_NAMESPACE {
namespace {

using Run = std::uint16_t;

// The cells of a row that are resting and runny.
struct WetRow {
  Mask starts;  // Of its runs.
  Mask stops;
  std::array<Mask, 4> alike;    // By Tract::Side: the cell there is of the same material,
  std::array<Mask, 4> goes_on;  // and of the same body.
  Run first_run;

  Run run_at(int column) const {
    return static_cast<Run>(first_run + std::popcount(starts << (last_column - column)) - 1);
  }
};

// What those cells touch.
struct Touch {
  Mask tops;
  Mask roofed;
  Mask under_open;
  std::array<Mask, 2> ends;    // To the left and right.
  std::array<Mask, 2> veiled;  // Ends only if the falling liquid beside them has an open cell behind it.
  std::array<Mask, 2> spouts;
};

struct RunRecord {
  std::uint8_t y;
  std::uint8_t first;
  std::uint8_t last;
  bool goes_on;        // Beyond the chunk. For a root, any run of its piece.
  std::uint16_t size;  // For a root, of its piece.
  Run piece;

  Mask cells() const { return (bit(last) << 1) - bit(first); }
};

class Surveyor {
 public:
  Surveyor(const Ground& ground, ChunkCoord chunk, Tract& tract)
      : wide_(ground.materials), ground_(ground), chunk_(chunk), tract_(tract) {}

  bool survey() {
    const ChunkActivity& activity = ground_.activity[chunk_];
    Mask wet_rows = 0;
    for_each_of(activity.wet_rows | activity.gas_rows, [&](int y) HWY_ATTR {
      wet_[y] =
          ground_.paces[chunk_].resting(y) & wide_.columns_of(ground_.cells.chunk(chunk_)[y], kinds::runny);
      wet_rows |= Mask{wet_[y] != 0} << y;
    });
    for_each_of(wet_rows, [&](int y) HWY_ATTR { read_row(y); });
    for_each_of(wet_rows, [&](int y) HWY_ATTR { find_runs(y); });
    // A parent comes before its child.
    for (Run run = run_count_; run-- > 0;) {
      if (parents_[run] == run) continue;
      runs_[parents_[run]].size += runs_[run].size;
      runs_[parents_[run]].goes_on |= runs_[run].goes_on;
    }
    return add_pieces();
  }

 private:
  static constexpr Run no_piece = std::numeric_limits<Run>::max();

  const CellRow& row(int y) const { return ground_.cells.row(chunk_, y); }

  HWY_INLINE void read_row(int y) {
    WetRow& it = rows_[y];
    const Mask wet = wet_[y];
    const CellRow& here = ground_.cells.chunk(chunk_)[y];
    const auto alike = [&](auto others) HWY_ATTR {
      return wet & columns_where([&](int x) HWY_ATTR { return hn::Eq(load(here, x), others(x)); });
    };
    const auto resting = [&](int dx, int dy) {
      return resting_in(ground_.paces, {chunk_.x + dx, chunk_.y}, y + dy);
    };
    it.alike = {alike([&](int x) HWY_ATTR { return load_beside<-1>(here, x); }),
                alike([&](int x) HWY_ATTR { return load_beside<1>(here, x); }),
                alike([&](int x) HWY_ATTR { return load(row(y - 1), x); }),
                alike([&](int x) HWY_ATTR { return load(row(y + 1), x); })};
    it.goes_on = {it.alike[Tract::left] & (wet << 1 | resting(-1, 0) >> last_column),
                  it.alike[Tract::right] & (wet >> 1 | resting(1, 0) << last_column),
                  it.alike[Tract::bottom] & resting(0, -1), it.alike[Tract::top] & resting(0, 1)};
    it.starts = wet & ~(it.goes_on[Tract::left] & ~bit(0));
    it.stops = wet & ~(it.goes_on[Tract::right] & ~bit(last_column));
  }

  HWY_INLINE std::array<Mask, 4> ports_in(int y) const {
    const std::array<Mask, 4>& goes_on = rows_[y].goes_on;
    return {goes_on[Tract::left] & bit(0), goes_on[Tract::right] & bit(last_column),
            y == 0 ? goes_on[Tract::bottom] : 0, y == top_row ? goes_on[Tract::top] : 0};
  }

  HWY_INLINE void find_runs(int y) {
    WetRow& it = rows_[y];
    const auto ports = ports_in(y);
    const Mask any_port = ports[0] | ports[1] | ports[2] | ports[3];
    Run run = it.first_run = run_count_;
    for (Mask starts = it.starts, stops = it.stops; starts != 0;
         starts &= starts - 1, stops &= stops - 1, ++run) {
      RunRecord record{static_cast<std::uint8_t>(y), static_cast<std::uint8_t>(std::countr_zero(starts)),
                       static_cast<std::uint8_t>(std::countr_zero(stops))};
      record.goes_on = (record.cells() & any_port) != 0;
      record.size = static_cast<std::uint16_t>(record.last - record.first + 1);
      runs_[run] = record;
      parents_[run] = run;
    }
    run_count_ = run;
    // Two runs need one link, however far they touch.
    const Mask links = y == 0 ? 0 : it.goes_on[Tract::bottom];
    for_each_of(links & ~(links << 1 & it.goes_on[Tract::left]),
                [&](int x) HWY_ATTR { unite(parents_.data(), it.run_at(x), rows_[y - 1].run_at(x)); });
  }

  // Most bodies are drops, which need nothing in most ticks. Returns whether it left one out.
  HWY_INLINE bool add_pieces() {
    const bool takes_small = ground_.draws.tick() % rules::small_body_period == 0;
    bool has_left_out = false;
    int touched_row = -1;
    Touch touch{};
    for (Run run = 0; run < run_count_; ++run) {
      RunRecord& it = runs_[run];
      if (parents_[run] != run) {
        it.piece = runs_[parents_[run]].piece;
      } else if (it.goes_on || it.size >= (takes_small ? 2 : rules::small_body)) {
        it.piece = static_cast<Run>(tract_.pieces.size());
        const CellCoord cell = cell_of(chunk_, it.first, it.y);
        tract_.pieces.push_back(
            {.outline = {.size = it.size, .first = static_cast<std::uint64_t>(cell.y) << 32 | cell.x},
             .material = ground_.cells[cell]});
      } else {
        it.piece = no_piece;
        has_left_out |= it.size > 1;
      }
      if (it.piece == no_piece) continue;
      if (it.goes_on) add_ports(it);
      const std::array<Mask, 4>& goes_on = rows_[it.y].goes_on;
      if ((it.cells() & ~(goes_on[0] & goes_on[1] & goes_on[2] & goes_on[3])) == 0) continue;
      if (std::exchange(touched_row, it.y) != it.y) touch = touch_of(it.y);
      if (((touch.tops | touch.roofed | touch.ends[0] | touch.ends[1]) & it.cells()) != 0)
        add_shore(it, touch);
    }
    return has_left_out;
  }

  HWY_INLINE void add_ports(const RunRecord& run) {
    const auto ports = ports_in(run.y);
    for (const Tract::Side side : Tract::sides) {
      const Mask links = ports[side] & run.cells();
      if (links != 0) tract_.add_port(side, {run.piece, static_cast<std::uint32_t>(std::popcount(links))});
    }
  }

  HWY_INLINE Touch touch_of(int y) const {
    const WetRow& it = rows_[y];
    const CellRow& here = row(y);
    const Mask light = wide_.columns_of(here, kinds::light);
    const auto open = [&](auto others) HWY_ATTR {
      return wet_[y] &
             columns_where([&](int x) HWY_ATTR { return wide_.displaces(load(here, x), others(x)); });
    };
    const auto open_above = [&](auto from) HWY_ATTR {
      return open([&](int x) HWY_ATTR {
        return hn::IfThenElse(test_of(light, x), from(row(y - 1), x), from(row(y + 1), x));
      });
    };
    const auto upside = [&](const std::array<Mask, 4>& sides) {
      return (sides[Tract::top] & ~light) | (sides[Tract::bottom] & light);
    };
    const Mask covered = upside(it.goes_on);
    Touch touch;
    touch.under_open = open_above([](const CellRow& cells, int x) HWY_ATTR { return load(cells, x); });
    touch.roofed = wet_[y] & ~touch.under_open & ~upside(it.alike);
    touch.tops = wet_[y] & ~touch.roofed & ~covered;
    const auto look_to = [&](Tract::Side side, auto beside) HWY_ATTR {
      touch.veiled[side] = it.alike[side] & ~it.goes_on[side];
      touch.ends[side] = touch.veiled[side] | open([&](int x) HWY_ATTR { return beside(here, x); });
      touch.spouts[side] = touch.roofed | (covered & ~open_above(beside));
    };
    look_to(Tract::left, [](const CellRow& cells, int x) HWY_ATTR { return load_beside<-1>(cells, x); });
    look_to(Tract::right, [](const CellRow& cells, int x) HWY_ATTR { return load_beside<1>(cells, x); });
    return touch;
  }

  HWY_INLINE void add_shore(const RunRecord& run, const Touch& it) {
    const int y = run.y;
    const Mask cells = run.cells();
    const std::array<int, 2> end_columns{run.first, run.last};
    Piece& piece = tract_.pieces[run.piece];
    Shore shore{it.tops & cells, it.roofed & cells, it.under_open & cells, piece.first_item,
                static_cast<std::uint8_t>(y)};
    Outline& outline = piece.outline;
    const int height = ground_.materials.up(piece.material) * (chunk_.y * chunk_side + y);
    outline.width += std::popcount(shore.tops | shore.roofed);
    outline.top = std::max(outline.top, shore.tops != 0 ? height : no_high);
    outline.roofed = std::max(outline.roofed, shore.roofed != 0 ? height : no_high);
    outline.open_above = std::min(outline.open_above, shore.under_open != 0 ? height + 1 : no_low);
    for (const int side : {0, 1}) {
      Mask end = it.ends[side] & bit(end_columns[side]);
      int distance = end != 0 ? 1 : 0;
      if ((end & it.veiled[side]) != 0)
        distance = look_past_curtain(cell_of(chunk_, end_columns[side], y), 2 * side - 1);
      if (distance == 0) end = 0;
      shore.ends[side] = {static_cast<std::uint8_t>(end_columns[side]), static_cast<std::uint8_t>(distance),
                          (end & it.spouts[side]) != 0};
      outline.end = std::min(outline.end, end != 0 ? height : no_low);
      outline.vent = std::max(outline.vent, (end & it.roofed) != 0 ? height : no_high);
    }
    piece.first_item = static_cast<std::uint32_t>(tract_.shores.size());
    tract_.shores.push_back(shore);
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
      steps = side > 0 ? std::countr_one(curtain >> cell.column())
                       : std::countl_one(curtain << (last_column - cell.column()));
    }
    if (cell.chunk() != chunk_) tract_.sight = chunk_side;
    const int distance = side * (cell.x - end.x);
    return distance <= rules::thickest_curtain + 1 &&
                   ground_.materials.displaces(material, ground_.cells[cell])
               ? distance
               : 0;
  }

  WideMaterials wide_;
  const Ground& ground_;
  ChunkCoord chunk_;
  Tract& tract_;
  Run run_count_ = 0;
  RowMasks wet_;
  std::array<WetRow, chunk_side> rows_;
  std::array<Run, std::size_t{chunk_side} * chunk_side> parents_;
  std::array<RunRecord, std::size_t{chunk_side} * chunk_side> runs_;
};

bool survey_chunk(const Ground& ground, ChunkCoord chunk, Tract& tract) {
  return Surveyor(ground, chunk, tract).survey();
}

}  // namespace
}  // namespace loam::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace loam {

HWY_EXPORT(survey_chunk);

Survey* survey_for(Isa isa) { return isa.select(HWY_DISPATCH_TABLE(survey_chunk)); }

}  // namespace loam
#endif
