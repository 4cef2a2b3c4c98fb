#include "studies/soak/checks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <optional>

#include "core/text.hpp"
#include "outputs/activity.hpp"
#include "sim/simulation.hpp"

namespace loam::studies {
namespace {

constexpr std::uint64_t fewest_ticks = 1000;

std::uint64_t ticks_of(const SoakLog& log) {
  std::uint64_t ticks = 0;
  for (const Process& it : log.processes) ticks += it.ticks;
  return ticks;
}

Check not_judged(std::string name, const SoakLog& log, std::string why) {
  if (ticks_of(log) < fewest_ticks) why = fmt::format("that takes {} ticks", with_commas(fewest_ticks));
  return {std::move(name), Finding::not_judged, std::move(why)};
}

// The cost of a unit of work in some of the samples.
struct Costs {
  void add(const Sample& sample, std::uint64_t sample_ticks) {
    ticks += sample_ticks;
    seconds += sample.seconds;
    values.push_back(sample.unit_cost);
  }

  bool slows_by(double factor) const {
    const Trend trend = Trend::of(values);
    return trend.keeps_rising() && trend.factor() > factor;
  }

  // A neighbor can slow down a brief run steadily.
  bool can_judge(double factor) const {
    constexpr double fewest_seconds = 0.5;
    return values.size() >= Trend::fewest_values && ticks >= fewest_ticks &&
           (seconds >= fewest_seconds || !slows_by(factor));
  }

  std::vector<double> values;
  std::uint64_t ticks = 0;
  double seconds = 0;
};

// A repeating fill may take a while to change a cell, so it gets a long wait.
bool may_be_woken(const World& world, std::uint64_t settled_tick) {
  const std::uint64_t now = world.tick();
  return std::ranges::any_of(world.settings().terrain->fills, [&](const Fill& fill) {
    if (fill.at > now) return fill.at <= world.settings().ticks;
    return fill.every != 0 && now - std::max(settled_tick, fill.at) <= std::max(2 * fill.every, fewest_ticks);
  });
}

// Whether it reads a measure that the clock or a draw can change, in a world that stays as it is.
bool reads_restless_measure(const language::Program& program, const Rulebook& rulebook) {
  const auto is_restless = [&](const language::Program& it) {
    return it.draws || std::ranges::count(it.globals_read, language::globals::tick) > 0 ||
           std::ranges::count(it.globals_read, language::globals::time) > 0 ||
           reads_restless_measure(it, rulebook);
  };
  for (std::uint32_t global = rulebook.first_measure();
       const language::MeasureProgram& it : rulebook.measures) {
    if (std::ranges::count(program.globals_read, global++) == 0) continue;
    if (is_restless(it.result) ||
        std::ranges::any_of(it.aggregates, is_restless, &language::MeasureProgram::Aggregate::term))
      return true;
  }
  return false;
}

// Cell rules sleep until a measure that they read changes.
bool may_be_woken_by_a_measure(const Rulebook& rulebook) {
  return std::ranges::any_of(rulebook.cell_stages, [&](const language::Program& it) {
    return reads_restless_measure(it, rulebook);
  });
}

std::optional<std::string> idleness_of(const World& world, std::span<const Sample> samples) {
  if (const auto life = world.life()) {
    if (life->extinction_tick) return "extinct since tick " + with_commas(*life->extinction_tick);
    return std::nullopt;
  }
  // A world that has just been loaded has every chunk awake, so the samples speak for it.
  const auto is_awake = [](const Sample& it) { return it.awake_chunks + it.awake_field_chunks > 0; };
  const std::optional<TerrainSummary> terrain = world.terrain();
  if (samples.empty() || is_awake(samples.back()) ||
      (terrain && may_be_woken(world, terrain->settled_tick)) ||
      may_be_woken_by_a_measure(Simulation::of(world).rulebook))
    return std::nullopt;
  if (!updates_cells(world.settings()))
    return "wholly asleep since tick " + with_commas(terrain->settled_tick);
  const auto last_awake = std::ranges::find_if(samples.rbegin(), samples.rend(), is_awake);
  return "wholly asleep by tick " + with_commas(last_awake.base()->tick);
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

Check check_memory(const SoakLog& log, const Thresholds& thresholds) {
  std::vector<double> rates;
  std::vector<double> rises;
  std::uint64_t judged_ticks = 0;
  double growth = 0;
  for (const Process& it : log.processes) {
    if (it.readings < Trend::fewest_values) continue;
    judged_ticks += it.ticks;
    rates.push_back(it.memory.steady_rise() / static_cast<double>(it.ticks));
    rises.push_back(it.memory.rise());
    if (it.ticks >= fewest_ticks && it.memory.keeps_rising()) growth = std::max(growth, it.memory.rise());
  }
  // What one process would have leaked over all ticks. A few short ones grow steadily by chance.
  if (judged_ticks >= fewest_ticks)
    growth = std::max(growth, median(rates) * static_cast<double>(judged_ticks));
  const double limit = thresholds.memory_growth_mb;
  if (growth <= limit && (judged_ticks < fewest_ticks || 2 * judged_ticks < ticks_of(log)))
    return not_judged("memory", log, "too many of its processes were too short to show a leak");
  const char* const scope = growth > 0 ? ", over all processes" : ", in the median process";
  return {"memory", growth > limit ? Finding::failed : Finding::passed,
          fmt::format("{} by {:+.2f} MB beyond the world's content{}; the limit is {} MB",
                      growth > 0 ? "kept growing," : "changed, with no steady growth,",
                      growth > 0 ? growth : median(rises), log.processes.size() > 1 ? scope : "", limit)};
}

Check check_speed(const SoakLog& log, const Thresholds& thresholds) {
  const double limit = thresholds.slowdown;
  const std::uint64_t sample_ticks = log.samples.size() < 2 ? 0 : log.samples[1].tick - log.samples[0].tick;
  std::map<std::string, Costs> of_machines;
  std::map<std::uint64_t, Costs> of_processes;
  for (const Sample& it : log.samples) {
    of_machines[log.processes[it.stretch - 1].machine].add(it, sample_ticks);
    of_processes[it.stretch].add(it, sample_ticks);
  }
  const auto finding_on = [&](const Costs& costs) -> Check {
    const Trend trend = Trend::of(costs.values);
    return {
        "speed", costs.slows_by(limit) ? Finding::failed : Finding::passed,
        fmt::format("the cost of a unit of work {} by a factor of {:.2f}{}; the limit is {}",
                    trend.keeps_rising() ? "kept rising," : "changed, with no steady rise,", trend.factor(),
                    costs.values.size() < log.samples.size()
                        ? fmt::format(" over {}", counted(costs.ticks, "tick"))
                        : "",
                    limit)};
  };
  const Costs* longest = nullptr;
  std::size_t judged = 0;
  for (const auto& [machine, costs] : of_machines) {
    if (!costs.can_judge(limit)) continue;
    if (costs.slows_by(limit)) return finding_on(costs);
    judged += costs.values.size();
    if (longest == nullptr || costs.ticks > longest->ticks) longest = &costs;
  }
  for (const auto& [process, costs] : of_processes) {
    if (costs.can_judge(limit) && costs.slows_by(limit)) return finding_on(costs);
  }
  if (longest != nullptr && 2 * judged >= log.samples.size()) return finding_on(*longest);
  return not_judged("speed", log,
                    "it has too few samples, or too brief ones, from one machine and number of threads");
}

Check check_activity(const World& world, std::span<const Sample> samples, const Thresholds& thresholds) {
  const auto idleness = idleness_of(world, samples);
  if (!idleness && world.life()) return {"activity", Finding::passed, survivors_of(world)};
  if (!idleness) {
    return {"activity", Finding::passed,
            updates_cells(world.settings()) ? "its cells are still active" : "the terrain still moves"};
  }
  if (thresholds.allow_idle) return {"activity", Finding::passed, *idleness + ", which --allow-idle permits"};
  return {"activity", Finding::failed, *idleness + ", which soaks nothing; --allow-idle permits it"};
}

}  // namespace loam::studies
