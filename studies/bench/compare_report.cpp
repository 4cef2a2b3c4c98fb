#include <fmt/format.h>

#include <algorithm>

#include "core/text.hpp"
#include "studies/bench/compare.hpp"

namespace loam::studies {
namespace {

std::string compared_threads(const BenchRatio& it) {
  if (it.threads_a == it.threads_b) return counted(it.threads_a, "thread");
  return fmt::format("{} and {} threads", it.threads_a, it.threads_b);
}

std::string figure_text(const BenchRatio& it) {
  const std::string name = it.world.empty() ? "the score" : it.world;
  return fmt::format("{:.2f} x A's time ({:.2f} to {:.2f}) by {}{}", it.ratio.value, it.ratio.low(),
                     it.ratio.high(), name, it.threads_a == 0 ? "" : " on " + compared_threads(it));
}

// Only the first fails.
std::string ratio_verdict(const BenchRatio& it, double threshold_percent) {
  const double threshold = 1 + threshold_percent / 100;
  if (it.is_slower()) return "slower";
  if (it.ratio.value > threshold) return it.ratio.low() > 1 ? "within its limit" : "within the noise";
  return it.ratio.value * threshold < 1 && it.ratio.high() < 1 ? "faster" : "ok";
}

Table ratio_table(const BenchComparison& comparison, bool of_scores) {
  Table table{of_scores ? "scores" : "rows",
              of_scores ? "Scores" : "Rows",
              {{"world", of_scores ? "" : "World"},
               {"on", "On"},
               {"threads_a"},
               {"threads_b"},
               {"a", "A"},
               {"b", "B"},
               {"ratio", "Time B/A"},
               {"ratio_low", "From"},
               {"ratio_high", "To"},
               {"limit", "Limit"},
               {"verdict", "Verdict"}}};
  const auto unless_zero = [](std::uint64_t count) { return count == 0 ? Value() : Value(count); };
  for (const BenchRatio& it : of_scores ? comparison.scores : comparison.rows) {
    table.rows.push_back({of_scores ? Value() : Value(it.world),
                          it.threads_a == 0 ? "all rows" : compared_threads(it), unless_zero(it.threads_a),
                          unless_zero(it.threads_b), it.a, it.b, it.ratio.value, it.ratio.low(),
                          it.ratio.high(), it.limit, ratio_verdict(it, comparison.threshold_percent)});
  }
  return table;
}

Table fact_table(const BenchComparison& comparison) {
  Table table{"facts", "What each ran on", {{"key"}, {"fact", "Fact"}, {"a", "A"}, {"b", "B"}}, {}, true};
  for (const SavedBench* side : {&comparison.a, &comparison.b}) {
    for (const Fact& it : side->facts) {
      if (it.label.empty()) continue;
      auto row =
          std::ranges::find_if(table.rows, [&](const auto& cells) { return cells[0] == Value(it.key); });
      if (row == table.rows.end()) row = table.rows.insert(row, {it.key, it.label, Value(), Value()});
      (*row)[side == &comparison.a ? 2 : 3] = it.value;
    }
  }
  return table;
}

// Without those that part any two runs.
Table differing_facts(const BenchComparison& comparison) {
  Table table = fact_table(comparison);
  std::erase_if(table.rows, [](const std::vector<Value>& row) {
    return row[2] == row[3] || readable(row[0]) == "machine.date" || readable(row[0]) == "machine.load";
  });
  return {"differences", "What differs", table.columns, table.rows};
}

// One for each size of world, which follows the slash in its name.
Plot ratio_plot(const BenchComparison& comparison, const std::string& size) {
  Plot plot{size, fmt::format("The {} worlds", size), {}, {"B's time over A's"}};
  const auto pairs = static_cast<double>(comparison.scores.size() - 1);
  for (std::size_t pair = 1; pair < comparison.scores.size(); ++pair) {
    const BenchRatio& score = comparison.scores[pair];
    const double shift = 0.5 * ((static_cast<double>(pair) - 0.5) / pairs - 0.5);
    Series series{compared_threads(score), {}, Stroke::points};
    for (const BenchRatio& it : comparison.rows) {
      if (it.threads_a != score.threads_a || !it.world.ends_with('/' + size)) continue;
      if (pair == 1) plot.x.categories.push_back(it.world.substr(0, it.world.rfind('/')));
      series.points.push_back({static_cast<double>(series.points.size()) + shift, it.ratio.value,
                               it.ratio.low(), it.ratio.high()});
    }
    plot.series.push_back(series);
  }
  const double end = static_cast<double>(plot.x.categories.size()) - 0.5;
  plot.series.insert(plot.series.begin(), {"Equal", {{-0.5, 1}, {end, 1}}, Stroke::guide});
  return plot;
}

// It names the first figure that fails, or else the first that only its noise excuses.
Report headed_comparison(const BenchComparison& comparison) {
  const std::string title = fmt::format("{} against {}", comparison.b.name, comparison.a.name);
  std::vector<BenchRatio> over = comparison.scores;
  over.insert(over.end(), comparison.rows.begin(), comparison.rows.end());
  std::erase_if(over, [](const BenchRatio& it) { return it.ratio.value <= it.limit; });
  if (const auto slower = std::ranges::find_if(over, &BenchRatio::is_slower); slower != over.end()) {
    const auto others = std::ranges::count_if(over, &BenchRatio::is_slower) - 1;
    return {title, Tone::bad,
            fmt::format("FAIL: B is slower. It takes {}{}", figure_text(*slower),
                        others == 0 ? "" : ", and fails by " + counted(others, "other figure"))};
  }
  if (!over.empty())
    return {title, Tone::undecided, "PASS, but too noisy to be sure: B takes " + figure_text(over.front())};
  const BenchRatio& overall = comparison.scores.front();
  const bool is_doubtful = overall.ratio.value > 1 + comparison.threshold_percent / 100;
  return {title, is_doubtful ? Tone::undecided : Tone::good, "PASS: B takes " + figure_text(overall)};
}

}  // namespace

Report comparison_report(const BenchComparison& comparison) {
  Report report = headed_comparison(comparison);
  const Noisy overall = comparison.scores.front().ratio;
  const Facts summary{"",
                      "",
                      {{"study", "", std::string("bench comparison")},
                       {"verdict", "", std::string(comparison.is_slower() ? "fail" : "pass")},
                       {"ratio", "", overall.value},
                       {"ratio_low", "", overall.low()},
                       {"ratio_high", "", overall.high()},
                       {"a", "A", comparison.a.name},
                       {"b", "B", comparison.b.name},
                       {"suite", "Suite", comparison.a.suite},
                       {"threshold_percent", "Threshold, in percent", comparison.threshold_percent}}};
  const Paragraph method{
      "A and B are throughputs, in millions of updates a second. B fails where its time over A's is above "
      "the limit, and From is above 1. The limit is the threshold for the score on the fewest threads, and a "
      "multiple of it for figures that swing more on a shared machine."};
  Table differences = differing_facts(comparison);
  if (differences.rows.empty()) differences = {differences.key};  // An empty list in JSON, and unseen.
  report.blocks = {summary,
                   ratio_table(comparison, true),
                   method,
                   ratio_plot(comparison, "small"),
                   ratio_plot(comparison, "large"),
                   ratio_table(comparison, false),
                   differences,
                   fact_table(comparison)};
  return report;
}

std::string comparison_text(const BenchComparison& comparison) {
  std::string differences;
  for (const std::vector<Value>& row : differing_facts(comparison).rows)
    differences +=
        fmt::format("{}: {} in A, {} in B\n", readable(row[1]), readable(row[2]), readable(row[3]));
  return fmt::format("{}\n{}\n{}\n{}\n", to_text(ratio_table(comparison, false)),
                     to_text(ratio_table(comparison, true)),
                     differences.empty() ? "Both name the same machine, build and options.\n" : differences,
                     headed_comparison(comparison).headline);
}

}  // namespace loam::studies
