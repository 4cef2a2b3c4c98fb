#include "sim/particles/pressure/leveler.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "sim/particles/grid/constants.hpp"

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

void Leveler::collect_ends(PieceRef piece, int up, int top, int low) {
  if (piece_of(piece).summary.end > top) return;
  const Tile& tile = *piece.tile;
  std::uint32_t item = piece_of(piece).first_item;
  if (!tile.is_chunk()) {
    for (; item != no_index; item = tile.parts[item].next) collect_ends(tile.parts[item].piece, up, top, low);
    return;
  }
  for (; item != no_index; item = tile.surface_runs[item].next) {
    const SurfaceRun& run = tile.surface_runs[item];
    const int y = tile.corner.y + run.row;
    for (const int i : {0, 1}) {
      const SurfaceRun::End& end = run.ends[i];
      const int height = up * y - (end.is_at_ledge ? 1 : 0);
      const int depth = top - height;
      if (end.distance == 0 || depth < 0) continue;
      const int pull = 2 * depth - (end.is_spout && depth > 0 ? 0 : top - low);
      ends_.push_back({{tile.corner.x + end.column, y}, 2 * i - 1, end.distance, height, pull});
    }
  }
}

// Fills the queues' ends, and returns how many cells may move in all.
std::int64_t Leveler::share_among_ends(PieceRef component, std::int64_t cells) {
  const Piece& piece = piece_of(component);
  const int up = grid_.materials.up(piece.material);
  const int reach = grid_.materials[piece.material].reach;
  const int top = piece.summary.highest_source();
  ends_.clear();
  collect_ends(component, up, top, piece.summary.lowest_outlet());
  std::array<std::int64_t, 2> pulls{};  // Of those that give, and those that take.
  for (const End& end : ends_) pulls[end.pull > 0 ? 1 : 0] += std::abs(end.pull);

  std::array<std::int64_t, 2> shares{};
  sources_.ends.clear();
  targets_.ends.clear();
  for (const auto& [cell, side, distance, height, pull] : ends_) {
    if (pull == 0) continue;
    const int takes = pull > 0 ? 1 : 0;
    const std::int64_t share = ((std::abs(pull) * cells << 16) / pulls[takes] + grid_.draws.rounding()) >> 16;
    if (share == 0) continue;
    shares[takes] += share;
    const auto count = static_cast<int>(std::min<std::int64_t>(share, reach));
    if (takes == 0) {
      sources_.ends.push_back({cell, -side, count, up * cell.y});
    } else {
      const int jet = 1 + static_cast<int>(std::sqrt((top - height) / 4));
      targets_.ends.push_back({cell + Offset{side * distance, 0}, side, std::min(count, jet), height});
    }
  }

  const int direction = grid_.draws.pressure_direction();
  const auto rank = [&](CellCoord cell, int side) {
    return std::int64_t{up} * cell.y * (1 << 24) + std::int64_t{direction} * (4 * cell.x + side);
  };
  // No ties: a cell has one end on each side.
  std::ranges::sort(sources_.ends, {}, [&](const CellRun& it) { return rank(it.cell, -it.dx); });
  // No ties: no end looks past another.
  std::ranges::sort(targets_.ends, {}, [&](const CellRun& it) { return -rank(it.cell, it.dx); });
  return pulls[0] > 0 && pulls[1] > 0 ? std::max(std::ranges::max(shares), std::int64_t{1}) : cells;
}

bool Leveler::Queue::advance(int up) {
  if (!ends.empty()) {
    current = ends.back();
    ends.pop_back();
    return true;
  }
  const std::optional<CellCoord> cell = surface.next();
  if (cell) current = {*cell, 0, 1, up * cell->y};
  return cell.has_value();
}

std::uint64_t Leveler::level(PieceRef component) {
  const Summary& summary = piece_of(component).summary;
  const Cell material = piece_of(component).material;
  const int up = grid_.materials.up(material);
  const std::int64_t head = summary.highest_source() - summary.lowest_outlet();
  const std::int64_t rate = grid_.materials[material].reach * (head + rules::spare_head) / 64;
  const std::int64_t most =
      share_among_ends(component, std::max<std::int64_t>(1, std::min(summary.width * 3 / 4, rate)));
  const int direction = targets_.ends.empty() ? grid_.draws.pressure_direction() : targets_.ends.back().dx;
  sources_.surface.start(component, summary.lets_air_in() ? Surface::Kind::roofed : Surface::Kind::tops, up,
                         direction);
  targets_.surface.start(component, Surface::Kind::open_above, up, direction);

  CellRun& from = sources_.current = {};
  CellRun& to = targets_.current = {};
  std::int64_t moves = 0;
  while (moves < most) {
    Queue* spent = nullptr;
    if (from.count == 0 || !can_give(from.cell, material, up)) {
      spent = &sources_;
    } else if (to.count == 0 || !grid_.materials.displaces(material, transaction_.at(to.cell))) {
      spent = &targets_;
    } else if (from.height <= to.height) {
      if (from.dx == 0 && to.dx == 0) break;
      spent = from.dx != 0 ? &sources_ : &targets_;
    }
    if (spent != nullptr) {
      if (!spent->advance(up)) break;
      continue;
    }
    const Cell displaced = transaction_.at(to.cell);
    if (displaced != grid_.materials.air() && displaced != transaction_.at(from.cell + Offset{0, up}))
      lift_column(to.cell, material, up);
    transaction_.swap_cells(from.cell, to.cell);
    from.shorten();
    to.shorten();
    ++moves;
  }
  return moves;
}

bool Leveler::can_give(CellCoord cell, Cell material, int up) const {
  const auto is_of_component = [&](CellCoord it) {
    return transaction_.at(it) == material && grid_.motion(it) == MotionState::resting;
  };
  return is_of_component(cell) && !is_of_component(cell + Offset{0, up});
}

// Brings the nearest air above down to the foot, by moving the lowest cell of each layer to that layer's top.
void Leveler::lift_column(CellCoord foot, Cell material, int up) {
  CellCoord air = foot;
  while (transaction_.at(air) != grid_.materials.air()) {
    if (!grid_.materials.displaces(material, transaction_.at(air))) return;
    air.y += up;
  }
  while (air != foot) {
    CellCoord lowest = air + Offset{0, -up};
    while (lowest != foot && transaction_.at(lowest + Offset{0, -up}) == transaction_.at(lowest))
      lowest.y -= up;
    transaction_.swap_cells(lowest, air);
    air = lowest;
  }
}

}  // namespace loam
