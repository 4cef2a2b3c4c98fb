// What is measured of a world while it plays. None of them may cost it more than a few hundredths of its
// time.

#pragma once

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <vector>

#include "jobs/timing.hpp"
#include "viewer/edits/edit_log.hpp"

namespace loam::viewer {

using Time = std::chrono::steady_clock::time_point;
using Seconds = std::chrono::duration<double>;

inline Time now() { return std::chrono::steady_clock::now(); }
inline double seconds_since(Time start) { return Seconds(now() - start).count(); }
inline Time after(double seconds, Time start = now()) {
  return start + std::chrono::duration_cast<Time::duration>(Seconds(seconds));
}

// Each species' population and the food over time. A run has more ticks than a plot has pixels, and taking
// every nth would show cycles that never were. So it keeps the low and the high of each span of ticks.
class PopulationHistory {
 public:
  static constexpr std::uint64_t most_recent_ticks = 16384;

  explicit PopulationHistory(const World& world);

  // After every tick and every edit.
  void sample(const World& world);
  // From the start on.
  Json whole() const;
  // Of about so many ticks before now.
  Json recent(std::uint64_t ticks) const;

 private:
  static constexpr std::uint64_t most_spans = 512;

  struct Band {
    std::uint32_t low = std::numeric_limits<std::uint32_t>::max();
    std::uint32_t high = 0;

    Band with(Band other) const { return {std::min(low, other.low), std::max(high, other.high)}; }
  };
  struct Series {
    std::uint32_t now = 0;
    std::array<Band, most_spans> spans;
    std::array<Band, most_recent_ticks> ticks;  // A ring.
  };

  void merge_spans();
  // Ticks count from the start, and `first` is a multiple of the stride.
  Json plot(std::uint64_t first, std::uint64_t stride,
            FunctionRef<Band(const Series&, std::uint64_t)> band_from) const;

  std::vector<Series> series_;  // The food is the last. Without organisms there are none.
  std::uint64_t start_;
  std::uint64_t elapsed_ = 0;
  int span_shift_ = 0;
};

// How fast the last half second or so went.
class TickTimer {
 public:
  // Drops its reading too, which another pace or other threads would belie.
  void restart();
  // So many ticks have just ended, and the phases are those of one of them.
  void count(std::uint64_t ticks, double seconds, std::span<const jobs::PhaseTime> phases);
  // Gives a reading of what it has counted, however little.
  void conclude();
  Json reading(std::span<const jobs::PhaseTime> phases) const;

 private:
  struct Tally {
    double wall_seconds = 0;
    double busy_seconds = 0;
    std::uint64_t ticks = 0;
    std::uint64_t timed_ticks = 0;
    std::vector<double> phase_seconds;
  };

  Time start_ = now();
  Tally open_;
  Tally closed_;
};

// The last hash that was taken. That of a large world takes as long as many ticks.
class HashCache {
 public:
  void note_change() { changed_at_ = now(); }
  // Takes it anew, if that is due. Returns whether it did.
  bool refresh(const World& world, bool is_playing);
  const Milestone& take(const World& world);
  Json reading() const;

 private:
  Milestone last_;
  std::optional<Time> changed_at_ = Time();  // Empty while the hash is the world's.
  Time taken_at_;
  double cost_ = 0;
};

}  // namespace loam::viewer
