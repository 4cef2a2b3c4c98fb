#include "sim/particles/pressure/surface.hpp"

#include <bit>

namespace loam {

void Surface::start(PieceRef component, Kind kind, int up, int direction) {
  kind_ = kind;
  up_ = up;
  direction_ = direction;
  heap_.clear();
  row_.cells = 0;
  add_piece(component);
}

std::optional<CellCoord> Surface::next() {
  while (row_.cells == 0) {
    if (heap_.empty()) return std::nullopt;
    // No ties but among pieces, which may be opened in any order.
    std::ranges::pop_heap(heap_, is_later);
    row_ = heap_.back();
    heap_.pop_back();
    if (row_.cells == 0) open(row_.piece);
  }
  const int column = first_of(row_.cells);
  row_.cells ^= bit(column);
  return CellCoord{row_.piece.tile->corner.x + column, row_.y};
}

std::int64_t Surface::order_of(int height, int x) const {
  return std::int64_t{kind_ == Kind::open_above ? height : -height} * (std::int64_t{1} << 32) +
         std::int64_t{direction_} * x;
}

int Surface::first_of(Mask cells) const {
  return direction_ > 0 ? std::countr_zero(cells) : last_column - std::countl_zero(cells);
}

void Surface::add(const Entry& entry) {
  heap_.push_back(entry);
  std::ranges::push_heap(heap_, is_later);  // No ties that matter, as above.
}

void Surface::add_piece(PieceRef piece) {
  const Summary& summary = piece_of(piece).summary;
  const int height = std::array{summary.top, summary.roofed, summary.open_above}[static_cast<int>(kind_)];
  if (height == no_high || height == no_low) return;
  const int nearest_x = piece.tile->corner.x + (direction_ > 0 ? 0 : piece.tile->width - 1);
  add({order_of(height, nearest_x), piece});
}

void Surface::open(PieceRef piece) {
  const Tile& tile = *piece.tile;
  std::uint32_t item = piece_of(piece).first_item;
  if (!tile.is_chunk()) {
    for (; item != no_index; item = tile.parts[item].next) add_piece(tile.parts[item].piece);
    return;
  }
  for (; item != no_index; item = tile.surface_runs[item].next) {
    const SurfaceRun& run = tile.surface_runs[item];
    const Mask cells = std::array{run.tops, run.roofed, run.under_open}[static_cast<int>(kind_)];
    if (cells == 0) continue;
    const int y = tile.corner.y + run.row + (kind_ == Kind::open_above ? up_ : 0);
    add({order_of(up_ * y, tile.corner.x + first_of(cells)), piece, cells, y});
  }
}

}  // namespace loam
