#pragma once

#include <atomic>
#include <cstdint>
#include <vector>

#include "core/function_ref.hpp"
#include "core/pages.hpp"
#include "sim/organisms/stores/space.hpp"

namespace loam {

// Which cells of a lattice are taken: a bitmap with rank and select. It is a cache, and is marked anew for
// each use.
class Occupancy {
 public:
  Occupancy(double width, double height)
      : width_(static_cast<std::uint64_t>(width)),
        cells_(width_ * static_cast<std::uint64_t>(height)),
        words_(cells_ / 64 + 1) {}

  // Of the cell that holds a point of the world. The far edges count to the last cells.
  static Point center_at(Point point, const Space& space) {
    const auto center = [](double place, double side) {
      const auto whole = static_cast<double>(static_cast<std::int64_t>(place));
      return whole < side ? whole + 0.5 : whole - 0.5;
    };
    return {center(point.x, space.width), center(point.y, space.height)};
  }

  // These take a cell's center.
  bool is_taken(Point center) const {
    return (words_[cell_of(center) / 64] >> cell_of(center) % 64 & 1) != 0;
  }
  void take(Point center) { words_[cell_of(center) / 64] |= std::uint64_t{1} << cell_of(center) % 64; }
  // For jobs that may do so at the same time.
  void take_atomically(Point center) {
    std::atomic_ref(words_[cell_of(center) / 64])
        .fetch_or(std::uint64_t{1} << cell_of(center) % 64, std::memory_order_relaxed);
  }

  // A job for each stripe of cells.
  std::size_t stripe_count() const { return (words_.size() - 1) / words_per_stripe + 1; }
  void clear(std::size_t stripe);
  void take_walls(std::size_t stripe, FunctionRef<bool(Point)> is_wall);

  // The steps of counting the free cells. The last is serial, and returns how many there are.
  std::size_t plan_counting();
  void count(std::size_t stripe);
  std::uint64_t finish_counting();
  // Its center.
  Point free_cell(std::uint64_t rank) const;

  std::uint64_t held_bytes() const {
    return resident_bytes_of(words_, free_before_word_, free_before_stripe_);
  }

 private:
  static constexpr std::size_t words_per_stripe = 1024;

  std::uint64_t cell_of(Point center) const {
    return static_cast<std::int64_t>(center.y) * width_ + static_cast<std::int64_t>(center.x);
  }
  Point center_of(std::uint64_t cell) const {
    const std::uint64_t row = cell / width_;
    return {static_cast<double>(cell % width_) + 0.5, static_cast<double>(row) + 0.5};
  }
  std::pair<std::size_t, std::size_t> words_of(std::size_t stripe) const {
    return {stripe * words_per_stripe, std::min((stripe + 1) * words_per_stripe, words_.size())};
  }

  std::uint64_t width_;
  std::uint64_t cells_;
  PageVector<std::uint64_t> words_;
  PageVector<std::uint16_t> free_before_word_;  // Within its stripe.
  std::vector<std::uint64_t> free_before_stripe_;
};

}  // namespace loam
