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
  return {{(cell % columns_ - 0.5) * side, (row - 0.5) * side}, side};
}

void FoodGrid::mark_arrival(Point position) {
  ever_used_.mark((steps(position.x) >> step_bits) + 1, (steps(position.y) >> step_bits) + 1);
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

}  // namespace loam
