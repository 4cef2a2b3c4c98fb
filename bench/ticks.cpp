// Whole ticks and single phases. Every iteration creates its world anew and times the same ticks.

#include <benchmark/benchmark.h>
#include <fmt/format.h>

#include <optional>

#include "bench/measurement.hpp"
#include "bench/scenes.hpp"
#include "bench/suites.hpp"
#include "core/chunk_coord.hpp"
#include "jobs/cores.hpp"

namespace loam::bench {
namespace {

void add_rates(benchmark::State& state, const Work& work) {
  const auto add = [&](const char* name, std::uint64_t count) {
    if (count > 0)
      state.counters[name] = {static_cast<double>(count), benchmark::Counter::kIsIterationInvariantRate};
  };
  add("organisms", work.organism_ticks);
  add("moves", work.cell_moves);
  add("awake_cells", work.awake_chunk_ticks * chunk_side * chunk_side);
}

void time_ticks(benchmark::State& state, const Scene& scene, const Options& options,
                std::optional<std::size_t> phase) {
  Origin origin{scene.settings};
  origin.settings.ticks = scene.warmup + scene.ticks;
  Measurement run;
  while (state.KeepRunning()) {
    run = *measure(origin, {options}, scene.warmup, phase ? jobs::Timing::phases : jobs::Timing::off,
                   [] { return true; });
    state.SetIterationTime(phase ? run.phases[*phase].seconds : run.seconds);
  }
  if (run.ends_idle) state.SkipWithError("the scene fell asleep or died out");
  add_rates(state, run.work);
  state.SetLabel(run.hash);
}

void add_ticks(const std::string& name, const Scene& scene, const Options& options,
               std::optional<std::size_t> phase = {}) {
  benchmark::RegisterBenchmark(name.c_str(), time_ticks, scene, options, phase)
      ->UseManualTime()
      ->Iterations(3)
      ->Unit(benchmark::kMillisecond);
}

void add_phases(const Scene& scene) {
  const World world(scene.settings);
  const auto phases = Simulation::of(world).graph.times();
  for (std::size_t i = 0; i < phases.size(); ++i)
    add_ticks(fmt::format("phase/{}/{}", scene.name, phases[i].name), scene, {.threads = 1}, i);
}

}  // namespace

void add_tick_benchmarks() {
  for (const Scene& scene : hard_scenes()) {
    add_ticks(fmt::format("kernel/{}/tuned", scene.name), scene, {.threads = 1});
    add_ticks(fmt::format("kernel/{}/reference", scene.name), scene,
              {.threads = 1, .kernel = Kernel::reference});
    if (scene.name == "wildfire" || scene.name == "breeding") add_phases(scene);
  }
  for (const int side : {1024, 16384})
    add_ticks(fmt::format("drip/side:{}", side), ocean_drip(side), {.threads = 1});
  for (const std::uint64_t size : {1, 4, 10}) {
    for (const Scene& scene : steady_scenes(size)) {
      for (unsigned threads = 1; threads <= jobs::usable_cores(); threads *= 2) {
        add_ticks(fmt::format("tick/{}/threads:{}", scene.name, threads), scene, {.threads = threads});
      }
    }
  }
}

}  // namespace loam::bench
