#include "studies/sweep/run_result.hpp"

#include <charconv>
#include <nlohmann/json.hpp>

#include "outputs/activity.hpp"
#include "sim/simulation.hpp"

namespace loam::studies {
namespace {

constexpr std::string_view line_opening = R"({"run":)";

std::string outcome_of(const World& world) {
  if (world.life()) return world.is_extinct() ? "extinct" : "alive";
  return is_at_rest(world) ? "at rest" : "moving";
}

Figures figures_of(const World& world) {
  Figures figures{{"tick", world.tick()}};
  if (const auto life = world.life(); life && life->extinction_tick)
    figures.push_back({"extinction_tick", *life->extinction_tick});
  for (Figure& figure : final_figures(world)) figures.push_back(std::move(figure));
  return figures;
}

RunResult without_empty_census(RunResult result) {
  drop_censuses_of_nobody(result.figures);
  return result;
}

}  // namespace

std::string RunResult::to_line(std::uint64_t as_run) const {
  nlohmann::ordered_json json{{"run", as_run},  {"outcome", outcome},
                              {"hash", hash},   {"error", error},
                              {"rules", rules}, {"figures", nlohmann::ordered_json::object()}};
  for (const Figure& figure : figures)
    std::visit([&](auto number) { json["figures"][figure.name] = number; }, figure.value);
  if (!table_lengths.empty()) json["table_lengths"] = table_lengths;
  return json.dump(-1, ' ', false, nlohmann::ordered_json::error_handler_t::replace);
}

std::optional<RunResult> RunResult::from_line(std::string_view line) {
  try {
    const auto json = nlohmann::ordered_json::parse(line);
    RunResult result{json.at("run"),
                     json.at("outcome"),
                     json.at("hash"),
                     {},
                     json.at("error"),
                     json.value("rules", 1U),
                     json.value("table_lengths", std::vector<std::uint64_t>{})};
    for (const auto& item : json.at("figures").items()) {
      result.figures.push_back({item.key(), item.value().get<double>()});
      if (item.value().is_number_unsigned()) result.figures.back().value = item.value().get<std::uint64_t>();
    }
    return without_empty_census(std::move(result));  // 0.1.0 wrote it.
  } catch (const nlohmann::ordered_json::exception&) {
    return std::nullopt;
  }
}

std::optional<std::size_t> RunResult::run_in(std::string_view line) {
  std::size_t run = 0;
  if (!line.starts_with(line_opening) ||
      std::from_chars(line.data() + line_opening.size(), line.data() + line.size(), run).ec != std::errc{})
    return std::nullopt;
  return run;
}

bool RunResult::could_be_cut_short(std::string_view line) {
  line = line.substr(0, line.find('\0'));
  return line_opening.starts_with(line) ||
         (line.starts_with(line_opening) && !nlohmann::ordered_json::accept(line));
}

std::optional<RunResult> perform_run(const SweepPlan& plan, std::size_t run, Options options, KeepPiece keep,
                                     FunctionRef<bool()> keep_going) {
  try {
    RunTables tables(plan.tables, run, keep);
    options.on_event = tables.listener();
    World world = Simulation::start(plan.origin_of(run), {std::move(options)});
    tables.start(world);
    for (const std::uint64_t end = world.settings().ticks; world.tick() < end; tables.record(world)) {
      if (!keep_going()) return std::nullopt;
      world.step();
    }
    return without_empty_census({.run = run,
                                 .outcome = outcome_of(world),
                                 .hash = world.state_hash(),
                                 .figures = figures_of(world),
                                 .table_lengths = tables.finish(world)});
  } catch (const std::exception& error) {
    return RunResult{.run = run, .outcome = "failed", .error = error.what()};
  }
}

}  // namespace loam::studies
