#include "sim/organisms/stores/food_grid.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <span>
#include <utility>

namespace loam {

double FoodGrid::side_for(const Needs& needs) const {
  constexpr double food_per_cell = 8;  // Few cells then overflow.
  constexpr double sights_per_cell = 2.2;
  constexpr double terrain_per_cell = 256;  // Which takes twice the memory.
  const Point size = area_.size();
  const auto side_of = [&](double cells) {
    return std::max(std::sqrt(size.x * size.y / cells), std::max(size.x, size.y) / cells);
  };
  const double cells_for_food = needs.food / food_per_cell * std::max(size.x * size.y / needs.room, 1.0);
  const double wanted = std::min(sights_per_cell * needs.sight, side_of(std::max(cells_for_food, 1.0)));
  const double most_cells = needs.food + needs.organisms + 64;
  return std::max(wanted, side_of(std::min(std::clamp(cells_for_food, most_cells,
                                                      most_cells + needs.terrain_cells / terrain_per_cell),
                                           0x1p28)));
}

bool FoodGrid::refit(const Needs& needs) {
  constexpr double tolerance = 1.4;
  const double side = step_ * steps_per_cell;
  const double best = side_for(needs);
  if (side <= best * tolerance && best <= side * tolerance) return false;
  start_afresh(best);
  return true;
}

void FoodGrid::start_afresh(double side) {
  step_ = side / steps_per_cell;
  steps_per_unit_ = steps_per_cell / side;
  columns_ = static_cast<std::uint32_t>((steps(area_.high)[0] >> step_bits) + 3);
  cells_ = columns_ * static_cast<std::uint32_t>((steps(area_.high)[1] >> step_bits) + 3);
  buckets_.reserve(cells_ + cells_ / 2);
  slots_.reserve(cells_ + cells_ / 2);
  buckets_.resize(cells_);
  slots_.resize(cells_);
  trees_.clear();
  ever_used_.start_afresh(columns_, cells_ / columns_);
  const std::size_t lines = (cells_ / 32 + 1) / arrivals_per_line + 1;
  arrivals_.assign(lines * arrivals_per_line, 0);
  arrival_lines_.reset(lines);
}

void FoodGrid::clear_bucket(std::size_t index) {
  buckets_[index].fill(vacant);
  slots_[index].fill(no_slot);
}

void FoodGrid::clear_cells(std::size_t first, std::size_t end) {
  for (std::size_t cell = first; cell < std::min<std::size_t>(end, cells_); ++cell) clear_bucket(cell);
}

FoodTrees::Square FoodGrid::square_of(std::uint32_t cell) const {
  const double side = step_ * steps_per_cell;
  const std::uint32_t row = cell / columns_;
  return {along(area_.low, {cell % columns_ - 0.5, row - 0.5}, side), side};
}

void FoodGrid::mark_arrival(Point position) {
  if (arrival_count_ <= first_arrivals_.size()) {
    if (const std::size_t number = arrival_count_++; number < first_arrivals_.size())
      first_arrivals_[number] = position;
  }
  ever_used_.mark((steps(position)[0] >> step_bits) + 1, (steps(position)[1] >> step_bits) + 1);
  const auto mark = [&](std::uint32_t word, std::uint32_t windows) {
    if (std::atomic_ref(arrivals_[word]).fetch_or(windows, std::memory_order_relaxed) == 0)
      arrival_lines_.mark(word / arrivals_per_line);
  };
  const std::uint32_t left = cell_of(position) - 1;
  for (const std::uint32_t window : {left, left - columns_}) {
    mark(window / 32, 3U << window % 32);
    if (window % 32 == 31) mark(window / 32 + 1, 1);
  }
}

void FoodGrid::forget_arrivals() {
  arrival_count_ = 0;
  arrival_lines_.take(
      [&](std::size_t line) { std::fill_n(&arrivals_[line * arrivals_per_line], arrivals_per_line, 0); });
}

bool FoodGrid::try_insert(Slot slot, Point position) {
  const auto [cell, x, y] = place(position);
  for (std::uint32_t index = cell; index != 0; index = next(index)) {
    if (const auto free = lanes_with(buckets_[index], [](std::int32_t lane) { return lane == vacant; })) {
      buckets_[index][std::countr_zero(free)] = x << 16 | y;
      slots_[index][std::countr_zero(free)] = slot;
      return true;
    }
  }
  return false;
}

void FoodGrid::insert(const ResourceStore& resources, Slot slot) {
  constexpr int longest_chain = 4;
  const Point position = resources.position(slot);
  while (!try_insert(slot, position)) {
    std::uint32_t last = cell_of(position);
    int length = 1;
    for (; next(last) != 0; ++length) last = next(last);
    if (length == longest_chain) {
      if (std::exchange(buckets_[last][link_lane], linked_to_tree) == vacant)
        slots_[last][link_lane] = trees_.plant();
      trees_.insert(slots_[last][link_lane], square_of(cell_of(position)), resources, slot);
      return;
    }
    const std::size_t spare = buckets_.size();
    buckets_.resize(spare + 1);
    slots_.resize(spare + 1);
    clear_bucket(spare);
    buckets_[last][link_lane] = linked;
    slots_[last][link_lane] = static_cast<Slot>(spare);
  }
}

// The lane keeps its slot, since other jobs may be reading that line. A tree need not be told.
void FoodGrid::erase(Slot slot, Point position) {
  for (std::uint32_t index = place(position).cell; index != 0; index = next(index)) {
    if (const auto found = lanes_with(slots_[index], [&](Slot other) { return other == slot; })) {
      buckets_[index][std::countr_zero(found)] = vacant;
      return;
    }
  }
}

void FoodGrid::renumber(std::size_t part, const ResourceStore& resources) {
  const std::size_t end = std::min((part + 1) * buckets_per_part, slots_.size());
  for (std::size_t index = part * buckets_per_part; index < end; ++index) {
    for (Slot& slot : std::span(slots_[index]).first(link_lane)) slot = resources.renumbered(slot);
  }
}

// The full search. Only exact positions decide.
class FoodGrid::Search {
 public:
  Search(const FoodGrid& grid, const ResourceStore& resources, const Query& query)
      : grid_(grid), resources_(resources), query_(query) {}

  // It looks at one ring of distances after another, each (inner, outer] when squared. The last goes down the
  // pyramid, since it may be wide and mostly empty.
  Slot run() {
    for (double range = cell_side() / 2; range <= 2 * cell_side(); range *= 2) {
      const double radius = std::min(range, query_.radius);
      outer_ = radius * radius;
      scan(window(radius));
      if (best_ != no_slot || range >= query_.radius) return best_;
      inner_ = outer_;
      if (farthest_in(window(query_.radius)) <= inner_) return no_slot;
    }
    outer_ = query_.radius * query_.radius;
    descend(grid_.ever_used_.top_level(), 0, 0);
    return best_;
  }

  // For a tree.
  double farthest() const { return outer_; }
  void visit(Point place, Slot oldest) {
    const double distance = squared_distance(query_.from, place);
    if (!may_be_best(distance, oldest) || !query_.sees(place)) return;
    for (Slot slot = oldest; slot != no_slot && may_be_best(distance, slot);
         slot = grid_.trees_.next_in_pile(slot)) {
      if (resources_.holds(slot)) offer(distance, slot);
    }
  }

 private:
  struct Steps {
    std::int64_t left, bottom, right, top;
  };

  double farthest_in(const Box& box) const {
    const Point from = query_.from;
    return squared_length({std::max(from.x - box.low.x, box.high.x - from.x),
                           std::max(from.y - box.low.y, box.high.y - from.y)});
  }
  double cell_side() const { return grid_.step_ * steps_per_cell; }

  // The nearest quarter comes first.
  void descend(int level, std::int64_t x, std::int64_t y) {
    if (level >= Pyramid::lowest_level && !grid_.ever_used_.is_marked(level, x, y)) return;
    const double half = cell_side() * static_cast<double>(std::int64_t{1} << level) / 2;
    const Point center = along(grid_.area_.low,
                               {static_cast<double>(2 * x + 1) * half - cell_side(),
                                static_cast<double>(2 * y + 1) * half - cell_side()},
                               1);
    const Box box = Box::around(center, half + grid_.step_).within(query_.view).within(grid_.area_);
    if (box.low.x > box.high.x || box.low.y > box.high.y) return;
    const Point from = query_.from;
    if (squared_distance(from, box.nearest_to(from)) > outer_) return;
    if (level == 0) {
      if (x > 0 && y > 0 && x < grid_.columns_ && y < grid_.cells_ / grid_.columns_)
        scan_cell(x - 1, y - 1, steps_of(window(std::sqrt(outer_))));
      return;
    }
    const int own = FoodTrees::Square{center}.quarter_of(from);
    for (int away = 0; away < 4; ++away)
      descend(level - 1, 2 * x + (own ^ away) % 2, 2 * y + (own ^ away) / 2);
  }

  Box window(double radius) const {
    return Box::around(query_.from, radius * (1 + 0x1p-40)).within(query_.view).clamped_to(grid_.area_);
  }

  Steps steps_of(const Box& box) const {
    return {grid_.steps(box.low)[0], grid_.steps(box.low)[1], grid_.steps(box.high)[0],
            grid_.steps(box.high)[1]};
  }

  void scan(const Box& box) {
    const Steps steps = steps_of(box);
    for (std::int64_t row = steps.bottom >> step_bits; row <= steps.top >> step_bits; ++row) {
      for (std::int64_t column = steps.left >> step_bits; column <= steps.right >> step_bits; ++column)
        scan_cell(column, row, steps);
    }
  }

  void scan_cell(std::int64_t column, std::int64_t row, const Steps& box) {
    const auto within = [](std::int64_t edge, std::int64_t cell) {
      return static_cast<std::int32_t>(
          std::clamp<std::int64_t>(edge - (cell << step_bits), 0, steps_per_cell));
    };
    const auto is_inside = [left = within(box.left, column), right = within(box.right, column),
                            bottom = within(box.bottom, row), top = within(box.top, row)](std::int32_t lane) {
      const std::int32_t x = lane >> 16;
      const std::int32_t y = lane & 0xffff;
      return ((x - left) | (right - x) | (y - bottom) | (top - y)) >= 0;
    };
    const auto cell = static_cast<std::uint32_t>((row + 1) * grid_.columns_ + column + 1);
    for (std::uint32_t index = cell; index != 0; index = grid_.next(index)) {
      if (grid_.has_tree(index)) [[unlikely]]
        grid_.trees_.search(grid_.slot(index, link_lane), grid_.square_of(cell), resources_, query_.from,
                            *this);
      for_each_bit(lanes_with(grid_.buckets_[index], is_inside),
                   [&](int lane) { consider(grid_.slot(index, lane)); });
    }
  }

  bool may_be_best(double distance, Slot slot) const {
    return (distance < outer_ || (distance == outer_ && slot < best_)) && distance > inner_;
  }

  void consider(Slot slot) {
    const Point place = resources_.position(slot);
    const double distance = squared_distance(query_.from, place);
    if (may_be_best(distance, slot) && resources_.holds(slot) && query_.sees(place)) offer(distance, slot);
  }

  void offer(double distance, Slot slot) {
    if (!query_.accept(slot)) return;
    outer_ = distance;
    best_ = slot;
  }

  const FoodGrid& grid_;
  const ResourceStore& resources_;
  const Query& query_;
  double inner_ = -1;
  double outer_ = 0;
  Slot best_ = no_slot;
};

Slot FoodGrid::nearest(const ResourceStore& resources, const Query& query) const {
  return Search(*this, resources, query).run();
}

}  // namespace loam
