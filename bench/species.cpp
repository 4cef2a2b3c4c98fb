// What a brain adds to a forager, and how the cost of species follows their number and their crowding.

#include <benchmark/benchmark.h>
#include <fmt/format.h>

#include "bench/suites.hpp"
#include "loam/scenario.hpp"
#include "loam/world.hpp"
#include "sim/settings/species.hpp"

namespace loam::bench {
namespace {

void time_world(benchmark::State& state, const std::function<World()>& create, std::uint64_t ticks) {
  for (std::optional<World> world; state.KeepRunning();) {
    state.PauseTiming();
    world = create();
    world->run(5);
    const std::uint64_t before = world->work().organism_ticks;
    state.ResumeTiming();
    world->run(ticks);
    state.PauseTiming();
    state.counters["organisms"] = {static_cast<double>(world->work().organism_ticks - before),
                                   benchmark::Counter::kIsIterationInvariantRate};
    state.counters["meals"] = static_cast<double>(world->life()->metrics.resources_consumed);
    state.SetLabel(world->state_hash());
    state.ResumeTiming();
  }
}

void add(const std::string& name, std::uint64_t ticks, const std::function<World()>& create) {
  benchmark::RegisterBenchmark(("species/" + name).c_str(), time_world, create, ticks)
      ->Iterations(2)
      ->Unit(benchmark::kMillisecond);
}

void add(const std::string& name, std::uint64_t ticks, const Settings& settings) {
  add(name, ticks, [settings] { return World(settings, {.threads = 1}); });
}

// Random brains eat little, and meals are much of a tick. These steer for food, so they do a forager's work.
World with_able_brains(const Settings& settings) {
  World world(settings, {.threads = 1});
  const GenomeLayout layout(settings.life->species[0], false);
  std::vector<double> genes(layout.genes());
  const std::size_t turn = layout.hidden * (1 + layout.inputs + layout.hidden);
  const std::size_t to_the_left = 3;
  genes[to_the_left] = genes[turn + 1] = genes[turn + 1 + layout.hidden] = 1;
  std::vector<EntityId> ids;
  std::vector<Newcomer> able;
  for (const Organism& it : world.snapshot().organisms) {
    ids.push_back(it.id);
    able.push_back({.position = {it.x, it.y}, .heading = it.heading, .genes = genes});
  }
  world.remove_organisms(ids);
  world.add_organisms(able);
  return world;
}

Settings crowd(int count, const char* behavior) {
  return parse_scenario(
      fmt::format("resources = {{ initial_count = 0, spawn_rate = 0 }}\n"
                  "species.a = {{ initial_count = {}, max_speed = 0, region = {{ x = 9, y = 9, width = 1, "
                  "height = 1 }}, {} }}",
                  count, behavior));
}

}  // namespace

void add_species_benchmarks() {
  const Settings foragers = load_scenario("pasture", {"species.a={}"});
  const Settings brains = load_scenario("pasture", {"species.a={ behavior = 'brain' }"});
  add("behavior/forage", 50, foragers);
  add("behavior/random-brain", 50, brains);
  add("behavior/able-brain", 50, [brains] { return with_able_brains(brains); });
  for (const std::uint64_t times : {1, 10}) {
    add(fmt::format("size/flock-x{}", times), 10, tiled(load_scenario("flock"), times));
    add(fmt::format("size/wolf-sheep-x{}", 50 * times), 10, tiled(load_scenario("wolf-sheep"), 50 * times));
  }
  for (const int count : {2000, 20'000}) {
    add(fmt::format("crowd/kin-{}", count), 3, crowd(count, "behavior = 'flock'"));
    add(fmt::format("crowd/nearest-{}", count), 3, crowd(count, "flees = ['a']"));
  }
}

}  // namespace loam::bench
