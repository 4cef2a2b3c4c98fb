// Vectors turn each row into masks. Its runs of resting liquid are then joined to those beneath, and each run
// adds itself to its piece.

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sim/particles/pressure/survey.cpp"
#include <hwy/foreach_target.h>

#include <bit>

#include "core/bitmap.hpp"
#include "sim/particles/grid/constants.hpp"
#include "sim/particles/grid/row_vectors-inl.hpp"
#include "sim/particles/pressure/survey.hpp"

HWY_BEFORE_NAMESPACE();
namespace loam::HWY_NAMESPACE {
namespace {

using Run = std::uint16_t;

struct RowMasks {
  Mask wet;                     // Resting and runny.
  std::array<Mask, 4> goes_on;  // By Tract::Side: the cell there is of the same body.
  Mask tops;
  Mask roofed;
  Mask under_open;
  std::array<Mask, 2> ends;    // To the left and right.
  std::array<Mask, 2> veiled;  // By liquid that is not at rest. They may be ends too.
  std::array<Mask, 2> spouts;
  Run first_run;

  Mask starts() const { return wet & ~(goes_on[Tract::left] & ~Mask{1}); }
  Mask stops() const { return wet & ~(goes_on[Tract::right] & ~bit(last_column)); }
  Run run_at(int column) const {
    return static_cast<Run>(first_run + std::popcount(starts() << (last_column - column)) - 1);
  }
};

class Surveyor {
 public:
  Surveyor(const Ground& ground, ChunkCoord chunk, Tract& tract)
      : wide_(ground.materials), ground_(ground), chunk_(chunk), tract_(tract) {}

  void survey() {
    const PaceBits& paces = ground_.paces[chunk_];
    alignas(64) std::array<Mask, chunk_side> resting;
    for (int y = 0; y < chunk_side; ++y) resting[y] = paces.resting(y);
    Mask wet_rows = 0;
    for (Mask left = extent_of(resting.data())[0]; left != 0; left &= left - 1) {
      const int y = std::countr_zero(left);
      rows_[y].wet = resting[y] & wide_.columns_of(ground_.cells.chunk(chunk_)[y], kinds::runny);
      wet_rows |= Mask{rows_[y].wet != 0} << y;
    }
    for (Mask left = wet_rows; left != 0; left &= left - 1) {
      read_row(std::countr_zero(left));
      number_runs(std::countr_zero(left));
    }
    for (Mask left = wet_rows; left != 0; left &= left - 1) add_runs(std::countr_zero(left));
  }

 private:
  HWY_INLINE void read_row(int y) {
    RowMasks& it = rows_[y];
    const CellRow& here = ground_.cells.chunk(chunk_)[y];
    const CellRow& beneath = ground_.cells.row(chunk_, y - 1);
    const CellRow& above = ground_.cells.row(chunk_, y + 1);
    const Mask light = wide_.columns_of(here, kinds::light);
    const auto alike = [&](auto others) HWY_ATTR {
      return it.wet & columns_where([&](int x) HWY_ATTR { return hn::Eq(load(here, x), others(x)); });
    };
    const auto open = [&](auto others) HWY_ATTR {
      return it.wet &
             columns_where([&](int x) HWY_ATTR { return wide_.displaces(load(here, x), others(x)); });
    };
    const auto upside = [&](Mask if_heavy, Mask if_light) {
      return (if_heavy & ~light) | (if_light & light);
    };
    const auto left = [&](int x) HWY_ATTR { return load_beside<-1>(here, x); };
    const auto right = [&](int x) HWY_ATTR { return load_beside<1>(here, x); };
    const auto over = [&](int x) HWY_ATTR {
      return hn::IfThenElse(test_of(light, x), load(beneath, x), load(above, x));
    };
    const auto resting = [&](int dx, int dy) {
      return resting_in(ground_.paces, {chunk_.x + dx, chunk_.y}, y + dy);
    };

    const Mask alike_beneath = alike([&](int x) HWY_ATTR { return load(beneath, x); });
    const Mask alike_above = alike([&](int x) HWY_ATTR { return load(above, x); });
    const std::array alike_beside{alike(left), alike(right)};
    it.goes_on[Tract::left] = alike_beside[0] & (it.wet << 1 | resting(-1, 0) >> last_column);
    it.goes_on[Tract::right] = alike_beside[1] & (it.wet >> 1 | resting(1, 0) << last_column);
    it.goes_on[Tract::bottom] = alike_beneath & resting(0, -1);
    it.goes_on[Tract::top] = alike_above & resting(0, 1);

    const Mask covered = upside(it.goes_on[Tract::top], it.goes_on[Tract::bottom]);
    it.under_open = open(over);
    it.roofed = it.wet & ~it.under_open & ~upside(alike_above, alike_beneath);
    it.tops = it.wet & ~it.roofed & ~covered;
    it.veiled = {alike_beside[0] & ~it.goes_on[Tract::left], alike_beside[1] & ~it.goes_on[Tract::right]};
    it.ends = {open(left) | it.veiled[0], open(right) | it.veiled[1]};
    it.spouts = {it.roofed, it.roofed};
    if (((it.ends[0] | it.ends[1]) & covered) == 0) return;
    it.spouts[0] |=
        covered & ~open([&](int x) HWY_ATTR {
          return hn::IfThenElse(test_of(light, x), load_beside<-1>(beneath, x), load_beside<-1>(above, x));
        });
    it.spouts[1] |=
        covered & ~open([&](int x) HWY_ATTR {
          return hn::IfThenElse(test_of(light, x), load_beside<1>(beneath, x), load_beside<1>(above, x));
        });
  }

  HWY_INLINE void number_runs(int y) {
    RowMasks& it = rows_[y];
    it.first_run = runs_;
    for (Mask starts = it.starts(); starts != 0; starts &= starts - 1, ++runs_) parents_[runs_] = runs_;
    if (y == 0) return;
    // Two runs need one link, however far they touch.
    const Mask links = it.goes_on[Tract::bottom];
    for (Mask left = links & ~(links << 1 & it.goes_on[Tract::left]); left != 0; left &= left - 1) {
      const int x = std::countr_zero(left);
      unite(parents_.data(), it.run_at(x), rows_[y - 1].run_at(x));
    }
  }

  HWY_INLINE void add_runs(int y) {
    const RowMasks& it = rows_[y];
    Run run = it.first_run;
    for (Mask starts = it.starts(), stops = it.stops(); starts != 0;
         starts &= starts - 1, stops &= stops - 1, ++run) {
      const int first = std::countr_zero(starts);
      const int last = std::countr_zero(stops);
      // A parent comes before its child, and so has its piece already.
      if (parents_[run] == run) {
        pieces_[run] = static_cast<Run>(tract_.pieces.size());
        const CellCoord cell = cell_of(chunk_, first, y);
        tract_.pieces.push_back({.outline = {.first = static_cast<std::uint64_t>(cell.y) << 32 | cell.x},
                                 .material = ground_.cells[cell]});
      } else {
        pieces_[run] = pieces_[parents_[run]];
      }
      const Mask cells = (bit(last) << 1) - bit(first);
      add_ports(y, cells, pieces_[run]);
      Piece& piece = tract_.pieces[pieces_[run]];
      piece.outline.size += last - first + 1;
      if (((it.tops | it.roofed | it.ends[0] | it.ends[1]) & cells) != 0)
        add_shore(y, cells, {first, last}, piece);
    }
  }

  HWY_INLINE void add_ports(int y, Mask cells, std::uint32_t piece) {
    const auto add = [&](Tract::Side side, Mask on_border) {
      const Mask links = rows_[y].goes_on[side] & cells & on_border;
      if (links != 0) tract_.add_port(side, {piece, static_cast<std::uint32_t>(std::popcount(links))});
    };
    add(Tract::left, bit(0));
    add(Tract::right, bit(last_column));
    if (y == 0) add(Tract::bottom, all_bits);
    if (y == top_row) add(Tract::top, all_bits);
  }

  HWY_INLINE void add_shore(int y, Mask cells, std::array<int, 2> end_columns, Piece& piece) {
    const RowMasks& it = rows_[y];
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
  Run runs_ = 0;
  std::array<RowMasks, chunk_side> rows_;
  std::array<Run, std::size_t{chunk_side} * chunk_side> parents_;
  std::array<Run, std::size_t{chunk_side} * chunk_side> pieces_;
};

void survey_chunk(const Ground& ground, ChunkCoord chunk, Tract& tract) {
  Surveyor(ground, chunk, tract).survey();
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
