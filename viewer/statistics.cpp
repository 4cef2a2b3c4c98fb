#include "viewer/statistics.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <utility>

namespace loam::viewer {

void TickTimer::restart() { *this = {}; }

void TickTimer::count(std::uint64_t ticks, double seconds, std::span<const jobs::PhaseTime> phases) {
  constexpr double seconds_to_a_reading = 0.5;
  open_.ticks += ticks;
  open_.busy_seconds += seconds;
  ++open_.timed_ticks;
  open_.phase_seconds.resize(phases.size());
  for (std::size_t i = 0; i < phases.size(); ++i) open_.phase_seconds[i] += phases[i].whole.seconds();
  if (seconds_since(start_) >= seconds_to_a_reading) conclude();
}

void TickTimer::conclude() {
  if (open_.ticks == 0) return;
  closed_ = std::exchange(open_, {});
  closed_.wall_seconds = seconds_since(std::exchange(start_, now()));
}

Json TickTimer::reading(std::span<const jobs::PhaseTime> phases) const {
  if (closed_.ticks == 0) return nullptr;
  const auto ticks = static_cast<double>(closed_.ticks);
  Json list;
  for (std::size_t i = 0; i < phases.size(); ++i) {
    list.push_back({{"name", phases[i].name},
                    {"isParallel", phases[i].parallel},
                    {"seconds", closed_.phase_seconds[i] / static_cast<double>(closed_.timed_ticks)}});
  }
  return {{"rate", ticks / closed_.wall_seconds},
          {"tickSeconds", closed_.busy_seconds / ticks},
          {"phases", list}};
}

bool HashCache::refresh(const World& world, bool is_playing) {
  constexpr double unnoticed_seconds = 0.01;
  if (!changed_at_) return false;
  // A paused world may be in the middle of a stroke.
  const bool is_due = is_playing ? seconds_since(taken_at_) > std::max(0.25, 50 * cost_)
                                 : cost_ < unnoticed_seconds || seconds_since(*changed_at_) > cost_;
  if (is_due) take(world);
  return is_due;
}

const Milestone& HashCache::take(const World& world) {
  if (!changed_at_) return last_;
  const Time start = now();
  last_ = Milestone::of(world);
  cost_ = seconds_since(start);
  taken_at_ = now();
  changed_at_.reset();
  return last_;
}

Json HashCache::reading() const {
  return {{"tick", last_.tick}, {"value", last_.hash}, {"isCurrent", !changed_at_}};
}

}  // namespace loam::viewer
