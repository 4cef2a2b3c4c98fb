// Connected-component labeling of one chunk, by union-find over row runs. A row that repeats the last only
// makes its runs taller, into rectangles, so the inside of a pool costs little.

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sim/particles/pressure/labeling.cpp"
#include <hwy/foreach_target.h>

#include <bit>
#include <limits>
#include <utility>

#include "sim/particles/grid/constants.hpp"
#include "sim/particles/pressure/surface_reader-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace loam::HWY_NAMESPACE {
namespace {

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
