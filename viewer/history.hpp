// A run's populations and measures over time.

#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <vector>

#include "viewer/statistics.hpp"

namespace loam::viewer {

// Numbers over time. A run has more ticks than a plot has pixels, and taking every nth would show cycles that
// never were. So it keeps the low and the high of each span of ticks.
class History {
 public:
  static constexpr std::uint64_t most_recent_ticks = 16384;

  History(std::uint64_t first_tick, std::size_t series);

  // A value or none for each series. A tick may come again, or be passed over.
  void note(std::uint64_t tick, std::span<const std::optional<double>> values);
  // Of about so many ticks before the last that was noted, or with 0 of all. Spans in which nothing was noted
  // are left out, and those in which a series had no value are null.
  Json plot(std::uint64_t recent_ticks) const;

 private:
  static constexpr std::uint64_t most_spans = 512;

  struct Band {
    double low = std::numeric_limits<double>::infinity();
    double high = -std::numeric_limits<double>::infinity();

    bool is_empty() const { return low > high; }
    Band with(Band other) const { return {std::min(low, other.low), std::max(high, other.high)}; }
  };
  struct Series {
    std::optional<double> now;
    std::array<Band, most_spans> spans;
    std::array<Band, most_recent_ticks> ticks;  // A ring.
  };

  void merge_spans();
  // Here ticks count from the start.
  Band recent_band(const Series& series, std::uint64_t first, std::uint64_t stride) const;

  // The first holds the ticks themselves, and so tells which were noted.
  std::vector<Series> series_;
  std::uint64_t start_;
  std::uint64_t elapsed_ = 0;
  int span_shift_ = 0;
};

// Each species' population, and then the food.
class PopulationHistory {
 public:
  explicit PopulationHistory(const World& world);

  // After every tick and every edit.
  void sample(const World& world);
  const History& history() const { return history_; }

 private:
  std::vector<std::optional<double>> counts_;
  History history_;
};

// The scenario's measures. One may cost as much as a tick, so ticks are passed over while time is short.
class MeasureHistory {
 public:
  explicit MeasureHistory(const World& world);

  // After every tick and every edit.
  void sample_if_due(const World& world);
  // For a world that has paused. Returns whether the last sample was out of date.
  bool catch_up(const World& world);
  const History& history() const { return history_; }

 private:
  void sample(const World& world);

  History history_;
  Time due_at_;
  double last_cost_ = 0;
  bool is_current_ = true;
};

}  // namespace loam::viewer
