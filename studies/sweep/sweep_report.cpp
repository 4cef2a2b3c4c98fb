#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>

#include "core/text.hpp"
#include "loam/scenario.hpp"
#include "studies/machine.hpp"
#include "studies/statistics.hpp"
#include "studies/sweep/sweep.hpp"

namespace loam::studies {
namespace {

using Results = std::vector<std::optional<RunResult>>;

const Figure* find_figure(const std::optional<RunResult>& result, const std::string& name) {
  if (!result) return nullptr;
  const auto found = std::ranges::find(result->figures, name, &Figure::name);
  return found == result->figures.end() ? nullptr : &*found;
}

void add_once(std::vector<std::string>& names, const std::string& name) {
  if (std::ranges::find(names, name) == names.end()) names.push_back(name);
}

std::vector<std::string> measure_names(const SweepPlan& plan) {
  std::vector<std::string> names;
  for (const Settings& variant : plan.variants()) {
    for (const Measure& it : variant.measures) add_once(names, it.name);
  }
  return names;
}

// Variants may differ in what they have to tell.
std::vector<std::string> figure_names(const SweepPlan& plan, const Results& results) {
  std::vector<std::string> names = measure_names(plan);
  names.emplace_back("tick");
  if (plan.variants().front().life) names.emplace_back("extinction_tick");
  for (const auto& result : results) {
    for (const Figure& figure : result ? result->figures : Figures{}) add_once(names, figure.name);
  }
  return names;
}

std::string main_figure_of(const Settings& settings) {
  if (settings.life) return "population";
  return settings.fields.empty() ? "settled_tick" : "mean_of_" + settings.fields.front().name;
}

// Every measure, and the most telling of the figures that differ between runs.
std::vector<std::string> outcomes_to_plot(const SweepPlan& plan, const Results& results) {
  constexpr std::size_t most = 6;
  std::vector<std::string> names{"population", "extinction_tick", "resources_consumed", "settled_tick"};
  const std::vector<std::string> all = figure_names(plan, results);
  std::ranges::copy_if(all, std::inserter(names, names.begin()),
                       [](const std::string& name) { return name.starts_with("population_of_"); });
  std::ranges::copy_if(all, std::back_inserter(names),
                       [](const std::string& name) { return name.starts_with("mean_of_"); });
  std::ranges::copy_if(all, std::back_inserter(names), [](const std::string& name) {
    return name.starts_with("speed_median") || name.starts_with("sight_median");
  });
  for (const std::string& name : all) add_once(names, name);
  std::vector<std::string> chosen = measure_names(plan);
  for (const std::string& name : names) {
    std::optional<double> first;
    const bool varies = std::ranges::any_of(results, [&](const auto& result) {
      const Figure* figure = find_figure(result, name);
      if (figure && !first) first = figure->number();
      return figure && figure->number() != first;
    });
    if (varies && chosen.size() < most) add_once(chosen, name);
  }
  if (chosen.empty()) chosen.push_back(main_figure_of(plan.variants().front()));
  return chosen;
}

// What made a run. No mean is taken over two of these.
struct Engine {
  std::string model;  // Empty for the releases that had no choice, unless Evo's model holds the run.
  std::uint64_t rules;

  std::string name() const { return fmt::format("{}{}rules {}", model, model.empty() ? "" : ", ", rules); }
  friend auto operator<=>(const Engine&, const Engine&) = default;
};

Engine engine_of(const SweepPlan& plan, const RunResult& result) {
  const Settings& settings = plan.variant_of(result.run);
  if (is_evo(settings)) return {model_name(settings), terrain_rules};  // Its results are the same under all.
  return {result.rules < 3 ? "" : model_name(settings), result.rules};
}

// The runs behind one mean. Not every run has every outcome.
class Group {
 public:
  void add(std::uint32_t seed, const Figure* outcome) {
    ++runs_;
    if (!outcome) return;
    by_seed_[seed].push_back(outcome->number());
    ++counted_;
  }

  std::uint64_t runs() const { return runs_; }
  std::uint64_t counted() const { return counted_; }

  // Runs of one seed are not independent, so each seed counts once.
  Estimate mean() const {
    std::vector<double> means;
    means.reserve(by_seed_.size());
    for (const auto& [seed, values] : by_seed_) means.push_back(estimate_mean(values).value);
    return estimate_mean(means);
  }

  std::vector<Value> summary_row(const Value& key, const Value& value, const std::string& outcome,
                                 const Engine& engine) const {
    const Estimate estimate = mean();
    return {key,           value,        outcome,        std::uint64_t{by_seed_.size()},
            counted_,      runs_,        estimate.value, estimate.low,
            estimate.high, engine.model, engine.rules};
  }

 private:
  std::map<std::uint32_t, std::vector<double>> by_seed_;
  std::uint64_t runs_ = 0;
  std::uint64_t counted_ = 0;
};

using Groups = std::map<Engine, std::vector<Group>>;

std::string title_of(const std::string& outcome, const Groups& all) {
  std::uint64_t having = 0;
  std::uint64_t runs = 0;
  for (const auto& [engine, groups] : all) {
    for (const Group& group : groups) {
      having += group.counted();
      runs += group.runs();
    }
  }
  return having == runs
             ? outcome
             : fmt::format("{}, from {} of {}", outcome, with_commas(having), counted(runs, "run"));
}

Plot plot_against_key(const SweepPlan& plan, const Results& results, std::size_t key,
                      const std::string& outcome, Table& summary) {
  const auto& [name, values] = plan.keys()[key];
  const bool numeric =
      std::ranges::all_of(values, [](const std::string& value) { return parse_number(value).has_value(); });
  Groups all;
  for (const auto& result : results) {
    if (!result || plan.is_repeat(result->run)) continue;
    std::vector<Group>& groups = all.try_emplace(engine_of(plan, *result), values.size()).first->second;
    groups[plan.choice_of(result->run, key)].add(plan.seed_of(result->run), find_figure(result, outcome));
  }
  Plot plot{"",
            title_of(outcome, all),
            {name, Scale::linear, numeric ? std::vector<std::string>{} : values},
            {outcome}};
  for (const auto& [engine, groups] : all) {
    Series series{all.size() > 1 ? engine.name() : "", {}, numeric ? Stroke::measured : Stroke::points};
    for (std::size_t i = 0; i < values.size(); ++i) {
      if (groups[i].counted() == 0) continue;
      const Estimate mean = groups[i].mean();
      series.points.push_back(
          {numeric ? *parse_number(values[i]) : static_cast<double>(i), mean.value, mean.low, mean.high});
      summary.rows.push_back(groups[i].summary_row(name, values[i], outcome, engine));
    }
    std::ranges::stable_sort(series.points, {}, &PlotPoint::x);
    plot.series.push_back(std::move(series));
  }
  return plot;
}

Plot plot_against_seed(const SweepPlan& plan, const Results& results, const std::string& outcome,
                       Table& summary) {
  Groups all;
  std::map<Engine, std::vector<PlotPoint>> points;
  for (const auto& result : results) {
    if (!result) continue;
    const Engine engine = engine_of(plan, *result);
    const Figure* figure = find_figure(result, outcome);
    all.try_emplace(engine, 1).first->second[0].add(plan.seed_of(result->run), figure);
    if (figure) points[engine].push_back({static_cast<double>(plan.seed_of(result->run)), figure->number()});
  }
  Plot plot{"", title_of(outcome, all), {"seed"}, {outcome}};
  for (const auto& [engine, groups] : all) {
    summary.rows.push_back(groups[0].summary_row({}, {}, outcome, engine));
    plot.series.push_back({all.size() > 1 ? engine.name() : "", points[engine], Stroke::points});
  }
  return plot;
}

}  // namespace

std::vector<unsigned> earlier_rules_in(const SweepPlan& plan, const RunQueue& queue) {
  std::vector<unsigned> all;
  for (const auto& result : queue.results()) {
    if (result && engine_of(plan, *result).rules < terrain_rules) all.push_back(result->rules);
  }
  return all;
}

std::vector<std::string> keys_without_effect(const SweepPlan& plan, const RunQueue& queue) {
  const Results& results = queue.results();
  std::vector<std::string> lines;
  for (std::size_t key = 0; key < plan.keys().size() && queue.done() == plan.size(); ++key) {
    const auto equals_first = [&](const std::optional<RunResult>& it) {
      return !it->failed() && it->hash == results[plan.with_first_value(it->run, key)]->hash;
    };
    if (plan.keys()[key].values.size() > 1 && std::ranges::all_of(results, equals_first))
      lines.push_back(fmt::format("every value of {} ended in the same hashes", plan.keys()[key].key));
  }
  return lines;
}

Table runs_table(const SweepPlan& plan, const RunQueue& queue) {
  const std::vector<std::string> figures = figure_names(plan, queue.results());
  Table table{"runs", "Runs", {{"seed", "seed"}}};
  for (const VariedKey& varied : plan.keys()) table.columns.push_back({varied.key, varied.key});
  table.columns.insert(table.columns.end(), {{"hash", "hash"}, {"outcome", "outcome"}});
  for (const std::string& name : figures) table.columns.push_back({name, name});
  table.columns.insert(table.columns.end(), {{"error", "error"}, {"model", "model"}, {"rules", "rules"}});

  for (const auto& result : queue.results()) {
    if (!result) continue;
    std::vector<Value>& row = table.rows.emplace_back(1, std::uint64_t{plan.seed_of(result->run)});
    for (std::size_t key = 0; key < plan.keys().size(); ++key)
      row.emplace_back(plan.value_of(result->run, key));
    row.insert(row.end(), {result->hash, result->outcome});
    for (const std::string& name : figures) {
      const Figure* figure = find_figure(result, name);
      row.push_back(figure ? std::visit([](auto number) { return Value(number); }, figure->value) : Value());
    }
    row.insert(row.end(), {result->error, engine_of(plan, *result).model, std::uint64_t{result->rules}});
  }
  return table;
}

Report sweep_report(const std::string& name, const SweepPlan& plan, const RunQueue& queue, unsigned threads) {
  const Results& results = queue.results();
  const std::uint64_t failed =
      std::ranges::count_if(results, [](const auto& result) { return result && result->failed(); });
  Report report{"Sweep of " + name, Tone::good, fmt::format("{} finished", counted(plan.size(), "run"))};
  if (failed > 0)
    report = {report.title, Tone::bad,
              fmt::format("{} of {} failed; runs.csv gives the causes", with_commas(failed),
                          counted(plan.size(), "run"))};
  if (queue.done() < plan.size()) {
    report = {report.title, Tone::undecided,
              fmt::format("UNFINISHED after {} of {}. Repeat the command to go on.",
                          with_commas(queue.done()), counted(plan.size(), "run"))};
  }
  report.blocks = {Facts{"",
                         "",
                         {{"world", "World", name},
                          {"seeds", "Seeds", std::uint64_t{plan.seeds().size()}},
                          {"variants", "Variants", std::uint64_t{plan.variants().size()}},
                          {"threads", "Threads", std::uint64_t{threads}},
                          {"runs", "", std::uint64_t{plan.size()}},
                          {"done", "", std::uint64_t{queue.done()}},
                          {"failed", "", failed}}}};
  if (plan.parent) {
    report.blocks.emplace_back(Facts{"",
                                     "",
                                     {{"forked_from", "Forked from", plan.parent->hash},
                                      {"forked_at", "At tick", plan.parent->origin.tick()}}});
  }
  if (const std::size_t earlier = earlier_rules_in(plan, queue).size(); earlier > 0) {
    report.blocks.emplace_back(Paragraph{
        fmt::format("An earlier release made {} of these runs, under other rules. Each set of rules has "
                    "means of its own, "
                    "over the runs that it made. For all runs under rules {}, sweep into a new folder.",
                    with_commas(earlier), terrain_rules)});
  }
  for (const std::string& line : keys_without_effect(plan, queue))
    report.blocks.emplace_back(Paragraph{fmt::format("Warning: {}.", line)});
  if (!plan.keys().empty()) {
    report.blocks.emplace_back(
        Paragraph{"A point is a mean over seeds at the last tick, and its bar Student's 95% interval, which "
                  "one seed does not have. Each seed is first averaged over the other varied keys."});
  }
  if (std::ranges::any_of(results,
                          [](const auto& result) { return result && result->outcome == "extinct"; })) {
    report.blocks.emplace_back(Paragraph{
        "Only runs that died out have an extinction_tick, and only the others have traits. The table "
        "of means says how many runs each is taken over."});
  }

  Table summary{"summary",
                "Means over seeds",
                {{"key", "Key"},
                 {"value", "Value"},
                 {"outcome", "Outcome"},
                 {"seeds", "Seeds"},
                 {"runs", "Runs in the mean"},
                 {"runs_done", "Runs done"},
                 {"mean", "Mean"},
                 {"low", "From"},
                 {"high", "To"},
                 {"model", "Model"},
                 {"rules", "Rules"}}};
  const std::vector<std::string> outcomes = outcomes_to_plot(plan, results);
  for (std::size_t key = 0; key < std::max<std::size_t>(plan.keys().size(), 1); ++key) {
    for (const std::string& outcome : outcomes) {
      report.blocks.emplace_back(plan.keys().empty()
                                     ? plot_against_seed(plan, results, outcome, summary)
                                     : plot_against_key(plan, results, key, outcome, summary));
    }
  }
  constexpr std::size_t most_rows_unfolded = 40;
  summary.folded = summary.rows.size() > most_rows_unfolded;
  report.blocks.insert(report.blocks.end(), {summary, machine_facts(),
                                             Listing{"scenario", "Scenario of the first run",
                                                     scenario_text(plan.settings_of(0))}});
  return report;
}

}  // namespace loam::studies
