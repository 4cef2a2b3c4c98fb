#include "sim/particles/pressure/leveler.hpp"

#include <algorithm>
#include <bit>
#include <utility>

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
  const int height =
      std::array{summary.top, summary.roofed, summary.surface(), summary.open_above}[static_cast<int>(kind_)];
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
    const Mask cells =
        std::array{run.tops, run.roofed, run.tops | run.covered, run.under_open}[static_cast<int>(kind_)];
    if (cells == 0) continue;
    const int y = tile.corner.y + run.row + (kind_ == Kind::open_above ? up_ : 0);
    add({order_of(up_ * y, tile.corner.x + first_of(cells)), piece, cells, y});
  }
}

void Leveler::collect_ends(PieceRef component, int up) {
  ends_.clear();
  const auto has_ends = [](const Summary& it) { return it.end != no_low; };
  for_each_surface_run(component, has_ends, [&](const SurfaceRun& run, CellCoord first) {
    for (const int i : {0, 1}) {
      const SurfaceRun::End& end = run.ends[i];
      const int height = up * first.y - (end.is_at_ledge ? 1 : 0);
      if (end.distance != 0)
        ends_.push_back(
            {first + Offset{end.column, 0}, 2 * i - 1, end.distance, height, end.is_roofed, end.is_spout});
    }
  });
}

// The ends that it fills are ends no more. Returns the moves, or nothing if air gets in.
std::optional<std::int64_t> Leveler::run_siphon(PieceRef component, const Liquid& liquid) {
  const Summary& summary = piece_of(component).summary;
  if (summary.lets_air_in()) return std::nullopt;
  const int direction = grid_.draws.pressure_direction();
  const CellCoord crest =
      summary.roofed == no_high ? CellCoord{} : CellCoord{summary.roof_span.left, liquid.up * summary.roofed};
  if (!siphon_.holds(transaction_, liquid, {ends_, summary.surface(), crest}, direction)) return std::nullopt;
  const auto voids = siphon_.voids();
  if (voids.empty()) return 0;
  free_surface_.start(component, Surface::Kind::free, liquid.up, direction);
  std::int64_t moves = 0;
  for (std::optional<CellCoord> cell; moves < std::ssize(voids) && (cell = free_surface_.next());) {
    if (liquid.height(*cell) < summary.surface() - Siphon::deepest_source) break;
    if (!can_give(liquid, *cell)) continue;
    transaction_.swap_cells(*cell, voids[moves++]);
    lower_column(transaction_, liquid, *cell);
  }
  std::erase_if(ends_, [&](const End& end) { return !liquid.displaces(transaction_.at(end.open())); });
  return moves;
}

// Fills the queues' ends, and returns how many cells may move in all.
std::int64_t Leveler::share_among_ends(const Liquid& liquid, int top, int low, std::int64_t cells) {
  const int up = liquid.up;
  const int most = rules::pressure_period * grid_.materials[liquid.material].reach;
  // It takes if that is above 0, and otherwise gives.
  const auto pull_of = [&](const End& end) {
    const int depth = top - end.height;
    return depth < 0 ? 0 : 2 * depth - (end.is_spout && depth > 0 ? 0 : top - low);
  };
  std::array<std::int64_t, 2> pulls{};  // Of those that give, and those that take.
  for (const End& end : ends_) pulls[pull_of(end) > 0 ? 1 : 0] += std::abs(pull_of(end));

  std::array<std::int64_t, 2> shares{};
  sources_.ends.clear();
  targets_.ends.clear();
  for (const End& end : ends_) {
    const int pull = pull_of(end);
    if (pull == 0) continue;
    const int takes = pull > 0 ? 1 : 0;
    const std::int64_t share = ((std::abs(pull) * cells << 16) / pulls[takes] + grid_.draws.rounding()) >> 16;
    if (share == 0) continue;
    shares[takes] += share;
    const auto count = static_cast<int>(std::min<std::int64_t>(share, most));
    if (takes == 0) {
      sources_.ends.push_back({end.cell, -end.side, count, up * end.cell.y});
    } else {
      targets_.ends.push_back(
          {end.open(), end.side, std::min(count, rules::jet_length(top - end.height)), end.height});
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

template <int Rise, int Layers>
void Leveler::Queue<Rise, Layers>::start(PieceRef component, Surface::Kind kind, int up, int direction) {
  up_ = up;
  surface_.start(component, kind, up, direction);
  current = {};
  next_.reset();
  uncovered_.clear();
  first_uncovered_ = 0;
}

template <int Rise, int Layers>
bool Leveler::Queue<Rise, Layers>::advance() {
  if (!ends.empty()) {
    current = ends.back();
    ends.pop_back();
    return true;
  }
  if (!next_) next_ = surface_.next();
  if (first_uncovered_ < uncovered_.size() &&
      (!next_ || Rise * uncovered_[first_uncovered_].height < Rise * up_ * next_->y)) {
    current = uncovered_[first_uncovered_++];
    return true;
  }
  if (next_) current = {*next_, 0, 1, up_ * next_->y};
  return std::exchange(next_, std::nullopt).has_value();
}

template <int Rise, int Layers>
void Leveler::Queue<Rise, Layers>::use(bool goes_on) {
  if (current.dx == 0 && current.layer + 1 < Layers)
    uncovered_.push_back(
        {current.cell + Offset{0, Rise * up_}, 0, 1, current.height + Rise, current.layer + 1});
  if (goes_on) current.cell.x += current.dx;
  --current.count;
}

std::uint64_t Leveler::level(PieceRef component) {
  const Summary& summary = piece_of(component).summary;
  const Liquid liquid(grid_.materials, piece_of(component).material);
  collect_ends(component, liquid.up);
  const auto siphoned = run_siphon(component, liquid);
  const std::int64_t moves = siphoned.value_or(0);
  int top = siphoned ? summary.top : summary.roofed;
  int low = summary.open_above;
  for (const End& end : ends_) {
    top = std::max(top, end.is_roofed ? end.height : no_high);
    low = std::min(low, end.height);
  }
  if (top <= low) return moves;
  const std::int64_t most = share_among_ends(
      liquid, top, low, rules::flow_rate(grid_.materials[liquid.material].reach, top - low, summary.width));
  const int direction = targets_.ends.empty() ? grid_.draws.pressure_direction() : targets_.ends.back().dx;
  sources_.start(component, siphoned ? Surface::Kind::tops : Surface::Kind::roofed, liquid.up, direction);
  targets_.start(component, Surface::Kind::open_above, liquid.up, direction);
  return moves + move(liquid, most);
}

std::int64_t Leveler::move(const Liquid& liquid, std::int64_t most) {
  const CellRun& from = sources_.current;
  const CellRun& to = targets_.current;
  std::int64_t moves = 0;
  for (bool has_more = true; has_more && moves < most;) {
    if (from.count == 0 || !can_give(liquid, from.cell)) {
      const bool went_as_end =
          from.dx == 0 && from.count > 0 && transaction_.at(from.cell) != liquid.material;
      if (went_as_end) sources_.use();
      has_more = sources_.advance();
    } else if (to.count == 0 || !liquid.displaces(transaction_.at(to.cell))) {
      has_more = targets_.advance();
    } else if (from.height <= to.height) {
      has_more = from.dx != 0 ? sources_.advance() : to.dx != 0 && targets_.advance();
    } else {
      const Cell displaced = transaction_.at(to.cell);
      if (displaced != grid_.materials.air() && displaced != transaction_.at(liquid.above(from.cell)))
        lift_column(transaction_, liquid, to.cell);
      const CellCoord filled = to.dx == 0 ? to.cell : next_in_jet(transaction_, liquid, to.cell);
      transaction_.swap_cells(from.cell, filled);
      sources_.use();
      targets_.use(filled == to.cell);
      ++moves;
    }
  }
  return moves;
}

bool Leveler::can_give(const Liquid& liquid, CellCoord cell) const {
  const auto is_of_component = [&](CellCoord it) {
    return transaction_.at(it) == liquid.material && transaction_.rests(it);
  };
  return is_of_component(cell) && !is_of_component(liquid.above(cell));
}

}  // namespace loam
