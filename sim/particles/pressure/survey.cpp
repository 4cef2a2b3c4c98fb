// The runs of resting liquid in a row become slabs, which are joined to those
// beneath. A row that repeats the last only makes its slabs taller, so the inside of a pool costs little.

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sim/particles/pressure/survey.cpp"
#include <hwy/foreach_target.h>

#include <bit>
#include <limits>
#include <utility>

#include "sim/particles/grid/constants.hpp"
#include "sim/particles/pressure/survey.hpp"
#include "sim/particles/pressure/wet_rows-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace loam::HWY_NAMESPACE {
namespace {

using SlabIndex = std::uint16_t;
template <class T>
using PerSlab = std::array<T, std::size_t{chunk_side} * chunk_side>;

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
  Surveyor(const Ground& ground, ChunkCoord chunk, TractDraft& tract)
      : ground_(ground), chunk_(chunk), tract_(tract), rows_(ground, chunk, tract) {}

  bool survey(bool with_drops) {
    rows_.read();
    if (!with_drops && rules::is_drop(rows_.cells) && !rows_.has_ports()) return rows_.cells > 0;
    for_each_of(rows_.all & ~rows_.repeats,
                [&](int y) HWY_ATTR { cut_slabs(y, y + std::countr_one(rows_.repeats >> y >> 1)); });
    // A parent comes before its child.
    int roots = 0;
    for (SlabIndex i = 0; i < slab_count_; ++i) {
      const SlabIndex root = parents_[i] = parents_[parents_[i]];
      listed_[roots] = i;
      roots += root == i ? 1 : 0;
      totals_[root] += slabs_[i];
    }
    return add_pieces(roots, with_drops);
  }

 private:
  static constexpr SlabIndex no_piece = std::numeric_limits<SlabIndex>::max();

  SlabIndex slab_at(int column, int y) const {
    return static_cast<SlabIndex>(first_slabs_[y] + std::popcount(rows_[y].starts << (last_column - column)) -
                                  1);
  }

  // For each side, the rows or columns in which it goes on in the next chunk.
  HWY_INLINE std::array<Mask, 4> ports_of(const Slab& slab) const {
    return {(slab.columns & bit(0)) != 0 ? slab.rows() & rows_.port_rows[Tract::left] : 0,
            (slab.columns & bit(last_column)) != 0 ? slab.rows() & rows_.port_rows[Tract::right] : 0,
            (slab.rows() & bit(0)) != 0 ? slab.columns & rows_[0].goes_on[Tract::bottom] : 0,
            (slab.rows() & bit(top_row)) != 0 ? slab.columns & rows_[top_row].goes_on[Tract::top] : 0};
  }

  HWY_INLINE void cut_slabs(int bottom, int top) {
    const WetRow& it = rows_[bottom];
    const Mask rows = (bit(top) << 1) - bit(bottom);
    std::array<Mask, 2> falls_beside{};
    for (int y = bottom; y <= top; ++y) {
      for (const int side : {0, 1}) falls_beside[side] |= rows_[y].falls_beside[side];
    }
    const Mask at_ports = Mask{(rows & rows_.port_rows[Tract::left]) != 0} |
                          Mask{(rows & rows_.port_rows[Tract::right]) != 0} << last_column |
                          (bottom == 0 ? it.goes_on[Tract::bottom] : 0) |
                          (top == top_row ? rows_[top].goes_on[Tract::top] : 0);
    SlabIndex index = first_slabs_[bottom] = first_slabs_[top] = slab_count_;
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
      const SlabIndex upper = slab_at(x, bottom);
      const SlabIndex lower = slab_at(x, bottom - 1);
      if (std::exchange(last_linked, upper) != upper) {
        parents_[upper] = parents_[lower];
      } else {
        unite(parents_.data(), upper, lower);
      }
    });
  }

  // Returns whether a drop may be waiting. A piece that goes on may prove to be part of one.
  HWY_INLINE bool add_pieces(int roots, bool with_drops) {
    bool must_wait = false;
    for (const SlabIndex root : std::span(listed_).first(roots)) {
      const auto [columns, size, flags] = totals_[root];
      const bool goes_on = (flags & Figures::goes_on) != 0;
      if (!goes_on && rules::is_jam(size, std::popcount(columns), flags == 3)) {
        slabs_[root].piece = no_piece;
        continue;
      }
      const bool may_wait = !with_drops && rules::is_drop(size);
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
      piece.outline.span = ColumnSpan::of(columns, tract_.corner.x);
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
    rows_.add_shores(slab.rows(), slab.columns, tract_.pieces[slab.piece]);
  }

  const Ground& ground_;
  ChunkCoord chunk_;
  TractDraft& tract_;
  WetRows rows_;
  SlabIndex slab_count_ = 0;
  std::array<SlabIndex, chunk_side> first_slabs_;  // For the lowest and the highest row of each.
  PerSlab<Slab> slabs_;
  PerSlab<SlabIndex> parents_;
  PerSlab<Figures> totals_;  // Of the piece that a root stands for.
  PerSlab<SlabIndex> listed_;
};

HWY_FLATTEN bool survey_chunk(const Ground& ground, ChunkCoord chunk, bool with_drops, TractDraft& tract) {
  return Surveyor(ground, chunk, tract).survey(with_drops);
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
