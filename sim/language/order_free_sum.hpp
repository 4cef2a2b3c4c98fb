#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>

namespace loam::language {

// A sum whose bits depend on no order. Each term is rounded to a grid that follows from the largest term and
// the count, and the steps are added as integers.
class OrderFreeSum {
 public:
  // Up to so many terms, the largest keeps all but two of its bits.
  static constexpr std::uint64_t most_at_full_precision = 2048;
  static constexpr double steps_in_largest_power = 0x1p50;
  static constexpr double smallest_power = 0x1p-900;
  static constexpr double rounder = 0x1.8p52;  // Adding it leaves a whole number in the low bits.

  // The largest magnitude is finite.
  OrderFreeSum(double largest, std::uint64_t count)
      : step_(std::ldexp(1 / steps_in_largest_power,
                         std::ilogb(std::max(largest, smallest_power)) +
                             static_cast<int>(std::bit_width((std::max<std::uint64_t>(count, 1) - 1) /
                                                             most_at_full_precision)))),
        per_step_(1 / step_) {}

  void add(double term) {
    steps_ += std::bit_cast<std::int64_t>(term * per_step_ + rounder) - std::bit_cast<std::int64_t>(rounder);
  }

  // Of the same grid.
  void add(const OrderFreeSum& part) { steps_ += part.steps_; }

  double value() const { return static_cast<double>(steps_) * step_; }

 private:
  double step_;
  double per_step_;
  std::int64_t steps_ = 0;
};

}  // namespace loam::language
