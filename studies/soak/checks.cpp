#include "studies/soak/checks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <optional>

#include "core/function_ref.hpp"
#include "core/text.hpp"

namespace loam::studies {
namespace {

constexpr std::size_t fewest_samples = 40;
constexpr std::uint64_t fewest_ticks = 1000;

// The lower quartile of each part.
struct Trend {
  std::array<double, 4> parts;

  double rise() const { return parts.back() - parts.front(); }
  bool keeps_rising() const {
    const auto stalls = [&](double before, double after) { return after - before <= rise() / 10; };
    return rise() > 0 && std::ranges::adjacent_find(parts, stalls) == parts.end();
  }
};

Trend trend_of(std::span<const Sample> stretch, FunctionRef<double(const Sample&)> measure) {
  Trend trend{};
  for (std::size_t part = 0; part < trend.parts.size(); ++part) {
    std::vector<double> values;
    for (std::size_t i = stretch.size() * (part + 1) / 5; i < stretch.size() * (part + 2) / 5; ++i)
      values.push_back(measure(stretch[i]));
    trend.parts[part] = quantile(values, 0.25);
  }
  return trend;
}

// Of the stretches that are long enough, the one that looks worst.
std::optional<Trend> worst_trend(std::span<const Sample> samples, double fewest_seconds,
                                 FunctionRef<double(const Sample&)> measure,
                                 FunctionRef<double(const Trend&)> size) {
  const auto badness = [&](const Trend& trend) { return std::pair(trend.keeps_rising(), size(trend)); };
  std::optional<Trend> worst;
  while (!samples.empty()) {
    const auto end =
        std::ranges::find_if(samples, [&](const Sample& it) { return it.stretch != samples[0].stretch; });
    const std::span<const Sample> stretch(samples.begin(), end);
    samples = samples.subspan(stretch.size());
    double seconds = 0;
    for (const Sample& sample : stretch) seconds += sample.seconds;
    if (stretch.size() < fewest_samples || stretch.back().tick - stretch.front().tick < fewest_ticks ||
        seconds < fewest_seconds)
      continue;
    const Trend trend = trend_of(stretch, measure);
    if (!worst || badness(trend) > badness(*worst)) worst = trend;
  }
  return worst;
}

// A repeating fill may take a while to change a cell, so it gets a long wait.
bool may_be_woken(const World& world, std::uint64_t settled_tick) {
  const std::uint64_t now = world.tick();
  return std::ranges::any_of(world.settings().terrain->fills, [&](const Fill& fill) {
    if (fill.at > now) return fill.at <= world.settings().ticks;
    return fill.every != 0 && now - std::max(settled_tick, fill.at) <= std::max(2 * fill.every, fewest_ticks);
  });
}

std::optional<std::string> idleness_of(const World& world, bool is_awake) {
  if (const auto life = world.life()) {
    if (life->extinction_tick) return "extinct since tick " + with_commas(*life->extinction_tick);
    return std::nullopt;
  }
  const TerrainSummary terrain = *world.terrain();
  if (is_awake || may_be_woken(world, terrain.settled_tick)) return std::nullopt;
  return "wholly asleep since tick " + with_commas(terrain.settled_tick);
}

std::string survivors_of(const World& world) {
  std::string text = with_commas(world.life()->population) + " organisms live";
  for (std::size_t index = 0; const SpeciesSummary& it : world.species()) {
    const std::string& name = world.settings().life->species[index++].name;
    if (it.population == 0) text += fmt::format("; none of {} does", name);
  }
  return text;
}

}  // namespace

Check check_memory(std::span<const Sample> samples, const Thresholds& thresholds) {
  const auto megabytes = [](const Sample& it) {
    return (static_cast<double>(it.resident_bytes) - static_cast<double>(it.held_bytes)) / 1e6;
  };
  const auto trend = worst_trend(samples, 0, megabytes, [](const Trend& it) { return it.rise(); });
  if (!trend) return {"memory", Finding::not_judged, "no process ran for long enough"};
  const bool fails = trend->keeps_rising() && trend->rise() > thresholds.memory_growth_mb;
  return {"memory", fails ? Finding::failed : Finding::passed,
          fmt::format("{} by {:+.2f} MB beyond the world's content; the limit is {} MB",
                      trend->keeps_rising() ? "kept growing," : "changed, with no steady growth,",
                      trend->rise(), thresholds.memory_growth_mb)};
}

Check check_speed(std::span<const Sample> samples, const Thresholds& thresholds) {
  constexpr double fewest_seconds = 0.5;
  const auto factor = [](const Trend& it) { return it.parts.back() / it.parts.front(); };
  const auto trend =
      worst_trend(samples, fewest_seconds, [](const Sample& it) { return it.unit_cost; }, factor);
  if (!trend) return {"speed", Finding::not_judged, "no process ran for long enough"};
  const bool fails = trend->keeps_rising() && factor(*trend) > thresholds.slowdown;
  return {"speed", fails ? Finding::failed : Finding::passed,
          fmt::format("the cost of a unit of work {} by a factor of {:.2f}; the limit is {}",
                      trend->keeps_rising() ? "kept rising," : "changed, with no steady rise,",
                      factor(*trend), thresholds.slowdown)};
}

Check check_activity(const World& world, std::span<const Sample> samples, const Thresholds& thresholds) {
  // A world that has just been loaded has every chunk awake, so the last sample speaks for it.
  const auto idleness = idleness_of(world, samples.empty() || samples.back().awake_chunks > 0);
  if (!idleness)
    return {"activity", Finding::passed, world.life() ? survivors_of(world) : "the terrain still moves"};
  if (thresholds.allow_idle) return {"activity", Finding::passed, *idleness + ", which --allow-idle permits"};
  return {"activity", Finding::failed, *idleness + ", which soaks nothing; --allow-idle permits it"};
}

}  // namespace loam::studies
