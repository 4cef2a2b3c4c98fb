// The speed and the hash of a world while it plays. Neither may cost it more than a few hundredths of its
// time.

#pragma once

#include <chrono>
#include <cstdint>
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
