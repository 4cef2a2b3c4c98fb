#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <limits>

#include "core/chunk_coord.hpp"

namespace loam {

// Of some finite numbers.
struct Totals {
  Totals& operator+=(const Totals& more) {
    return *this = {count + more.count, sum + more.sum, std::min(least, more.least),
                    std::max(most, more.most), has_failed || more.has_failed};
  }

  std::uint64_t count = 0;
  double sum = 0;
  double least = std::numeric_limits<double>::infinity();
  double most = -std::numeric_limits<double>::infinity();
  bool has_failed = false;  // To compute one of them.
};

// Adds up the rows of a chunk. Each column has totals of its own, and compares integers, so that the compiler
// makes vector code of it.
class ColumnTotals {
 public:
  ColumnTotals() {
    least_.fill(highest);
    most_.fill(~highest);
  }

  // Those of its numbers for which counts(column) holds.
  void add(const float* row, auto counts) {
    for (std::size_t x = 0; x < chunk_side; ++x) {
      const std::int32_t mask = counts(x) ? -1 : 0;
      const std::int32_t bits = std::bit_cast<std::int32_t>(row[x]) & mask;
      counts_[x] -= mask;
      sums_[x] += std::bit_cast<float>(bits);
      least_[x] = std::min(least_[x], ordered(bits) | (highest & ~mask));
      most_[x] = std::max(most_[x], ordered(bits) | (~highest & ~mask));
    }
  }

  Totals of_first(int columns) const {
    Totals all;
    for (int x = 0; x < columns; ++x) {
      if (counts_[x] == 0) continue;
      all += {static_cast<std::uint64_t>(counts_[x]), sums_[x], std::bit_cast<float>(ordered(least_[x])),
              std::bit_cast<float>(ordered(most_[x]))};
    }
    return all;
  }

 private:
  static constexpr std::int32_t highest = std::numeric_limits<std::int32_t>::max();

  // From the bits of a float to an integer that sorts as it does, and back.
  static std::int32_t ordered(std::int32_t bits) { return bits ^ (bits >> 31 & highest); }

  std::array<double, chunk_side> sums_{};
  std::array<std::int32_t, chunk_side> counts_{};
  std::array<std::int32_t, chunk_side> least_;
  std::array<std::int32_t, chunk_side> most_;
};

}  // namespace loam
