#pragma once

#include <array>
#include <cstdint>
#include <vector>

namespace loam::studies {

// Interpolates between ranks. `share` is from 0 to 1. NaN if there are no values.
double quantile(std::vector<double> values, double share);
double median(std::vector<double> values);

struct Estimate {
  double value = 0;
  double low = 0;
  double high = 0;
  double confidence = 0;  // That the interval holds the true value.
};

// The interval is a pair of ranks, so it assumes no distribution, which suits timings. It is the narrowest
// with 95% confidence; five values or fewer cannot reach that, and give their range.
Estimate estimate_median(std::vector<double> values);

// With Student's 95% interval. One value has none: its ends are NaN.
Estimate estimate_mean(const std::vector<double>& values);

// Counts durations in buckets 2% wide, so that its size does not depend on how many there were.
class DurationHistogram {
 public:
  // The buckets start at a nanosecond and reach past an hour.
  using Counts = std::array<std::uint64_t, 1500>;

  void add(double seconds);
  // The shortest duration that this share did not exceed, within 1%. NaN if there are none.
  double quantile(double share) const;

  Counts counts{};
  double worst = 0;
};

}  // namespace loam::studies
