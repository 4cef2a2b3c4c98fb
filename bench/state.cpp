// What is done to a whole world at once, and memcpy as the limit of it all.

#include <benchmark/benchmark.h>

#include <cstring>

#include "bench/scenes.hpp"
#include "bench/suites.hpp"
#include "loam/scenario.hpp"
#include "sim/organisms/stores/organism_store.hpp"
#include "sim/particles/generation/caverns.hpp"
#include "sim/simulation.hpp"
#include "sim/state/checkpoint.hpp"

namespace loam::bench {
namespace {

void time_creation(benchmark::State& state, const Settings& settings) {
  while (state.KeepRunning()) benchmark::DoNotOptimize(World(settings).tick());
  state.SetLabel(World(settings).state_hash());
}

void time_hash(benchmark::State& state, const Settings& settings) {
  const World world(settings);
  while (state.KeepRunning()) state.SetLabel(world.state_hash());
}

// With compression, the checksum and the sync.
void time_saving(benchmark::State& state, const Settings& settings) {
  const World world(settings);
  const std::filesystem::path path = "loam-benchmark.loam";
  while (state.KeepRunning()) world.save(path);
  state.SetLabel(World::load(path).state_hash());
  remove(path);
}

// One copy of each cell, or of each organism's columns.
void time_memcpy(benchmark::State& state, const Settings& settings) {
  const bool of_cells = settings.terrain.has_value();
  const auto items = of_cells ? static_cast<std::size_t>(settings.width * settings.height)
                              : settings.life->organisms.initial_count;
  const std::vector<char> source(items * (of_cells ? 1 : sizeof(OrganismBlock) / block_capacity), 1);
  std::vector<char> target(source.size());
  while (state.KeepRunning()) {
    benchmark::DoNotOptimize(std::memcpy(target.data(), source.data(), source.size()));
    benchmark::ClobberMemory();
  }
  state.counters[of_cells ? "awake_cells" : "organisms"] = {static_cast<double>(items),
                                                            benchmark::Counter::kIsIterationInvariantRate};
}

// From the allocation of the cells to the last ore.
void time_caverns(benchmark::State& state, const Settings& settings) {
  jobs::Executor executor;
  const Clock clock;
  while (state.KeepRunning()) {
    ParticleGrid grid(settings, clock, true, executor);
    generate_caverns(settings.terrain->caverns, grid, executor);
  }
  state.SetLabel(World(settings).state_hash());
}

void add_state(const std::string& name, void (*time)(benchmark::State&, const Settings&),
               const Settings& settings) {
  benchmark::RegisterBenchmark(name.c_str(), time, settings)->UseRealTime()->Unit(benchmark::kMillisecond);
}

}  // namespace

void add_state_benchmarks() {
  for (const std::uint64_t size : {1, 10}) {
    for (const Scene& scene : steady_scenes(size)) {
      add_state("memcpy/" + scene.name, time_memcpy, scene.settings);
      add_state("create/" + scene.name, time_creation, scene.settings);
      add_state("hash/" + scene.name, time_hash, scene.settings);
      add_state("save/" + scene.name, time_saving, scene.settings);
    }
  }
  add_state("caverns/solid", time_caverns, load_scenario("caverns", {"terrain.caverns.caves=false"}));
  add_state("caverns/caves", time_caverns, load_scenario("caverns"));
}

}  // namespace loam::bench
