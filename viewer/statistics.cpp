#include "viewer/statistics.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <utility>

#include "sim/organisms/life.hpp"
#include "sim/simulation.hpp"

namespace loam::viewer {

PopulationHistory::PopulationHistory(const World& world) : start_(world.tick()) {
  if (const auto& life = Simulation::of(world).life) series_.resize(life->populations.size() + 1);
  sample(world);
}

void PopulationHistory::sample(const World& world) {
  if (series_.empty()) return;
  const std::uint64_t elapsed = world.tick() - start_;
  const bool is_new_tick = std::exchange(elapsed_, elapsed) != elapsed;
  if (elapsed >> span_shift_ == most_spans) merge_spans();
  const auto note = [&, span = elapsed >> span_shift_](Series& series, std::size_t count) {
    series.now = static_cast<std::uint32_t>(count);
    const Band band{series.now, series.now};
    Band& of_tick = series.ticks[elapsed % most_recent_ticks];
    of_tick = is_new_tick ? band : of_tick.with(band);
    series.spans[span] = series.spans[span].with(band);
  };
  const Life& life = *Simulation::of(world).life;
  for (const Population& it : life.populations) note(series_[it.index], it.organisms.size());
  note(series_.back(), life.food.store.size());
}

void PopulationHistory::merge_spans() {
  for (Series& it : series_) {
    for (std::size_t i = 0; i < most_spans; ++i)
      it.spans[i] = 2 * i < most_spans ? it.spans[2 * i].with(it.spans[2 * i + 1]) : Band();
  }
  ++span_shift_;
}

Json PopulationHistory::plot(std::uint64_t first, std::uint64_t stride,
                             FunctionRef<Band(const Series&, std::uint64_t)> band_from) const {
  Json all = Json::array();
  for (const Series& series : series_) {
    std::vector<std::uint32_t> lows;
    std::vector<std::uint32_t> highs;
    for (std::uint64_t tick = first; tick <= elapsed_; tick += stride) {
      const Band band = band_from(series, tick);
      lows.push_back(band.low);
      highs.push_back(band.high);
    }
    all.push_back({{"now", series.now}, {"lows", lows}, {"highs", highs}});
  }
  return {
      {"first", start_ + first}, {"last", start_ + elapsed_}, {"stride", stride}, {"series", std::move(all)}};
}

Json PopulationHistory::whole() const {
  return plot(0, std::uint64_t{1} << span_shift_,
              [&](const Series& it, std::uint64_t tick) { return it.spans[tick >> span_shift_]; });
}

// Spans keep their places as the ticks go by, or the plot would shimmer.
Json PopulationHistory::recent(std::uint64_t ticks) const {
  ticks = std::min({ticks, most_recent_ticks - 1, elapsed_});
  const std::uint64_t stride = ticks / most_spans + 1;
  return plot((elapsed_ - ticks + stride - 1) / stride * stride, stride,
              [&](const Series& it, std::uint64_t first) {
                Band band;
                for (std::uint64_t tick = first; tick < first + stride && tick <= elapsed_; ++tick)
                  band = band.with(it.ticks[tick % most_recent_ticks]);
                return band;
              });
}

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
