#include "sim/organisms/stores/food_grid.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <span>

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

double FoodGrid::side_for(double food, double organisms, double sight) const {
  constexpr double food_per_cell = 8;  // Few cells then overflow.
  constexpr double sights_per_cell = 2.2;
  const auto side_of = [&](double cells) {
    return std::max(std::sqrt(width_ * height_ / cells), std::max(width_, height_) / cells);
  };
  const double wanted = std::min(sights_per_cell * sight, side_of(std::max(food / food_per_cell, 1.0)));
  const double affordable = side_of(std::min(food + organisms + 64, 0x1p28));
  return std::max(wanted, affordable);
}

bool FoodGrid::refit(std::size_t food, std::size_t organisms, double sight) {
  constexpr double tolerance = 1.4;
  const double side = step_ * steps_per_cell;
  const double best = side_for(static_cast<double>(food), static_cast<double>(organisms), sight);
  if (side <= best * tolerance && best <= side * tolerance) return false;
  start_afresh(best);
  return true;
}

void FoodGrid::start_afresh(double side) {
  step_ = side / steps_per_cell;
  steps_per_unit_ = steps_per_cell / side;
  columns_ = static_cast<std::uint32_t>((steps(width_) >> step_bits) + 3);
  cells_ = columns_ * static_cast<std::uint32_t>((steps(height_) >> step_bits) + 3);
  buckets_.resize(0);
  slots_.resize(0);
  buckets_.reserve(cells_ + cells_ / 2);
  slots_.reserve(cells_ + cells_ / 2);
  add_buckets(cells_);
  arrivals_.assign(cells_ / 32 + 2, 0);
}

void FoodGrid::add_buckets(std::size_t count) {
  Bucket empty{};
  empty.fill(vacant);
  BucketSlots none{};
  none.fill(no_slot);
  for (; count > 0; --count) {
    buckets_.push_back(empty);
    slots_.push_back(none);
  }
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

void FoodGrid::insert(Slot slot, Point position) {
  while (!try_insert(slot, position)) {
    std::uint32_t last = cell_of(position);
    while (next(last) != 0) last = next(last);
    buckets_[last][link_lane] = linked;
    slots_[last][link_lane] = static_cast<Slot>(buckets_.size());
    add_buckets(1);
  }
}

// The lane keeps its slot, since other jobs may be reading that line.
void FoodGrid::erase(Slot slot, Point position) {
  for (std::uint32_t index = place(position).cell;; index = next(index)) {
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

// Looks at one ring of distances, (inner, outer] when squared. Only exact positions decide.
struct FoodGrid::Search {
  struct Box {
    std::int64_t left, bottom, right, top;
  };

  const FoodGrid& grid;
  const ResourceStore& resources;
  Point from;
  FunctionRef<bool(Slot)> accept;
  double inner = -1;
  double outer = 0;
  Slot best = no_slot;

  // Returns whether the square that it searched holds the whole world.
  bool scan(double radius) {
    const double half = radius * (1 + 0x1p-40);
    const Point low{std::clamp(from.x - half, 0.0, grid.width_),
                    std::clamp(from.y - half, 0.0, grid.height_)};
    const Point high{std::clamp(from.x + half, 0.0, grid.width_),
                     std::clamp(from.y + half, 0.0, grid.height_)};
    const Box box{grid.steps(low.x), grid.steps(low.y), grid.steps(high.x), grid.steps(high.y)};
    for (std::int64_t row = box.bottom >> step_bits; row <= box.top >> step_bits; ++row) {
      for (std::int64_t column = box.left >> step_bits; column <= box.right >> step_bits; ++column) {
        scan_cell(column, row, box);
      }
    }
    return low == Point{} && high == Point{grid.width_, grid.height_};
  }

  void scan_cell(std::int64_t column, std::int64_t row, const Box& box) {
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
    auto index = static_cast<std::uint32_t>((row + 1) * grid.columns_ + column + 1);
    for (; index != 0; index = grid.next(index)) {
      for_each_bit(lanes_with(grid.buckets_[index], is_inside),
                   [&](int lane) { consider(grid.slot(index, lane)); });
    }
  }

  void consider(Slot slot) {
    const double distance = squared_distance(from, resources.position(slot));
    const bool better = distance < outer || (distance == outer && slot < best);
    if (!better || distance <= inner || !resources.holds(slot) || !accept(slot)) return;
    outer = distance;
    best = slot;
  }
};

Slot FoodGrid::nearest(const ResourceStore& resources, Point from, double radius,
                       FunctionRef<bool(Slot)> accept) const {
  Search search{*this, resources, from, accept};
  for (double range = std::min(step_ * steps_per_cell / 2, radius);;) {
    search.outer = range * range;
    const bool saw_everything = search.scan(range);
    if (search.best != no_slot || range >= radius) return search.best;
    search.inner = search.outer;
    range = saw_everything ? radius : std::min(2 * range, radius);
  }
}

}  // namespace loam
