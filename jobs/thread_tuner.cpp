#include "jobs/thread_tuner.hpp"

#include <algorithm>
#include <utility>

namespace loam::jobs {
namespace {

constexpr std::size_t load_worth_sharing = 2000;  // Until it has been measured.
// Beyond these, a trial could only confirm the obvious.
constexpr double longest_tick_to_try_alone = 2e-3;
constexpr double shortest_tick_to_try_shared = 8e-6;
constexpr double time_to_wake_a_thread = 300e-6;
constexpr double least_gain = 1.05;  // For which another core is worth taking.
constexpr std::uint64_t fewest_ticks_of_rest = 200;
constexpr double longest_rest = 1;  // In seconds, since noise can spoil a trial.

}  // namespace

void ThreadTuner::start_anew(std::size_t load) {
  const bool has_grown = load > std::exchange(load_, load);
  if (usual_ > 0) return;  // A trial is under way.
  if (has_grown && load >= load_worth_sharing && !std::exchange(is_shared_, true)) timed_ = 0;
  // A load that flickers must not keep it on trial.
  ticks_of_rest_ = std::min(ticks_of_rest_, fewest_ticks_of_rest);
}

void ThreadTuner::note(double seconds) {
  spent_ += seconds;
  ++ticks_spent_;
  if (warm_up_ > 0) {
    warm_up_ -= seconds;
    return;
  }
  double& mean = times_[timed_ / 2];
  mean = timed_++ % 2 == 0 ? seconds : (mean + seconds) / 2;
  if (timed_ < 2 * times_.size()) return;
  timed_ = 0;
  std::ranges::sort(times_);
  conclude(times_[times_.size() / 2]);
}

void ThreadTuner::conclude(double typical) {
  if (const double usual = std::exchange(usual_, 0); usual > 0) {
    const bool pays = is_shared_ ? typical * least_gain < usual : usual * least_gain < typical;
    const bool has_changed = std::exchange(is_shared_, pays) == pays;
    const double lost = has_changed ? 0 : spent_ - ticks_spent_ * usual;
    rest(std::min(100 * lost, longest_rest) / usual);
  } else if (is_shared_ ? typical > longest_tick_to_try_alone : typical < shortest_tick_to_try_shared) {
    rest(0);
  } else {
    usual_ = typical;
    is_shared_ = !is_shared_;
    warm_up_ = time_to_wake_a_thread;
    spent_ = ticks_spent_ = 0;
  }
}

void ThreadTuner::rest(double ticks) {
  ticks_of_rest_ = std::max(static_cast<std::uint64_t>(std::max(ticks, 0.0)), fewest_ticks_of_rest);
}

}  // namespace loam::jobs
