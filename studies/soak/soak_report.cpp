#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "core/text.hpp"
#include "loam/scenario.hpp"
#include "outputs/activity.hpp"
#include "studies/machine.hpp"
#include "studies/soak/soak.hpp"

namespace loam::studies {
namespace {

std::string headline_of(const SoakPlan& plan, const SoakResult& result) {
  if (result.verdict == Verdict::unfinished) {
    return fmt::format("UNFINISHED at tick {} of {}. Repeat the command to go on.", with_commas(result.tick),
                       with_commas(plan.origin.settings.ticks));
  }
  const auto failed = std::ranges::find(result.checks, Finding::failed, &Check::finding);
  if (failed != result.checks.end())
    return fmt::format("FAIL at tick {}, on {}: {}", with_commas(result.tick), failed->name, failed->detail);
  const std::string end = fmt::format("at tick {}, with hash {}", with_commas(result.tick), result.hash);
  if (result.verdict == Verdict::pass) return "PASS " + end;
  std::vector<std::string_view> open;
  for (const Check& check : result.checks) {
    if (check.finding == Finding::not_judged) open.push_back(check.name);
  }
  return fmt::format("INCONCLUSIVE {}: nothing failed, but its {} could not be judged", end,
                     fmt::join(open, " and "));
}

Facts outcome_of(const SoakPlan& plan, const SoakResult& result) {
  constexpr std::array verdicts = {"pass", "fail", "unfinished", "inconclusive"};
  return {"",
          "",
          {{"verdict", "", std::string(verdicts[static_cast<std::size_t>(result.verdict)])},
           {"hash", "Final hash", unless_empty(result.hash)},
           {"model", "Model", model_name(plan.origin.settings)},
           {"rules", "Rules", result.rules},
           {"world", "World", plan.name},
           {"seed", "Seed", std::uint64_t{plan.origin.settings.seed}},
           {"start_tick", "", plan.origin.tick()},
           {"tick", "Tick", result.tick},
           {"ticks", "", plan.origin.settings.ticks},
           {"threads", "Threads", std::uint64_t{result.threads}},
           {"stretches", "Processes", std::uint64_t{result.log.processes.size()}},
           {"bad_state", "Bad state", unless_empty(result.bad_state)},
           {"replay", "Replay", unless_empty(result.replay)}}};
}

Facts tick_times_of(const DurationHistogram& times) {
  return {"tick_ms",
          "Tick time, in milliseconds",
          {{"p50", "p50", times.quantile(0.5) * 1e3},
           {"p99", "p99", times.quantile(0.99) * 1e3},
           {"p999", "p99.9", times.quantile(0.999) * 1e3},
           {"worst", "Worst", times.worst * 1e3}}};
}

Series series_of(const std::vector<Sample>& samples, std::string name, auto measure, double scale = 1) {
  Series series{std::move(name), {}, Stroke::line};
  for (const Sample& sample : samples)
    series.points.push_back(
        {static_cast<double>(sample.tick), static_cast<double>(std::invoke(measure, sample)) * scale});
  return series;
}

Series band_of(const std::vector<Sample>& samples, std::string name, auto band_in) {
  Series series{std::move(name), {}, Stroke::band};
  for (const Sample& sample : samples) {
    const Band band = std::invoke(band_in, sample.bands);
    const auto high = static_cast<double>(band.high);
    series.points.push_back({static_cast<double>(sample.tick), high, static_cast<double>(band.low), high});
  }
  return series;
}

std::span<const Species> species_of(const Settings& settings) {
  return settings.life ? settings.life->species : std::span<const Species>();
}

std::uint64_t population_of(std::size_t species, const Sample& sample) {
  return species < sample.populations.size() ? sample.populations[species] : 0;
}

double measure_of(std::size_t measure, const Sample& sample) {
  return measure < sample.measures.size() ? sample.measures[measure]
                                          : std::numeric_limits<double>::quiet_NaN();
}

std::vector<Series> population_series(const Settings& settings, const std::vector<Sample>& samples) {
  if (!has_species(settings)) return {band_of(samples, "", &Bands::population)};
  std::vector<Series> all;
  for (const Species& it : species_of(settings))
    all.push_back(band_of(samples, it.name, [&](const Bands& bands) {
      return all.size() < bands.species.size() ? bands.species[all.size()] : Band{0, 0};
    }));
  return all;
}

std::vector<Series> awake_series(const Settings& settings, const std::vector<Sample>& samples) {
  const bool has_both = settings.terrain && updates_cells(settings);
  std::vector<Series> all;
  if (settings.terrain) all.push_back(band_of(samples, has_both ? "Matter" : "", &Bands::awake_chunks));
  if (updates_cells(settings))
    all.push_back(band_of(samples, has_both ? "Fields and cell rules" : "", &Bands::awake_field_chunks));
  return all;
}

void add_plots(Report& report, const Settings& settings, const std::vector<Sample>& samples) {
  const auto add = [&](const char* key, const char* title, const char* unit, std::vector<Series> series) {
    report.blocks.emplace_back(Plot{key, title, {"Tick"}, {unit, Scale::from_zero}, std::move(series)});
  };
  for (std::size_t i = 0; i < settings.measures.size(); ++i) {
    const std::string& name = settings.measures[i].name;
    const Series series = series_of(samples, "", [&](const Sample& it) { return measure_of(i, it); });
    report.blocks.emplace_back(Plot{"measure-" + name, name, {"Tick"}, {name}, {series}});
  }
  add("tick-time", "Tick time", "Milliseconds",
      {series_of(samples, "p50", &Sample::p50, 1e3), series_of(samples, "p99", &Sample::p99, 1e3)});
  add("unit-cost", "Cost of a unit of work", "Nanoseconds",
      {series_of(samples, "", &Sample::unit_cost, 1e9)});
  add("memory", "Resident memory", "MB", {series_of(samples, "", &Sample::resident_bytes, 1e-6)});
  if (settings.life)
    add("population", "Population, lowest to highest", "Organisms", population_series(settings, samples));
  if (std::vector<Series> awake = awake_series(settings, samples); !awake.empty())
    add("awake-chunks", "Awake chunks, lowest to highest", "Chunks", std::move(awake));
}

Table trail_of(const Settings& settings, const std::vector<Sample>& samples) {
  Table table{"samples",
              "Samples and the trail of hashes",
              {{"tick", "Tick"},
               {"stretch", "Process"},
               {"p50_ms", "p50, ms"},
               {"p99_ms", "p99, ms"},
               {"unit_cost_ns", "Unit cost, ns"},
               {"resident_bytes", "Resident bytes"},
               {"population", "Population"},
               {"awake_chunks", "Awake chunks"},
               {"hash", "Hash"},
               {"rules", "Rules"},
               {"population_low", ""},
               {"population_high", ""}},
              {},
              true};
  if (updates_cells(settings)) table.columns.push_back({"awake_field_chunks", "Awake field chunks"});
  for (const Species& it : species_of(settings))
    table.columns.push_back({"population_of_" + it.name, it.name});
  for (const Measure& it : settings.measures) table.columns.push_back({it.name, it.name});
  for (const Sample& it : samples) {
    table.rows.push_back({it.tick, it.stretch, it.p50 * 1e3, it.p99 * 1e3, it.unit_cost * 1e9,
                          it.resident_bytes, it.population, it.awake_chunks, it.hash, it.rules,
                          it.bands.population.low, it.bands.population.high});
    if (updates_cells(settings)) table.rows.back().emplace_back(it.awake_field_chunks);
    for (std::size_t i = 0; i < species_of(settings).size(); ++i)
      table.rows.back().emplace_back(population_of(i, it));
    for (std::size_t i = 0; i < settings.measures.size(); ++i)
      table.rows.back().emplace_back(measure_of(i, it));
  }
  return table;
}

}  // namespace

Table table_of(const std::vector<Check>& checks) {
  constexpr std::array findings = {"passed", "not judged", "failed"};
  Table table{"checks", "Checks", {{"check", "Check"}, {"result", "Result"}, {"detail", "Detail"}}};
  for (const Check& check : checks)
    table.rows.push_back(
        {check.name, std::string(findings[static_cast<std::size_t>(check.finding)]), check.detail});
  return table;
}

Report soak_report(const SoakPlan& plan, const SoakResult& result) {
  constexpr std::array tones = {Tone::good, Tone::bad, Tone::undecided, Tone::undecided};
  Report report{"Soak of " + plan.name,
                tones[static_cast<std::size_t>(result.verdict)],
                headline_of(plan, result),
                {outcome_of(plan, result), table_of(result.checks), tick_times_of(result.log.tick_times)}};
  if (!result.failed_rule.empty())
    report.blocks.emplace_back(Listing{"failed_rule", "The rule that failed", result.failed_rule});
  add_plots(report, plan.origin.settings, result.log.samples);
  report.blocks.insert(report.blocks.end(),
                       {machine_facts(), trail_of(plan.origin.settings, result.log.samples),
                        Listing{"scenario", "Scenario", scenario_text(plan.origin.settings)}});
  return report;
}

}  // namespace loam::studies
