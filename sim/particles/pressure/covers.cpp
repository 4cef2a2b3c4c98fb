#include "sim/particles/pressure/covers.hpp"

#include <algorithm>
#include <bit>

namespace loam {
namespace {

PieceRef whole_of(PieceRef piece) {
  while (piece_of(piece).continues) piece = piece_of(piece).whole;
  return piece;
}

// Calls visit(first, length) for each run of these columns of a chunk's row.
void for_each_stretch(CellCoord row, Mask columns, auto visit) {
  for (; columns != 0; columns &= columns + (columns & -columns)) {
    const int first = std::countr_zero(columns);
    visit(row + Offset{first, 0}, run_length(columns, first, 1));
  }
}

}  // namespace

// Calls visit(piece, shared) for each contact run that shares some of these columns, in the row of this cell.
void Covers::for_each_at(CellCoord first, Mask columns, auto visit) const {
  const Tile& tile = tree_.tile_of(first.chunk());
  for (const ContactRun& run :
       std::ranges::equal_range(tile.contact_runs, first.row(), {}, &ContactRun::row)) {
    if ((run.cells & columns) != 0) visit(PieceRef{&tile, run.piece}, run.cells & columns);
  }
}

// Calls visit(piece, first, length, way) for the runs of its cells that touch a piece, at dy or to a side.
void Covers::for_each_contact(PieceRef component, bool Summary::* has_any, int dy, auto visit) const {
  const auto test = [&](const Summary& it) { return it.*has_any; };
  for_each_leaf(component, test, [&](const Tile& tile, const Piece& piece) {
    for (std::uint32_t i = piece.first_contact; i != no_index; i = tile.contact_runs[i].next) {
      const Mask cells = tile.contact_runs[i].cells;
      const CellCoord row = tile.corner + Offset{0, tile.contact_runs[i].row};
      for_each_at(row + Offset{0, dy}, cells, [&](PieceRef other, Mask shared) {
        visit(other, row + Offset{std::countr_zero(shared), 0}, std::popcount(shared), Offset{0, dy});
      });
      const auto [left, right] = ColumnSpan::of(cells, row.x);
      for (const int side : {-1, 1}) {
        const CellCoord end{side < 0 ? left : right, row.y};
        const CellCoord beside = end + Offset{side, 0};
        for_each_at(beside, bit(beside.column()),
                    [&](PieceRef other, Mask /*shared*/) { visit(other, end, 1, Offset{side, 0}); });
      }
    }
  });
}

void Covers::for_each_beneath(PieceRef component, FunctionRef<void(PieceRef)> visit) const {
  const Cell material = piece_of(component).material;
  for_each_contact(component, &Summary::is_cover, -grid_.materials.up(material),
                   [&](PieceRef other, auto... /*where*/) {
                     if (Liquid(grid_.materials, piece_of(other).material).bears(material))
                       visit(whole_of(other));
                   });
}

Balance::CoverIndex Covers::add_cover(PieceRef component, const Liquid& beneath) {
  const Summary& it = piece_of(component).summary;
  const Liquid liquid(grid_.materials, piece_of(component).material);
  const auto cell_at = [&](std::pair<int, int> summit) {
    return CellCoord{summit.second, liquid.up * summit.first};
  };
  Balance::Top top{it.first, liquid.material, std::max(it.top, it.roofed)};
  if (it.summit.first != no_high) top.free = {cell_at(it.summit), it.open_above - 1, Balance::air};
  if (it.covered.first != no_high) {
    const CellCoord summit = cell_at(it.covered);
    for_each_at(liquid.above(summit), bit(summit.column()), [&](PieceRef above, Mask /*shared*/) {
      top.covered = {summit, it.lowest_covered, add_cover(whole_of(above), liquid)};
    });
  }
  return balance_.add_cover(top, beneath);
}

void Covers::add_free_surface(PieceRef component, const Liquid& liquid) {
  const bool drains_roof = piece_of(component).summary.lets_air_in();
  const auto is_free = [&](const Summary& it) {
    return drains_roof || it.top != no_high || it.end != no_low;
  };
  for_each_surface_run(component, is_free, [&](const SurfaceRun& run, CellCoord row) {
    for_each_stretch(row, drains_roof ? run.roofed : run.tops,
                     [&](CellCoord first, int length) { balance_.add_sources(Balance::air, first, length); });
    for_each_stretch(liquid.above(row), run.under_open,
                     [&](CellCoord first, int length) { balance_.add_targets(Balance::air, first, length); });
    for (const int side : {-1, 1}) {
      if (const SurfaceRun::End& end = run.ends[(side + 1) / 2]; end.distance != 0)
        balance_.add_targets(Balance::air, row + Offset{end.column + side * end.distance, 0}, 1, side);
    }
  });
}

std::optional<std::uint64_t> Covers::balance(PieceRef component, CellAccess& cells) {
  const Liquid liquid(grid_.materials, piece_of(component).material);
  balance_.start();
  for_each_contact(component, &Summary::is_covered, liquid.up,
                   [&](PieceRef other, CellCoord first, int length, Offset way) {
                     if (!liquid.bears(piece_of(other).material)) return;
                     const Balance::CoverIndex cover = add_cover(whole_of(other), liquid);
                     balance_.add_sources(cover, first, length, way);
                     balance_.add_targets(cover, first + way, length);
                   });
  add_free_surface(component, liquid);
  return balance_.settle(cells, liquid, grid_.draws.pressure_direction());
}

}  // namespace loam
