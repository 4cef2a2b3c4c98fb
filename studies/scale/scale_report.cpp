#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "core/text.hpp"
#include "loam/scenario.hpp"
#include "outputs/activity.hpp"
#include "studies/machine.hpp"
#include "studies/scale/analysis.hpp"

namespace loam::studies {
namespace {

std::string mode_of(const ScaleRow& row) { return row.weak ? "weak" : "strong"; }
Value unless_absent(std::optional<double> number) { return number ? Value(*number) : Value(); }

double serial_share(const bench::Measurement& profile) {
  double serial = 0;
  double whole = 0;
  for (const bench::PhaseCost& phase : profile.phases) {
    serial += phase.serial_seconds;
    whole += phase.predicted_seconds.at(1);
  }
  return serial / whole;
}

Series measured_series(const ScaleResult& result, bool weak, bool as_efficiency) {
  Series series{weak ? "Weak" : "Strong"};
  for (const ScaleRow& row : result.rows) {
    if (row.weak != weak) continue;
    const Estimate speedup = gain_of(row, result).speedup;
    const double share = as_efficiency ? row.threads : 1;
    series.points.push_back(
        {static_cast<double>(row.threads), speedup.value / share, speedup.low / share, speedup.high / share});
  }
  return series;
}

void add_measured_plots(Report& report, const ScalePlan& plan, const ScaleResult& result) {
  const double most = plan.threads.back();
  Plot speedup{"speedup",
               "Speed-up",
               {"Threads", Scale::log2},
               {"Speed-up", Scale::log2},
               {{"Ideal", {{1, 1}, {most, most}}, Stroke::guide}}};
  Plot efficiency{"efficiency",
                  "Efficiency",
                  {"Threads", Scale::log2},
                  {"Speed-up per thread", Scale::from_zero},
                  {{"Ideal", {{1, 1}, {most, 1}}, Stroke::guide}}};
  for (const bool weak : {false, true}) {
    if (weak ? plan.weak.empty() : !plan.runs_strong) continue;
    speedup.series.push_back(measured_series(result, weak, false));
    efficiency.series.push_back(measured_series(result, weak, true));
  }
  report.blocks.insert(report.blocks.end(), {speedup, efficiency});
}

Table predicted_phases(const ScalePlan& plan, const bench::Measurement& profile) {
  Table table{"predicted_phases",
              "Each phase, predicted for 64 cores",
              {{"phase", "Phase"},
               {"one_core_microseconds", "Microseconds a tick on one"},
               {"serial_microseconds", "Serial"},
               {"predicted_microseconds", "On 64"}},
              {},
              true};
  const double scale = 1e6 / static_cast<double>(plan.timed_ticks());
  for (const bench::PhaseCost& it : profile.phases) {
    table.rows.push_back({it.name, scale * it.predicted_seconds.at(1), scale * it.serial_seconds,
                          scale * it.predicted_seconds.at(most_predicted_cores)});
  }
  return table;
}

void add_prediction(Report& report, const ScalePlan& plan, const ScaleResult& result) {
  constexpr double most = most_predicted_cores;
  const bench::Measurement& profile = result.profile;
  Table table{
      "predicted", "Predicted speed-up", {{"cores", "Cores"}, {"speedup", "Predicted speed-up"}}, {}, true};
  Series predicted{"Predicted", {}, Stroke::predicted};
  for (unsigned cores = 1; cores <= most_predicted_cores; cores *= 2) {
    table.rows.push_back({std::uint64_t{cores}, predicted_speedup(profile, cores)});
    predicted.points.push_back({static_cast<double>(cores), predicted_speedup(profile, cores)});
  }
  Plot plot{"prediction",
            "Predicted strong speed-up",
            {"Cores", Scale::log2},
            {"Speed-up", Scale::log2},
            {{"Ideal", {{1, 1}, {most, most}}, Stroke::guide}, predicted}};
  if (const Series measured = measured_series(result, false, false); !measured.points.empty())
    plot.series.push_back({"Measured", measured.points, Stroke::points});
  const Facts facts{"prediction",
                    "Prediction",
                    {{"note", "", prediction_text(result)},
                     {"serial_share", "Serial share", serial_share(profile)},
                     {"limiting_phase", "Limiting phase", limiting_phase(profile).name},
                     {"hand_over_nanoseconds", "A hand-over, in ns", 1e9 * result.overheads.hand_over},
                     {"barrier_nanoseconds", "A barrier, in ns", 1e9 * result.overheads.barrier}}};
  report.blocks.insert(report.blocks.end(), {facts, Paragraph{prediction_text(result)}, plot, table,
                                             predicted_phases(plan, profile)});
}

}  // namespace

Table scaling_table(const ScalePlan& plan, const ScaleResult& result) {
  const Settings& settings = plan.strong.settings;
  Table table{"rows",
              "Scaling",
              {{"mode", "Mode"},
               {"threads", "Threads"},
               {"threads_used", ""},
               {"size", "Size"},
               {"seconds", "Seconds"},
               {"seconds_low", "From"},
               {"seconds_high", "To"},
               {"confidence", ""},
               {"ticks_per_second", "Ticks/s"},
               {"organism_ticks_per_second", settings.life ? "Organism-ticks/s" : ""},
               {"moves_per_second", settings.terrain ? "Moves/s" : ""},
               {"speedup", "Speed-up"},
               {"speedup_low", ""},
               {"speedup_high", ""},
               {"efficiency", "Efficiency"},
               {"karp_flatt", "Karp-Flatt"},
               {"warnings", "Warnings"},
               {"hash", "Hash"},
               {"model", ""},
               {"rules", ""}}};
  const auto after_moves =
      std::ranges::find(table.columns, "moves_per_second", &Column::key) - table.columns.begin() + 1;
  if (updates_cells(settings))
    table.columns.insert(table.columns.begin() + after_moves, {"cell_updates_per_second", "Cell updates/s"});
  for (const ScaleRow& row : result.rows) {
    const bench::Measurement& run = row.repeats.front();
    const auto [seconds, speedup, efficiency, serial_fraction] = gain_of(row, result);
    const auto rate = [time = seconds.value](std::uint64_t count) {
      return static_cast<double>(count) / time;
    };
    table.rows.push_back({mode_of(row),
                          std::uint64_t{row.threads},
                          std::uint64_t{run.threads_used},
                          plan.size * (row.weak ? row.threads : 1),
                          seconds.value,
                          seconds.low,
                          seconds.high,
                          seconds.confidence,
                          rate(plan.timed_ticks()),
                          rate(run.work.organism_ticks),
                          rate(run.work.cell_moves),
                          speedup.value,
                          speedup.low,
                          speedup.high,
                          efficiency,
                          unless_absent(serial_fraction),
                          warnings_for(row, result, plan.timed_ticks()),
                          run.hash,
                          model_name(settings),
                          std::uint64_t{terrain_rules}});
    std::vector<Value>& values = table.rows.back();
    if (updates_cells(settings)) values.emplace(values.begin() + after_moves, rate(run.work.cell_updates));
  }
  return table;
}

Table phase_table(const ScalePlan& plan, const ScaleResult& result) {
  Table table{"phases",
              "Each phase",
              {{"mode", "Mode"},
               {"phase", "Phase"},
               {"parallel", "Parallel"},
               {"threads", "Threads"},
               {"jobs_per_tick", "Jobs per tick"},
               {"seconds", "Seconds"},
               {"seconds_low", "From"},
               {"seconds_high", "To"},
               {"share", "Share"},
               {"speedup", "Speed-up"},
               {"efficiency", "Efficiency"},
               {"karp_flatt", "Karp-Flatt"}},
              {},
              true};
  for (const bench::PhaseCost& phase : result.profile.phases) {
    for (const ScaleRow& row : result.rows) {
      const bench::PhaseCost& cost = row.repeats.front().phase_named(phase.name);
      const auto [seconds, speedup, efficiency, serial_fraction] = gain_of(row, result, phase.name);
      table.rows.push_back({mode_of(row), cost.name, cost.parallel, std::uint64_t{row.threads},
                            static_cast<double>(cost.jobs) / static_cast<double>(plan.timed_ticks()),
                            seconds.value, seconds.low, seconds.high,
                            seconds.value / gain_of(row, result).seconds.value, speedup.value, efficiency,
                            unless_absent(serial_fraction)});
    }
  }
  return table;
}

std::string prediction_text(const ScaleResult& result) {
  const bench::Measurement& profile = result.profile;
  std::string text = fmt::format(
      "A prediction from replaying the jobs of one-thread ticks, which ignores memory bandwidth and "
      "caches: {:.1f} x on {} cores, "
      "limited most by \"{}\". Serial work is {:.2f}% of a tick.",
      predicted_speedup(profile, most_predicted_cores), most_predicted_cores, limiting_phase(profile).name,
      100 * serial_share(profile));
  for (const ScaleRow& row : result.rows) {
    if (row.weak || row.threads == 1) continue;
    text += fmt::format(" For {} threads it predicts {:.2f} x, and {:.2f} x was measured.", row.threads,
                        predicted_speedup(profile, row.threads), gain_of(row, result).speedup.value);
  }
  return text;
}

Report scale_report(const ScalePlan& plan, const ScaleResult& result) {
  constexpr std::array pinnings = {"none", "compact", "spread"};
  const ScaleRow& widest = result.rows[plan.threads.size() - 1];
  const Gain best = gain_of(widest, result);
  const std::string warnings = warnings_for(widest, result, plan.timed_ticks());
  Report report{"Scaling of " + plan.name, warnings.empty() ? Tone::good : Tone::undecided,
                fmt::format("{:.2f} x on {} ({} scaling), with equal hashes{}", best.speedup.value,
                            counted(widest.threads, "thread"), mode_of(widest),
                            warnings.empty() ? "" : "; " + warnings)};
  if (!result.hashes_agree())
    report = {report.title, Tone::bad, "FAIL: runs of one problem ended with different hashes"};
  const Facts study{"",
                    "",
                    {{"hashes_agree", "", result.hashes_agree()},
                     {"world", "World", plan.name},
                     {"seed", "Seed", std::uint64_t{plan.strong.settings.seed}},
                     {"model", "Model", model_name(plan.strong.settings)},
                     {"rules", "Rules", std::uint64_t{terrain_rules}},
                     {"ticks", "Last tick", plan.strong.settings.ticks},
                     {"warmup", "Warm-up ticks", plan.warmup},
                     {"repeats", "Repeats", plan.repeats},
                     {"pin", "Pinning", std::string(pinnings[static_cast<std::size_t>(plan.pinning)])}}};
  const Paragraph method{
      fmt::format("Seconds are medians of interleaved repeats. From and To bound the true median with "
                  "{:.0f}% confidence, as do the bars in the plots.",
                  100 * best.seconds.confidence)};
  report.blocks = {study, scaling_table(plan, result), method};
  add_measured_plots(report, plan, result);
  add_prediction(report, plan, result);
  report.blocks.insert(report.blocks.end(),
                       {phase_table(plan, result), machine_facts(),
                        Listing{"scenario", "Scenario", scenario_text(plan.strong.settings)}});
  return report;
}

}  // namespace loam::studies
