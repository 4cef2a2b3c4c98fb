#include "viewer/history.hpp"

#include <nlohmann/json.hpp>

#include "sim/organisms/life.hpp"
#include "sim/simulation.hpp"

namespace loam::viewer {
namespace {

std::size_t kinds_counted_in(const World& world) {
  const auto& life = Simulation::of(world).life;
  return life ? life->populations.size() + 1 : 0;
}

}  // namespace

History::History(std::uint64_t first_tick, std::size_t series) : series_(1 + series), start_(first_tick) {}

void History::note(std::uint64_t tick, std::span<const std::optional<double>> values) {
  const bool is_new_tick = tick - start_ != elapsed_;
  elapsed_ = tick - start_;
  while (elapsed_ >> span_shift_ >= most_spans) merge_spans();
  const auto add = [&, span = elapsed_ >> span_shift_](Series& series, std::optional<double> value) {
    series.now = value;
    const Band band = value ? Band{*value, *value} : Band();
    Band& of_tick = series.ticks[elapsed_ % most_recent_ticks];
    of_tick = is_new_tick ? band : of_tick.with(band);
    series.spans[span] = series.spans[span].with(band);
  };
  add(series_[0], static_cast<double>(elapsed_));
  for (std::size_t i = 0; i < values.size(); ++i) add(series_[1 + i], values[i]);
}

void History::merge_spans() {
  for (Series& it : series_) {
    for (std::size_t i = 0; i < most_spans; ++i)
      it.spans[i] = 2 * i < most_spans ? it.spans[2 * i].with(it.spans[2 * i + 1]) : Band();
  }
  ++span_shift_;
}

History::Band History::recent_band(const Series& series, std::uint64_t first, std::uint64_t stride) const {
  Band band;
  for (std::uint64_t tick = first; tick < first + stride; ++tick) {
    const std::size_t slot = tick % most_recent_ticks;
    if (series_[0].ticks[slot].low == static_cast<double>(tick)) band = band.with(series.ticks[slot]);
  }
  return band;
}

// Spans keep their places as the ticks go by, or the plot would shimmer.
Json History::plot(std::uint64_t recent_ticks) const {
  const bool is_whole = recent_ticks == 0;
  const std::uint64_t length =
      is_whole ? elapsed_ : std::min({recent_ticks, most_recent_ticks - 1, elapsed_});
  const std::uint64_t stride = is_whole ? std::uint64_t{1} << span_shift_ : length / most_spans + 1;
  const std::uint64_t first = (elapsed_ - length + stride - 1) / stride * stride;
  const auto band_from = [&](const Series& it, std::uint64_t tick) {
    return is_whole ? it.spans[tick >> span_shift_] : recent_band(it, tick, stride);
  };
  std::vector<std::uint64_t> spans;
  Json ticks = Json::array();
  for (std::uint64_t tick = first; tick <= elapsed_; tick += stride) {
    const Band noted = band_from(series_[0], tick);
    if (noted.is_empty()) continue;
    spans.push_back(tick);
    ticks.push_back(start_ + static_cast<std::uint64_t>(noted.low));
  }
  Json all = Json::array();
  for (const Series& series : std::span(series_).subspan(1)) {
    Json lows = Json::array();
    Json highs = Json::array();
    for (const std::uint64_t tick : spans) {
      const Band band = band_from(series, tick);
      lows.push_back(band.is_empty() ? Json() : Json(band.low));
      highs.push_back(band.is_empty() ? Json() : Json(band.high));
    }
    all.push_back({{"now", series.now ? Json(*series.now) : Json()},
                   {"lows", std::move(lows)},
                   {"highs", std::move(highs)}});
  }
  return {{"first", start_ + first},
          {"last", start_ + elapsed_},
          {"ticks", std::move(ticks)},
          {"series", std::move(all)}};
}

PopulationHistory::PopulationHistory(const World& world)
    : counts_(kinds_counted_in(world)), history_(world.tick(), counts_.size()) {
  sample(world);
}

void PopulationHistory::sample(const World& world) {
  if (const auto& life = Simulation::of(world).life) {
    for (const Population& it : life->populations)
      counts_[it.index] = static_cast<double>(it.organisms.size());
    counts_.back() = static_cast<double>(life->food.store.size());
  }
  history_.note(world.tick(), counts_);
}

MeasureHistory::MeasureHistory(const World& world)
    : history_(world.tick(), world.settings().measures.size()) {
  sample(world);
}

void MeasureHistory::sample_if_due(const World& world) {
  if (world.settings().measures.empty()) return;
  is_current_ = false;
  if (now() >= due_at_) sample(world);
}

bool MeasureHistory::catch_up(const World& world) {
  if (is_current_) return false;
  sample(world);
  return true;
}

void MeasureHistory::sample(const World& world) {
  constexpr double share_of_time = 0.04;
  const Time start = now();
  history_.note(world.tick(), world.measures());
  const double cost = seconds_since(start);
  // A single slow one was most likely interrupted, and must not leave a hole in the plot.
  due_at_ = after(std::min(cost, last_cost_) / share_of_time, start);
  last_cost_ = cost;
  is_current_ = true;
}

}  // namespace loam::viewer
