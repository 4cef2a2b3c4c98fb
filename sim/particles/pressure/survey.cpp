// Vectors turn each row into masks. Its runs of resting liquid then become slabs, which are joined to those
// beneath. A row that repeats the last only makes its slabs taller, so the inside of a pool costs little.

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

using SlabIndex = std::uint16_t;
template <class T>
using PerSlab = std::array<T, std::size_t{chunk_side} * chunk_side>;

// The cells of a row that are resting and runny.
struct WetRow {
  Mask starts;  // Of its runs.
  Mask stops;
  std::array<Mask, 4> alike;    // By Tract::Side: the cell there is of the same material,
  std::array<Mask, 4> goes_on;  // and of the same body.
  std::array<Mask, 2> falls_beside;
  SlabIndex first_slab;

  SlabIndex slab_at(int column) const {
    return static_cast<SlabIndex>(first_slab + std::popcount(starts << (last_column - column)) - 1);
  }
};

// What those cells touch.
struct Touch {
  Mask tops;
  Mask roofed;
  Mask under_open;
  Mask on_own_kind;
  std::array<Mask, 2> ends;    // To the left and right.
  std::array<Mask, 2> veiled;  // Ends only if the falling liquid beside them has an open cell behind it.
  std::array<Mask, 2> spouts;
};

// What decides whether a piece is worth a closer look.
struct Figures {
  static constexpr std::uint16_t goes_on = 4;  // Beyond the chunk. The bits below are Outline::falls_beside.

  Mask columns;
  std::uint16_t size;
  std::uint16_t flags;

  void operator+=(const Figures& more) {
    columns |= more.columns;
    size += more.size;
    flags |= more.flags;
  }
};

// A rectangle of one piece.
struct Slab : Figures {
  std::uint8_t bottom;
  std::uint8_t top;
  SlabIndex piece;

  Mask rows() const { return (bit(top) << 1) - bit(bottom); }
};

class Surveyor {
 public:
  Surveyor(const Ground& ground, ChunkCoord chunk, Tract& tract)
      : wide_(ground.materials), ground_(ground), chunk_(chunk), cells_(ground.cells, chunk), tract_(tract) {}

  bool survey(bool with_minor_bodies) {
    const PaceBits& paces = ground_.paces[chunk_];
    Mask wet_rows = 0;
    for_each_of(tract_.wet.rows, [&](int y) HWY_ATTR {
      wet_[y] = paces.resting(y) & wide_.columns_of(cells_[y], kinds::runny);
      wet_rows |= Mask{wet_[y] != 0} << y;
    });
    if (wet_rows == 0) return false;
    const Mask repeats = read_rows(wet_rows);
    if (!with_minor_bodies && rules::is_minor_body(joined_cells_, chunk_side, false) && !has_ports(wet_rows))
      return joined_cells_ > 0;
    for_each_of(wet_rows & ~lonely_rows_ & ~repeats,
                [&](int y) HWY_ATTR { cut_slabs(y, y + std::countr_one(repeats >> y >> 1)); });
    // A parent comes before its child.
    int roots = 0;
    for (SlabIndex i = 0; i < slab_count_; ++i) {
      const SlabIndex root = parents_[i] = parents_[parents_[i]];
      listed_[roots] = i;
      roots += root == i ? 1 : 0;
      totals_[root] += slabs_[i];
    }
    return add_pieces(roots, with_minor_bodies);
  }

 private:
  static constexpr SlabIndex no_piece = std::numeric_limits<SlabIndex>::max();

  // Returns those that repeat the row beneath.
  HWY_INLINE Mask read_rows(Mask rows) {
    const PaceBits& own = ground_.paces[chunk_];
    const PaceBits& left = ground_.paces[chunk_ + Offset{-1, 0}];
    const PaceBits& right = ground_.paces[chunk_ + Offset{1, 0}];
    const Mask rests_beneath = resting_in(ground_.paces, chunk_, -1);
    const Mask rests_above = resting_in(ground_.paces, chunk_, chunk_side);
    Mask repeats = 0;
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
      joined_cells_ += std::popcount(joined);
      lonely_rows_ |= Mask{joined == 0} << y;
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
      port_rows_[Tract::left] |= (goes_on[Tract::left] & 1) << y;
      port_rows_[Tract::right] |= goes_on[Tract::right] >> last_column << y;
      shore_rows_ |= Mask{wet != (goes_on[0] & goes_on[1] & goes_on[2] & goes_on[3])} << y;
      repeats |=
          Mask{((starts ^ last_runs[0]) | (stops ^ last_runs[1]) | (goes_on[Tract::bottom] ^ joined)) == 0}
          << y;
      last_runs = {starts, stops};
    });
    return repeats & ~lonely_rows_;
  }

  bool has_ports(Mask wet_rows) const {
    const auto goes_on = [&](int y, Tract::Side side) {
      return (wet_rows & bit(y)) != 0 && rows_[y].goes_on[side] != 0;
    };
    return (port_rows_[Tract::left] | port_rows_[Tract::right]) != 0 || goes_on(0, Tract::bottom) ||
           goes_on(top_row, Tract::top);
  }

  // For each side, the rows or columns in which it goes on in the next chunk.
  HWY_INLINE std::array<Mask, 4> ports_of(const Slab& slab) const {
    return {(slab.columns & bit(0)) != 0 ? slab.rows() & port_rows_[Tract::left] : 0,
            (slab.columns & bit(last_column)) != 0 ? slab.rows() & port_rows_[Tract::right] : 0,
            (slab.rows() & bit(0)) != 0 ? slab.columns & rows_[0].goes_on[Tract::bottom] : 0,
            (slab.rows() & bit(top_row)) != 0 ? slab.columns & rows_[top_row].goes_on[Tract::top] : 0};
  }

  HWY_INLINE void cut_slabs(int bottom, int top) {
    WetRow& it = rows_[bottom];
    const Mask rows = (bit(top) << 1) - bit(bottom);
    std::array<Mask, 2> falls_beside{};
    for (int y = bottom; y <= top; ++y) {
      for (const int side : {0, 1}) falls_beside[side] |= rows_[y].falls_beside[side];
    }
    const Mask at_ports = Mask{(rows & port_rows_[Tract::left]) != 0} |
                          Mask{(rows & port_rows_[Tract::right]) != 0} << last_column |
                          (bottom == 0 ? it.goes_on[Tract::bottom] : 0) |
                          (top == top_row ? rows_[top].goes_on[Tract::top] : 0);
    SlabIndex index = it.first_slab = rows_[top].first_slab = slab_count_;
    for (Mask starts = it.starts, stops = it.stops; starts != 0;
         starts &= starts - 1, stops &= stops - 1, ++index) {
      Slab& slab = slabs_[index];
      slab.columns = ((stops & -stops) << 1) - (starts & -starts);
      slab.bottom = static_cast<std::uint8_t>(bottom);
      slab.top = static_cast<std::uint8_t>(top);
      const auto flag = [&](Mask columns, int value) { return (slab.columns & columns) != 0 ? value : 0; };
      slab.size = static_cast<std::uint16_t>(std::popcount(slab.columns) * (top - bottom + 1));
      slab.flags = static_cast<std::uint16_t>(flag(falls_beside[0], 1) | flag(falls_beside[1], 2) |
                                              flag(at_ports, Figures::goes_on));
      totals_[index] = {};
      parents_[index] = index;
    }
    slab_count_ = index;
    // Two runs need one link, however far they touch. Most have only one, which needs no search.
    SlabIndex last_linked = no_piece;
    const Mask links = bottom == 0 ? 0 : it.goes_on[Tract::bottom];
    for_each_of(links & ~(links << 1 & it.goes_on[Tract::left]), [&](int x) HWY_ATTR {
      const SlabIndex upper = it.slab_at(x);
      const SlabIndex lower = rows_[bottom - 1].slab_at(x);
      if (std::exchange(last_linked, upper) != upper) {
        parents_[upper] = parents_[lower];
      } else {
        unite(parents_.data(), upper, lower);
      }
    });
  }

  // Returns whether a minor body may be waiting. A piece that goes on may prove to be part of one.
  HWY_INLINE bool add_pieces(int roots, bool with_minor_bodies) {
    bool must_wait = false;
    for (const SlabIndex root : std::span(listed_).first(roots)) {
      const auto [columns, size, flags] = totals_[root];
      const bool goes_on = (flags & Figures::goes_on) != 0;
      const bool may_wait =
          !with_minor_bodies && rules::is_minor_body(size, std::popcount(columns), goes_on || flags == 3);
      const bool is_wanted = goes_on || !may_wait;
      must_wait |= may_wait;
      Slab& slab = slabs_[root];
      slab.piece = is_wanted ? static_cast<SlabIndex>(tract_.pieces.size()) : no_piece;
      if (!is_wanted) continue;
      const CellCoord cell = cell_of(chunk_, std::countr_zero(slab.columns), slab.bottom);
      Piece& piece = tract_.pieces.emplace_back();
      piece.material = ground_.cells[cell];
      piece.outline.size = size;
      piece.outline.first = static_cast<std::uint64_t>(cell.y) << 32 | cell.x;
      piece.outline.left = tract_.corner.x + std::countr_zero(columns);
      piece.outline.right = piece.outline.left + std::popcount(columns) - 1;
      piece.outline.falls_beside = flags & 3;
    }
    if (tract_.pieces.empty()) return must_wait;
    int wanted = 0;
    for (SlabIndex i = 0; i < slab_count_; ++i) {
      slabs_[i].piece = slabs_[parents_[i]].piece;
      listed_[wanted] = i;
      wanted += slabs_[i].piece != no_piece ? 1 : 0;
    }
    for (const SlabIndex i : std::span(listed_).first(wanted)) add_to_piece(slabs_[i]);
    return must_wait;
  }

  HWY_INLINE void add_to_piece(const Slab& slab) {
    if ((slab.flags & Figures::goes_on) != 0) {
      const auto ports = ports_of(slab);
      for (const Tract::Side side : Tract::sides) {
        if (ports[side] != 0)
          tract_.add_port(side, {slab.piece, static_cast<std::uint32_t>(std::popcount(ports[side]))});
      }
    }
    for_each_of(slab.rows() & shore_rows_ & ~touched_rows_,
                [&](int y) HWY_ATTR { find_touch(y, touches_[y]); });
    touched_rows_ |= slab.rows();
    for_each_of(slab.rows() & shore_rows_, [&](int y) HWY_ATTR {
      const Touch& it = touches_[y];
      if (((it.tops | it.roofed | it.ends[0] | it.ends[1]) & slab.columns) != 0) add_shore(slab, y);
    });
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
    touch.under_open = open_above([](const CellRow& cells, int x) HWY_ATTR { return load(cells, x); });
    touch.roofed = wet_[y] & ~touch.under_open & ~upside(it.alike);
    touch.on_own_kind = (it.alike[Tract::bottom] & ~light) | (it.alike[Tract::top] & light);
    touch.tops = wet_[y] & ~touch.roofed & ~covered;
    const auto look_to = [&](Tract::Side side, auto beside) HWY_ATTR {
      touch.veiled[side] = it.alike[side] & ~it.goes_on[side];
      touch.ends[side] = touch.veiled[side] | open([&](int x) HWY_ATTR { return beside(here, x); });
      touch.spouts[side] = touch.roofed | (covered & ~open_above(beside));
    };
    look_to(Tract::left, [](const CellRow& cells, int x) HWY_ATTR { return load_beside<-1>(cells, x); });
    look_to(Tract::right, [](const CellRow& cells, int x) HWY_ATTR { return load_beside<1>(cells, x); });
  }

  HWY_INLINE void add_shore(const Slab& slab, int y) {
    const Touch& it = touches_[y];
    const std::array<int, 2> end_columns{std::countr_zero(slab.columns),
                                         last_column - std::countl_zero(slab.columns)};
    Piece& piece = tract_.pieces[slab.piece];
    const auto index = static_cast<std::uint32_t>(tract_.shores.size());
    Shore& shore = tract_.shores.emplace_back();
    shore.tops = it.tops & slab.columns;
    shore.roofed = it.roofed & slab.columns;
    shore.under_open = it.under_open & slab.columns;
    shore.next = std::exchange(piece.first_item, index);
    shore.row = static_cast<std::uint8_t>(y);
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
      const bool is_brink = distance == 1 && (end & it.on_own_kind) == 0 &&
                            is_drop_near(cell_of(chunk_, end_columns[side], y), 2 * side - 1);
      shore.ends[side] = {static_cast<std::uint8_t>(end_columns[side]), static_cast<std::uint8_t>(distance),
                          (end & it.spouts[side]) != 0, is_brink};
      outline.end = std::min(outline.end, end != 0 ? height - int{is_brink} : no_low);
      outline.vent = std::max(outline.vent, (end & it.roofed) != 0 ? height : no_high);
    }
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
      steps = side > 0 ? std::countr_one(curtain >> cell.column())
                       : std::countl_one(curtain << (last_column - cell.column()));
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
  Tract& tract_;
  std::array<Mask, 2> port_rows_{};  // To the left and right.
  Mask lonely_rows_ = 0;             // With single cells only.
  Mask shore_rows_ = 0;              // With a cell that is not surrounded by its body.
  Mask touched_rows_ = 0;            // Whose Touch has been found.
  int joined_cells_ = 0;
  SlabIndex slab_count_ = 0;
  RowMasks wet_;
  std::array<WetRow, chunk_side> rows_;
  std::array<Touch, chunk_side> touches_;
  PerSlab<Slab> slabs_;
  PerSlab<SlabIndex> parents_;
  PerSlab<Figures> totals_;  // Of the piece that a root stands for.
  PerSlab<SlabIndex> listed_;
};

bool survey_chunk(const Ground& ground, ChunkCoord chunk, bool with_minor_bodies, Tract& tract) {
  return Surveyor(ground, chunk, tract).survey(with_minor_bodies);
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
