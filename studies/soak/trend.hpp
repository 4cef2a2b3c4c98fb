#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

namespace loam::studies {

// Where a series is going. Its first fifth is warm-up, and the rest is cut into four parts.
struct Trend {
  static constexpr std::size_t fewest_values = 40;

  // All zero for fewer values than that.
  static Trend of(std::span<const double> values);

  double rise() const { return parts.back() - parts.front(); }
  double factor() const { return parts.back() / parts.front(); }
  // The rise if every part had gained as little as the least. A step adds nothing to it.
  double steady_rise() const;
  // Whether every part lies above the one before, which neither a step nor a noisy neighbor brings about.
  bool keeps_rising() const;

  std::array<double, 4> parts{};  // The lower quartile of each.
};

// Evenly spaced readings of something that may last for 40 ticks or for a billion. When it is full, it drops
// every other one and reads half as often.
class Readings {
 public:
  Readings() { values_.reserve(most); }

  // Ticks count from 1.
  bool is_due(std::uint64_t tick) const { return tick % every_ == 0; }
  void add(double value);
  std::span<const double> values() const { return values_; }

 private:
  static constexpr std::size_t most = 256;

  std::vector<double> values_;
  std::uint64_t every_ = 1;
};

}  // namespace loam::studies
