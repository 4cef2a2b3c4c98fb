#include <fmt/format.h>

#include <algorithm>

#include "bench/threads.hpp"
#include "core/text.hpp"
#include "loam/scenario.hpp"
#include "outputs/activity.hpp"
#include "studies/machine.hpp"
#include "studies/scale/analysis.hpp"
#include "studies/scale/prediction.hpp"

namespace loam::studies {
namespace {

std::string mode_of(const ScaleRow& row) { return row.weak ? "weak" : "strong"; }

// How fast a row's tick, or one phase of it, draws on the memory: in GB/s, and as a share of the bandwidth. A
// weak row is taken to fetch as much for each thread.
std::vector<Value> memory_use(const ScaleRow& row, const ScaleResult& result, const std::string& phase = "") {
  const MemoryModel& memory = result.memory;
  const double size = row.weak ? row.threads : 1;
  if (!memory.spills(1) || !memory.spills(row.threads, size)) return {{}, {}};
  // The triad really moves four bytes for three that it counts. Beyond that, the estimate must be wrong.
  if (memory.bytes_of(phase) > 4.0 / 3 * fetchable_bytes(result, phase)) return {{}, {}};
  const double rate = size * memory.bytes_of(phase) / gain_of(row, result, phase).seconds.value;
  const auto bandwidth = memory.measured_bandwidth(row.threads);
  return {rate / 1e9, bandwidth ? rate / *bandwidth : Value()};
}

void append(std::vector<Value>& row, const std::vector<Value>& more) {
  row.insert(row.end(), more.begin(), more.end());
}

std::string traffic_text(const MemoryModel& memory) {
  if (!memory.traffic) return "The bytes that each phase fetches could not be estimated.";
  if (!memory.spills(1))
    return "A tick fits in the last-level cache, so no phase is set against the bandwidth.";
  return "What each phase fetches is an estimate from the pages that it uses, which count whole and once. It "
         "is left out where that is more than it had time to fetch.";
}

// For people. Programs find these in the rows.
Table tick_traffic(const ScaleResult& result) {
  if (!result.memory.spills(1)) return {};
  Table table{"", "The whole tick", {{"", "Mode"}, {"", "Threads"}, {"", "GB/s"}, {"", "Of bandwidth"}}};
  for (const ScaleRow& row : result.rows) {
    table.rows.push_back({mode_of(row), std::uint64_t{row.threads}});
    append(table.rows.back(), memory_use(row, result));
  }
  return table;
}

void add_memory(Report& report, const ScaleResult& result) {
  const MemoryModel& memory = result.memory;
  const Facts facts{"memory",
                    "Memory",
                    {{"tick_footprint_mb", "A tick uses, in MB",
                      memory.traffic ? memory.traffic->footprint / 1e6 : Value()},
                     {"fits_in_cache", "", memory.traffic ? Value(!memory.spills(1)) : Value()}}};
  Table table{"bandwidth", "", {{"threads", "Threads"}, {"gb_per_second", "Bandwidth, in GB/s"}}};
  for (const auto& [threads, bandwidth] : memory.bandwidths)
    table.rows.push_back({std::uint64_t{threads}, bandwidth / 1e9});
  report.blocks.insert(
      report.blocks.end(),
      {facts, table,
       Paragraph{"The bandwidth is that of STREAM's triad, on each count of threads that had a core each. " +
                 traffic_text(memory)},
       tick_traffic(result)});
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
               {"rules", ""},
               {"gb_per_second", ""},
               {"bandwidth_share", ""}}};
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
    append(values, memory_use(row, result));
  }
  return table;
}

Table phase_table(const ScalePlan& plan, const ScaleResult& result) {
  const bool spills = result.memory.spills(1);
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
               {"karp_flatt", "Karp-Flatt"},
               {"gb_per_second", spills ? "GB/s" : ""},
               {"bandwidth_share", spills ? "Of bandwidth" : ""}},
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
      append(table.rows.back(), memory_use(row, result, phase.name));
    }
  }
  return table;
}

Report scale_report(const ScalePlan& plan, const ScaleResult& result) {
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
                     {"pin", "Pinning", bench::name_of(plan.pinning)}}};
  const Paragraph method{
      fmt::format("Seconds are medians of interleaved repeats. From and To bound the true median with "
                  "{:.0f}% confidence, as do the bars in the plots.",
                  100 * best.seconds.confidence)};
  report.blocks = {study, scaling_table(plan, result), method};
  add_measured_plots(report, plan, result);
  add_memory(report, result);
  report.blocks.emplace_back(phase_table(plan, result));
  add_prediction(report, plan, result);
  report.blocks.insert(report.blocks.end(), {machine_facts(), Listing{"scenario", "Scenario",
                                                                      scenario_text(plan.strong.settings)}});
  return report;
}

}  // namespace loam::studies
