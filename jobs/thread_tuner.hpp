// An online autotuner: it decides whether a world's ticks are shared among its threads, or run on one.
//
// Whether a second thread helps a short tick depends on the world, on the machine and on what else runs
// there. So it times a few ticks as they are, and a few the other way, and keeps the faster. It then rests
// for so long that the trial has cost a hundredth of the time, and meanwhile reads no clock.

#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "jobs/timing.hpp"

namespace loam::jobs {

class ThreadTuner {
 public:
  // Calls tick(shared). `load` is a rough count of its work, in organisms. It gives the first guess, and
  // starts a new trial when it has doubled or halved.
  void run(std::size_t load, auto tick) {
    if (!wants_time(load)) return tick(is_shared_);
    const Stopwatch watch;
    tick(is_shared_);
    note(watch.seconds());
  }

  // The steps of that.
  bool wants_time(std::size_t load) {
    if (load > 2 * load_ || 2 * load < load_) start_anew(load);
    if (ticks_of_rest_ == 0) return true;
    --ticks_of_rest_;
    return false;
  }
  bool is_shared() const { return is_shared_; }
  void note(double seconds);

 private:
  void start_anew(std::size_t load);
  void conclude(double typical);
  void rest(double ticks);

  bool is_shared_ = false;
  std::size_t load_ = 0;
  std::uint64_t ticks_of_rest_ = 0;
  double usual_ = 0;    // During a trial of the other way, a tick's seconds the usual way.
  double warm_up_ = 0;  // The seconds that are still to go untimed.
  double spent_ = 0;    // In the trial.
  double ticks_spent_ = 0;
  std::array<double, 5> times_{};  // Of pairs of ticks, since every other one has more to do.
  std::size_t timed_ = 0;
};

}  // namespace loam::jobs
