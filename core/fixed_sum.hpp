#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

namespace loam {

// A sum of up to 2^32 numbers from 0 to a known bound, which is the same in any order. Each is cut off 62
// bits below the bound.
class FixedSum {
 public:
  explicit FixedSum(double bound = 1) : scale_(std::ldexp(1, 30 - std::ilogb(bound))) {}

  void add(double number) {
    const double scaled = std::min(number * scale_, 0x1p32);
    const auto whole = static_cast<std::int64_t>(scaled);
    wholes_ += whole;
    fractions_ += static_cast<std::int64_t>((scaled - static_cast<double>(whole)) * 0x1p32);
  }
  // It must have the same bound.
  void add(const FixedSum& other) {
    wholes_ += other.wholes_;
    fractions_ += other.fractions_;
  }

  double value() const {
    return (static_cast<double>(wholes_) + static_cast<double>(fractions_) * 0x1p-32) / scale_;
  }

 private:
  double scale_;
  std::uint64_t wholes_ = 0;
  std::uint64_t fractions_ = 0;
};

}  // namespace loam
