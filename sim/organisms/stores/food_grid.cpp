#include "sim/organisms/stores/food_grid.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <span>
#include <utility>

namespace loam {
namespace {

// A bit for each lane that passes the test. In this form the compiler makes vector code of it.
template <class Lanes, class Test>
std::uint32_t lanes_with(const Lanes& lanes, Test test) {
  static constexpr std::array<std::uint32_t, FoodGrid::bucket_lanes> lane_bits{
      1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024, 2048, 4096, 8192, 16384, 0};
  std::uint32_t found = 0;
#pragma GCC unroll 1
  for (std::size_t lane = 0; lane < lane_bits.size(); ++lane) {
    found |= lane_bits[lane] & -static_cast<std::uint32_t>(test(lanes[lane]));
  }
  return found;
}

}  // namespace

double FoodGrid::side_for(const Needs& needs) const {
  constexpr double food_per_cell = 8;  // Few cells then overflow.
  constexpr double sights_per_cell = 2.2;
  constexpr double terrain_per_cell = 256;  // Which takes twice the memory.
  const auto side_of = [&](double cells) {
    return std::max(std::sqrt(width_ * height_ / cells), std::max(width_, height_) / cells);
  };
  const double cells_for_food = needs.food / food_per_cell * (width_ * height_ / needs.room);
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
  columns_ = static_cast<std::uint32_t>((steps(width_) >> step_bits) + 3);
  cells_ = columns_ * static_cast<std::uint32_t>((steps(height_) >> step_bits) + 3);
  buckets_.reserve(cells_ + cells_ / 2);
  slots_.reserve(cells_ + cells_ / 2);
  buckets_.resize(cells_);
  slots_.resize(cells_);
  trees_.clear();
  arrivals_.assign(cells_ / 32 + 2, 0);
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
  return {{(cell % columns_ - 0.5) * side, (row - 0.5) * side}, side};
}

void FoodGrid::mark_arrival(Point position) {
  const std::uint32_t left = cell_of(position) - 1;
  for (const std::uint32_t window : {left, left - columns_}) {
    std::atomic_ref(arrivals_[window / 32]).fetch_or(3U << window % 32, std::memory_order_relaxed);
    if (window % 32 == 31) std::atomic_ref(arrivals_[window / 32 + 1]).fetch_or(1, std::memory_order_relaxed);
  }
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
      return trees_.insert(slots_[last][link_lane], square_of(cell_of(position)), resources, slot);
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

// Looks at one ring of distances after another, each (inner, outer] when squared. Only exact positions
// decide.
class FoodGrid::Search {
 public:
  Search(const FoodGrid& grid, const ResourceStore& resources, const Query& query)
      : grid_(grid), resources_(resources), query_(query) {}

  Slot run() {
    for (double range = std::min(grid_.step_ * steps_per_cell / 2, query_.radius);;) {
      outer_ = range * range;
      scan(window(range));
      if (best_ != no_slot || range >= query_.radius) return best_;
      inner_ = outer_;
      const Box seen = window(range);
      const Box all = window(query_.radius);
      range =
          seen.low == all.low && seen.high == all.high ? query_.radius : std::min(2 * range, query_.radius);
    }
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

  Box window(double radius) const {
    return Box::around(query_.from, radius * (1 + 0x1p-40))
        .within(query_.view)
        .clamped_to({grid_.width_, grid_.height_});
  }

  void scan(const Box& box) {
    const Steps steps{grid_.steps(box.low.x), grid_.steps(box.low.y), grid_.steps(box.high.x),
                      grid_.steps(box.high.y)};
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
