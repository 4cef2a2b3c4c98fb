#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <set>

#include "bench/threads.hpp"
#include "core/isa.hpp"
#include "core/text.hpp"
#include "studies/bench/bench.hpp"
#include "studies/machine.hpp"

namespace loam::studies {
namespace {

constexpr double noise_to_warn_of = 1.1;

// Its value and both ends, or blanks.
std::array<Value, 3> values_with_interval(const std::optional<Noisy>& figure) {
  if (!figure) return {};
  return {figure->value, figure->low(), figure->high()};
}

std::string bench_warnings(const BenchRow& row) {
  if (!row.is_right()) return "WRONG HASH";
  if (row.threads > jobs::usable_cores()) return "oversubscribed";
  return best_seconds(row).noise > noise_to_warn_of ? "noisy" : "";
}

std::string bench_headline(const BenchPlan& plan, const BenchRows& rows) {
  std::vector<std::string> parts;
  const auto score = bench_score(rows);
  if (!score) {
    for (const BenchRow& row : rows) {
      if (!row.is_right()) parts.push_back(row.world->name() + " on " + counted(row.threads, "thread"));
    }
    return fmt::format("FAIL: no score, since the hash is wrong for {}", fmt::join(parts, ", "));
  }
  for (const unsigned count : plan.threads)
    parts.push_back(readable(bench_score(rows, count)->value) + " on " + counted(count, "thread"));
  return fmt::format("Score {} ({} to {}): {}. Every hash is right{}", readable(score->value),
                     readable(score->low()), readable(score->high()), fmt::join(parts, ", "),
                     score->noise > noise_to_warn_of ? ", but the machine was noisy" : "");
}

Table score_table(const BenchPlan& plan, const BenchRows& rows, const Bandwidths& bandwidths) {
  Table table{"scores",
              "Scores",
              {{"threads", "Threads"},
               {"score", "Score"},
               {"score_low", "From"},
               {"score_high", "To"},
               {"bandwidth_gb_per_second", "Memory bandwidth, in GB/s"}}};
  for (const unsigned count : plan.threads) {
    const auto [score, low, high] = values_with_interval(bench_score(rows, count));
    table.rows.push_back({std::uint64_t{count}, score, low, high,
                          bandwidths.contains(count) ? bandwidths.at(count) / 1e9 : Value()});
  }
  return table;
}

// Of the fewest threads and the most, since more series would hide each other.
Plot throughput_plot(const BenchPlan& plan, const BenchRows& rows) {
  Plot plot{"throughput", "Throughput", {}, {"Millions of updates a second", Scale::log10}};
  std::vector<std::string>& kinds = plot.x.categories;
  for (const SuiteWorld& world : plan.suite.worlds) {
    if (kinds.empty() || kinds.back() != world.kind) kinds.push_back(world.kind);
  }
  for (const bool is_large : {false, true}) {
    for (const unsigned count : std::set{plan.threads.front(), plan.threads.back()}) {
      Series series{(is_large ? "Large, " : "Small, ") + counted(count, "thread"), {}, Stroke::points};
      for (const BenchRow& row : rows) {
        if (row.threads != count || row.world->is_large != is_large) continue;
        const auto place = static_cast<double>(std::ranges::find(kinds, row.world->kind) - kinds.begin());
        const Noisy rate = throughput(row);
        series.points.push_back({place + (is_large ? 0.15 : -0.15), rate.value, rate.low(), rate.high()});
      }
      plot.series.push_back(series);
    }
  }
  return plot;
}

Plot noise_plot(const BenchPlan& plan, const BenchRows& rows) {
  Plot plot{
      "noise", "How steady the machine was", {"Seconds into the run"}, {"A repeat's time over its row's"}};
  for (const unsigned count : std::set{plan.threads.front(), plan.threads.back()}) {
    Series series{counted(count, "thread"), {}, Stroke::points};
    for (const BenchRow& row : rows) {
      if (row.threads != count) continue;
      const double best = best_seconds(row).value;
      for (const BenchRepeat& it : row.repeats) series.points.push_back({it.start, it.seconds() / best});
    }
    plot.series.push_back(series);
  }
  return plot;
}

Table suite_table(const Suite& suite) {
  Table table{"worlds",
              "The worlds",
              {{"world", "World"},
               {"width", "Width"},
               {"height", "Height"},
               {"updates_per_tick", "Updates a tick"},
               {"warmup", "Warm-up ticks"},
               {"slices", "Slices"},
               {"slice_ticks", "Ticks in each"},
               {"hash", "Known hash"}},
              {},
              true};
  for (const SuiteWorld& it : suite.worlds) {
    table.rows.push_back({it.name(), static_cast<std::uint64_t>(it.settings.width),
                          static_cast<std::uint64_t>(it.settings.height), it.updates() / it.timed_ticks(),
                          it.warmup, it.slices, it.slice_ticks, it.hash});
  }
  return table;
}

// Only the JSON has the slices, as many as each world has.
Table repeat_table(const BenchRows& rows) {
  Table table{"repeats",
              "Each repeat",
              {{"world", "World"},
               {"threads", "Threads"},
               {"start", "Began at"},
               {"seconds", "Seconds"},
               {"cpu_seconds", "CPU seconds"},
               {"lost_seconds", "Waiting for a core"}},
              {},
              true};
  const std::size_t named = table.columns.size();
  for (const BenchRow& row : rows) {
    while (table.columns.size() < named + row.world->slices)
      table.columns.push_back({fmt::format("slice_{}", table.columns.size() - named + 1)});
    for (const BenchRepeat& it : row.repeats) {
      table.rows.push_back({row.world->name(), std::uint64_t{row.threads}, it.start, it.seconds(),
                            it.cpu_seconds, it.lost_seconds});
      table.rows.back().insert(table.rows.back().end(), it.slices.begin(), it.slices.end());
    }
  }
  return table;
}

}  // namespace

Table bench_table(const BenchRows& rows) {
  Table table{"rows",
              "Rows",
              {{"world", "World"},
               {"threads", "Threads"},
               {"throughput", "Throughput"},
               {"throughput_low", "From"},
               {"throughput_high", "To"},
               {"unit", "Unit"},
               {"seconds", ""},
               {"repeats", "Repeats"},
               {"hash", "Hash"},
               {"hash_is_right", ""},
               {"warnings", "Warnings"}}};
  for (const BenchRow& row : rows) {
    const bool is_right = row.is_right();
    const auto [rate, low, high] =
        values_with_interval(is_right ? std::optional(throughput(row)) : std::nullopt);
    table.rows.push_back({row.world->name(), std::uint64_t{row.threads}, rate, low, high,
                          std::string(row.world->unit == WorkUnit::cell ? "M cells/s" : "M organisms/s"),
                          is_right ? Value(best_seconds(row).value) : Value(),
                          std::uint64_t{row.repeats.size()}, row.hash(), is_right, bench_warnings(row)});
  }
  return table;
}

Facts bench_options(const BenchPlan& plan) {
  return {"options",
          "Options",
          {{"threads", "Threads", fmt::format("{}", fmt::join(plan.threads, ","))},
           {"usable_cores", "Usable cores", std::uint64_t{jobs::usable_cores()}},
           {"pin", "Pinning", bench::name_of(plan.pinning)},
           {"isa", "Instruction set used", Isa::named(plan.isa).name()},
           {"kernel", "Kernels", std::string(plan.kernel == Kernel::tuned ? "tuned" : "reference")},
           {"seconds", "Seconds allowed", plan.seconds}}};
}

Report bench_report(const BenchPlan& plan, const BenchRows& rows, const Bandwidths& bandwidths) {
  const auto score = bench_score(rows);
  Report report{fmt::format("Benchmark, suite {}", plan.suite.number), Tone::bad, bench_headline(plan, rows)};
  if (score) report.tone = score->noise > noise_to_warn_of ? Tone::undecided : Tone::good;
  const auto [value, low, high] = values_with_interval(score);
  const Facts summary{"",
                      "",
                      {{"study", "", std::string("bench")},
                       {"suite", "", plan.suite.number},
                       {"hashes_are_right", "", score.has_value()},
                       {"score", "", value},
                       {"score_low", "", low},
                       {"score_high", "", high}}};
  const Paragraph meaning{
      "A score is the geometric mean of its rows' throughputs, in millions of updates a second. An update is "
      "one tick of a cell or an organism. Small worlds fit in cache, and large ones take 200 MB or more."};
  const Paragraph method{
      "Every repeat runs the same ticks, timed in slices, and the repeats of all rows are interleaved. A "
      "row's time is the sum of each slice's best. From and To lie as far from it, either way, as the third "
      "best does, or the lower quartile of many repeats, and further if it had to wait for a core. They "
      "cannot show a disturbance of the host that lasts for the whole run."};
  report.blocks = {summary, meaning, score_table(plan, rows, bandwidths), bench_table(rows), method};
  if (score) report.blocks.insert(report.blocks.end(), {throughput_plot(plan, rows), noise_plot(plan, rows)});
  report.blocks.insert(report.blocks.end(),
                       {bench_options(plan), machine_facts(), suite_table(plan.suite), repeat_table(rows)});
  return report;
}

}  // namespace loam::studies
