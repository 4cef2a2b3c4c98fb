#include "viewer/statistics.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <utility>

#include "sim/organisms/life.hpp"
#include "sim/simulation.hpp"

namespace loam::viewer {
namespace {

std::vector<std::uint64_t> row_of(const World& world) {
  std::vector<std::uint64_t> row{world.tick()};
  if (const auto& life = Simulation::of(world).life) {
    for (const Population& it : life->populations) row.push_back(it.organisms.size());
  }
  return row;
}

}  // namespace

void PopulationHistory::sample(const World& world) {
  constexpr std::size_t most_rows = 512;
  if (rows_.size() == most_rows) {
    for (std::size_t kept = 1; kept < most_rows / 2; ++kept) rows_[kept] = std::move(rows_[2 * kept]);
    rows_.resize(most_rows / 2);
    stride_ *= 2;
  }
  rows_.push_back(row_of(world));
  next_tick_ = world.tick() + stride_;
}

Json PopulationHistory::rows(const World& world) const {
  Json all = rows_;
  all.push_back(row_of(world));
  return all;
}

void TickTimer::restart() {
  start_ = now();
  open_ = {};
}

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
  closed_ = open_;
  closed_.wall_seconds = seconds_since(start_);
  restart();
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
