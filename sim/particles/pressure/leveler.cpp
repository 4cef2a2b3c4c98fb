#include "sim/particles/pressure/leveler.hpp"

#include <algorithm>
#include <cmath>

#include "sim/particles/grid/constants.hpp"

namespace loam {

void Leveler::collect_ends(PieceRef piece, int up, int top, int low) {
  if (piece_of(piece).outline.end > top) return;
  const Tract& tract = *piece.tract;
  std::uint32_t item = piece_of(piece).first_item;
  if (!tract.is_chunk()) {
    for (; item != no_index; item = tract.parts[item].next)
      collect_ends(tract.parts[item].piece, up, top, low);
    return;
  }
  for (; item != no_index; item = tract.shores[item].next) {
    const Shore& shore = tract.shores[item];
    const int y = tract.corner.y + shore.row;
    for (const int i : {0, 1}) {
      const Shore::End& end = shore.ends[i];
      const int height = up * y - (end.is_brink ? 1 : 0);
      const int depth = top - height;
      if (end.distance == 0 || depth < 0) continue;
      const int pull = 2 * depth - (end.is_spout && depth > 0 ? 0 : top - low);
      ends_.push_back({{tract.corner.x + end.column, y}, 2 * i - 1, end.distance, height, pull});
    }
  }
}

// Fills the queues' ends, and returns how many cells may move in all.
std::int64_t Leveler::share_among_ends(PieceRef body, std::int64_t cells) {
  const Piece& piece = piece_of(body);
  const int up = ground_.materials.up(piece.material);
  const int reach = ground_.materials[piece.material].reach;
  const int top = piece.outline.highest_source();
  ends_.clear();
  collect_ends(body, up, top, piece.outline.lowest_outlet());
  std::array<std::int64_t, 2> pulls{};  // Of those that give, and those that take.
  for (const End& end : ends_) pulls[end.pull > 0 ? 1 : 0] += std::abs(end.pull);

  std::array<std::int64_t, 2> shares{};
  sources_.ends.clear();
  targets_.ends.clear();
  for (const auto& [cell, side, distance, height, pull] : ends_) {
    if (pull == 0) continue;
    const int takes = pull > 0 ? 1 : 0;
    const std::int64_t share =
        ((std::abs(pull) * cells << 16) / pulls[takes] + ground_.draws.rounding()) >> 16;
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

  const int direction = ground_.draws.pressure_direction();
  const auto rank = [&](CellCoord cell, int side) {
    return std::int64_t{up} * cell.y * (1 << 24) + std::int64_t{direction} * (4 * cell.x + side);
  };
  // No ties: a cell has one end on each side.
  std::ranges::sort(sources_.ends, {}, [&](const Stretch& it) { return rank(it.cell, -it.dx); });
  // No ties: no end looks past another.
  std::ranges::sort(targets_.ends, {}, [&](const Stretch& it) { return -rank(it.cell, it.dx); });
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

std::uint64_t Leveler::level(PieceRef body) {
  const Outline& outline = piece_of(body).outline;
  const Cell material = piece_of(body).material;
  const int up = ground_.materials.up(material);
  const std::int64_t head = outline.highest_source() - outline.lowest_outlet();
  const std::int64_t pace = ground_.materials[material].reach * (head + rules::spare_head) / 64;
  const std::int64_t most =
      share_among_ends(body, std::max<std::int64_t>(1, std::min(outline.width * 3 / 4, pace)));
  const int direction = targets_.ends.empty() ? ground_.draws.pressure_direction() : targets_.ends.back().dx;
  sources_.surface.start(body, outline.lets_air_in() ? Surface::Kind::roofed : Surface::Kind::tops, up,
                         direction);
  targets_.surface.start(body, Surface::Kind::open_above, up, direction);

  Stretch& from = sources_.current = {};
  Stretch& to = targets_.current = {};
  std::int64_t moves = 0;
  while (moves < most) {
    Queue* spent = nullptr;
    if (from.count == 0 || !can_give(from.cell, material, up)) {
      spent = &sources_;
    } else if (to.count == 0 || !ground_.materials.displaces(material, turf_.at(to.cell))) {
      spent = &targets_;
    } else if (from.height <= to.height) {
      if (from.dx == 0 && to.dx == 0) break;
      spent = from.dx != 0 ? &sources_ : &targets_;
    }
    if (spent != nullptr) {
      if (!spent->advance(up)) break;
      continue;
    }
    const Cell displaced = turf_.at(to.cell);
    if (displaced != ground_.materials.air() && displaced != turf_.at(from.cell + Offset{0, up}))
      lift_column(to.cell, material, up);
    turf_.trade(from.cell, to.cell);
    from.shorten();
    to.shorten();
    ++moves;
  }
  return moves;
}

bool Leveler::can_give(CellCoord cell, Cell material, int up) const {
  const auto is_of_body = [&](CellCoord it) {
    return turf_.at(it) == material && ground_.pace(it) == Pace::resting;
  };
  return is_of_body(cell) && !is_of_body(cell + Offset{0, up});
}

// Brings the nearest air above down to the foot, by moving the lowest cell of each layer to that layer's top.
void Leveler::lift_column(CellCoord foot, Cell material, int up) {
  CellCoord air = foot;
  while (turf_.at(air) != ground_.materials.air()) {
    if (!ground_.materials.displaces(material, turf_.at(air))) return;
    air.y += up;
  }
  while (air != foot) {
    CellCoord lowest = air + Offset{0, -up};
    while (lowest != foot && turf_.at(lowest + Offset{0, -up}) == turf_.at(lowest)) lowest.y -= up;
    turf_.trade(lowest, air);
    air = lowest;
  }
}

}  // namespace loam
