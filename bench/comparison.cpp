// Loam's side of JuliaDynamics/ABMFrameworksComparison. As there, a run has its own seed and includes
// creating the world, and the median counts.

#include <benchmark/benchmark.h>
#include <fmt/format.h>

#include <optional>
#include <utility>

#include "bench/suites.hpp"
#include "loam/scenario.hpp"
#include "loam/world.hpp"

namespace loam::bench {
namespace {

struct Contest {
  std::string model;
  std::string size;
  int side;
  std::vector<std::pair<std::string, int>> founders;
  std::vector<std::string> changes;
};

// At the same density, with each side so many times as long.
Settings settings_of(const Contest& contest, int stretch) {
  std::vector<std::string> changes = contest.changes;
  for (const char* axis : {"width", "height"})
    changes.push_back(fmt::format("world.{}={}", axis, contest.side * stretch));
  for (const auto& [species, count] : contest.founders)
    changes.push_back(fmt::format("species.{}.initial_count={}", species, count * stretch * stretch));
  return load_scenario(fmt::format("{}/comparison/{}.toml", LOAM_MODELS, contest.model), changes);
}

void add_contest(const Contest& contest, int stretch, unsigned threads) {
  const auto time = [=, seed = 0U](benchmark::State& state) mutable {
    Settings settings = settings_of(contest, stretch);
    settings.seed = ++seed;
    std::optional<World> world;
    while (state.KeepRunning()) world.emplace(settings, Options{.threads = threads}).run(settings.ticks);
    state.counters["organism_ticks"] = static_cast<double>(world->work().organism_ticks);
  };
  const std::string name =
      fmt::format("comparison/{}/{}-x{}/threads:{}", contest.model, contest.size, stretch * stretch, threads);
  benchmark::RegisterBenchmark(name.c_str(), time)
      ->Iterations(1)
      ->Repetitions(stretch == 1 ? 41 : 3)
      ->ReportAggregatesOnly()
      ->Unit(benchmark::kMillisecond);
}

}  // namespace

void add_comparison_benchmarks() {
  const std::vector<Contest> contests{
      {"flocking", "small", 100, {{"bird", 200}}, {}},
      {"flocking", "large", 150, {{"bird", 400}}, {"params.vision=15"}},
      {"schelling", "small", 40, {{"person", 1000}}, {}},
      {"schelling", "large", 100, {{"person", 8000}}, {"params.reach=2.9", "params.wanted=8"}},
      {"wolf-sheep", "small", 25, {{"sheep", 60}, {"wolf", 40}}, {}},
      {"wolf-sheep",
       "large",
       100,
       {{"sheep", 1000}, {"wolf", 500}},
       {"params.regrowth=10", "params.lambs=0.4", "params.cubs=0.2"}}};
  for (const Contest& it : contests) {
    for (const int stretch : {1, 10}) {
      for (const unsigned threads : {1, 2}) add_contest(it, stretch, threads);
    }
  }
}

}  // namespace loam::bench
