#pragma once

// Where the food is. The grid is a cache: its cell size and the order within a cell never show in a result.
//
// A cell is one cache line of coarse positions, with a second line for their slots. A cell that overflows
// links to a few spare buckets, and then to a tree. A window is the 2 x 2 cells around a grid corner; every
// point of its area is at least half a cell inside the window of its nearest corner, so four cache lines
// answer most questions.
//
//   +-----+-----+
//   |  .  |    .|     o  an organism
//   |   o |  .  |     .  food
//   +-----+-----+
//   | .   |     |
//   +-----+-----+

#include <algorithm>
#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "core/function_ref.hpp"
#include "core/pages.hpp"
#include "jobs/atomic_bitmap.hpp"
#include "sim/organisms/stores/food_trees.hpp"
#include "sim/organisms/stores/space.hpp"

namespace loam {

// Which squares of a grid have ever been marked, for every side that is a power of two from 4 cells up. A far
// search skips the others.
class Pyramid {
 public:
  static constexpr int lowest_level = 2;

  void start_afresh(std::uint32_t columns, std::uint32_t rows) {
    levels_.clear();
    std::size_t squares = 0;
    for (int level = lowest_level; levels_.empty() || levels_.back().columns * levels_.back().rows > 1;
         ++level) {
      levels_.push_back({squares, ((columns - 1) >> level) + 1, ((rows - 1) >> level) + 1});
      squares += levels_.back().columns * levels_.back().rows;
    }
    marks_.assign(squares, 0);
  }

  // Its one square holds all cells.
  int top_level() const { return lowest_level + static_cast<int>(levels_.size()) - 1; }

  // Jobs may do this at the same time.
  void mark(std::size_t column, std::size_t row) {
    for (int level = lowest_level; level <= top_level(); ++level) {
      const std::atomic_ref mark(marks_[index_of(level, column >> level, row >> level)]);
      if (mark.load(std::memory_order_relaxed) != 0) return;
      mark.store(1, std::memory_order_relaxed);
    }
  }

  bool is_marked(int level, std::size_t x, std::size_t y) const {
    const Level& it = levels_[level - lowest_level];
    return x < it.columns && y < it.rows && marks_[index_of(level, x, y)] != 0;
  }

 private:
  struct Level {
    std::size_t first, columns, rows;
  };

  std::size_t index_of(int level, std::size_t x, std::size_t y) const {
    const Level& it = levels_[level - lowest_level];
    return it.first + y * it.columns + x;
  }

  std::vector<Level> levels_;
  std::vector<std::uint8_t> marks_;
};

class FoodGrid {
 public:
  // Coarse positions count in steps of 1/8192 of a cell.
  static constexpr int step_bits = 13;
  static constexpr int steps_per_cell = 1 << step_bits;
  static constexpr std::uint32_t bucket_lanes = 16;
  // The last lane holds no food. It says whether a bucket or a tree follows, and its slot says which.
  static constexpr std::uint32_t link_lane = bucket_lanes - 1;
  // A lane is x * 2^16 + y. These three lie outside every window, yet no squared distance to them overflows.
  static constexpr std::int32_t vacant = -20000 * 65536;
  static constexpr std::int32_t linked = vacant + 1;
  static constexpr std::int32_t linked_to_tree = vacant + 2;

  struct alignas(64) Bucket : std::array<std::int32_t, bucket_lanes> {};

  // A cell, and a coarse position from its lower left corner.
  struct Place {
    std::uint32_t cell;
    std::int32_t x;
    std::int32_t y;
  };

  struct Needs {
    double food;
    double organisms;
    double sight;
    double room;  // How much ground food can lie on, in the whole world.
    double terrain_cells;
  };

  struct Query {
    Point from;
    double radius;
    const Box& view;  // Nothing outside is wanted. `sees` may shrink it.
    FunctionRef<bool(Point)> sees;
    FunctionRef<bool(Slot)> accept;
  };

  // All food must lie in the area.
  explicit FoodGrid(const Box& area) : area_(area) {}
  const Box& area() const { return area_; }
  // It must be fitted anew then.
  void set_area(const Box& area) {
    area_ = area;
    step_ = 0;
  }

  // If they call for another cell size, it starts afresh and returns true. The windows then have new names,
  // and all cells must be cleared. Jobs may clear different ones at the same time.
  bool refit(const Needs& needs);
  void clear_cells(std::size_t first, std::size_t end);

  std::uint64_t held_bytes() const {
    return resident_bytes_of(buckets_, slots_, arrivals_) + trees_.held_bytes();
  }
  std::uint32_t cell_count() const { return cells_; }
  std::uint32_t cell_of(Point position) const { return place(position).cell; }
  // Slots must ascend within a cell.
  void insert(const ResourceStore& resources, Slot slot);
  // Fails if it would need a new bucket, so jobs may fill different cells at the same time.
  bool try_insert(Slot slot, Point position);
  // Jobs may erase different resources at the same time, while nobody searches.
  void erase(Slot slot, Point position);
  void prefetch(Point position) const {
    prefetch_line(&buckets_[cell_of(position)]);
    prefetch_line(&slots_[cell_of(position)]);
  }

  // The resource that is first by (distance, id) of those that the query takes, or no_slot.
  Slot nearest(const ResourceStore& resources, const Query& query) const;

  // A window is named by its lower left cell. The point must lie in the area.
  Place window_around(Point point) const {
    const Place shifted = place(point, steps_per_cell / 2);
    return {shifted.cell, shifted.x + steps_per_cell / 2, shifted.y + steps_per_cell / 2};
  }
  std::uint32_t columns() const { return columns_; }
  double step() const { return step_; }
  const Bucket& bucket(std::uint32_t index) const { return buckets_[index]; }
  const Slot& slot(std::uint32_t index, std::uint32_t lane) const { return slots_[index][lane]; }
  // 0 ends the chain.
  std::uint32_t next(std::uint32_t index) const {
    return buckets_[index][link_lane] == linked ? slot(index, link_lane) : 0;
  }

  bool has_tree(std::uint32_t index) const { return buckets_[index][link_lane] == linked_to_tree; }

  // Any job may mark where food has appeared: the windows that hold it, until they are forgotten.
  void mark_arrival(Point position);
  std::span<const std::uint32_t> arrivals() const { return arrivals_; }
  // Their places, or none if there are many.
  std::span<const Point> few_arrivals() const {
    return std::span(first_arrivals_)
        .first(arrival_count_ <= first_arrivals_.size() ? arrival_count_.load() : 0);
  }
  void forget_arrivals();

  // While the store is being compacted, each part must be renumbered. They may run at the same time.
  std::size_t part_count() const { return (slots_.size() + buckets_per_part - 1) / buckets_per_part; }
  void renumber(std::size_t part, const ResourceStore& resources);
  // Trees are not renumbered, so a grid that has any must then be fitted anew.
  void end_renumbering() {
    if (!trees_.empty()) step_ = 0;
  }

 private:
  static constexpr std::size_t arrivals_per_line = 16;
  static constexpr std::size_t buckets_per_part = 256;
  struct alignas(64) BucketSlots : std::array<Slot, bucket_lanes> {};
  class Search;

  // A bit for each lane that passes the test. In this form the compiler makes vector code of it.
  static std::uint32_t lanes_with(const auto& lanes, auto test) {
    static constexpr std::array<std::uint32_t, bucket_lanes> lane_bits{
        1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024, 2048, 4096, 8192, 16384, 0};
    std::uint32_t found = 0;
#pragma GCC unroll 1
    for (std::size_t lane = 0; lane < lane_bits.size(); ++lane) {
      found |= lane_bits[lane] & -static_cast<std::uint32_t>(test(lanes[lane]));
    }
    return found;
  }

  // From the area's corner.
  std::array<std::int64_t, 2> steps(Point point) const {
    return {static_cast<std::int64_t>((point.x - area_.low.x) * steps_per_unit_),
            static_cast<std::int64_t>((point.y - area_.low.y) * steps_per_unit_)};
  }
  // A border of empty cells surrounds the area, so that no window is cut off.
  Place place(Point point, int border = steps_per_cell) const {
    const std::int64_t x = steps(point)[0] + border;
    const std::int64_t y = steps(point)[1] + border;
    return {static_cast<std::uint32_t>((y >> step_bits) * columns_ + (x >> step_bits)),
            static_cast<std::int32_t>(x & (steps_per_cell - 1)),
            static_cast<std::int32_t>(y & (steps_per_cell - 1))};
  }

  double side_for(const Needs& needs) const;
  FoodTrees::Square square_of(std::uint32_t cell) const;
  void start_afresh(double side);
  void clear_bucket(std::size_t index);

  Box area_;
  double step_ = 0;
  double steps_per_unit_ = 0;
  std::uint32_t columns_ = 0;
  std::uint32_t cells_ = 0;
  HugeVector<Bucket> buckets_;  // The cells row by row, then the spares.
  HugeVector<BucketSlots> slots_;
  FoodTrees trees_;
  Pyramid ever_used_;
  std::vector<std::uint32_t> arrivals_;
  jobs::AtomicBitmap arrival_lines_;
  std::array<Point, 64> first_arrivals_;
  std::atomic<std::size_t> arrival_count_ = 0;  // It stops soon after those.
};

}  // namespace loam
