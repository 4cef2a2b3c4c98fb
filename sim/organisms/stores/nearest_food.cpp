// The grid's full search. Only exact positions decide.

#include <algorithm>
#include <cmath>

#include "sim/organisms/stores/food_grid.hpp"

namespace loam {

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
    const Point center{static_cast<double>(2 * x + 1) * half - cell_side(),
                       static_cast<double>(2 * y + 1) * half - cell_side()};
    const auto [low, high] = Box::around(center, half + grid_.step_)
                                 .within(query_.view)
                                 .within({{}, {grid_.width_, grid_.height_}});
    if (low.x > high.x || low.y > high.y) return;
    const Point from = query_.from;
    if (squared_distance(from, {std::clamp(from.x, low.x, high.x), std::clamp(from.y, low.y, high.y)}) >
        outer_)
      return;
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
    return Box::around(query_.from, radius * (1 + 0x1p-40))
        .within(query_.view)
        .clamped_to({grid_.width_, grid_.height_});
  }

  Steps steps_of(const Box& box) const {
    return {grid_.steps(box.low.x), grid_.steps(box.low.y), grid_.steps(box.high.x), grid_.steps(box.high.y)};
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
