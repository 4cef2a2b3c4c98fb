#include "bench/scenes.hpp"

#include "loam/scenario.hpp"

namespace loam::bench {
namespace {

// Every material of `wildfire`, built-in ones too, in equal shares.
Settings dense_mix() {
  Settings settings = load_scenario("wildfire", {"world.height=512"});
  std::vector<Fill>& fills = settings.terrain->fills;
  fills.clear();
  for (const Material& material : settings.terrain->matter.materials) {
    fills.push_back({.material = material.name,
                     .width = 512,
                     .height = 512,
                     .fraction = 1.0 / static_cast<double>(fills.size() + 1)});
  }
  return settings;
}

}  // namespace

std::vector<Scene> steady_scenes(std::uint64_t size) {
  const std::string suffix = "-x" + std::to_string(size);
  return {{"downpour" + suffix, tiled(load_scenario("downpour"), size), 10, 400 / size},
          {"pasture" + suffix, tiled(load_scenario("pasture"), size), 10, 20}};
}

Scene ocean_drip(int side) {
  Settings settings = load_scenario("dam-break");
  settings.width = settings.height = side;
  settings.terrain->fills = {{.material = "water", .width = side, .height = side - 64},
                             {.material = "water", .x = side / 2, .y = side - 1, .every = 4}};
  return {"ocean-" + std::to_string(side), settings, 200, 20'000};
}

std::vector<Scene> hard_scenes() {
  return {
      {"rain", load_scenario("rain"), 0, 200},
      {"cascade", load_scenario("cascade"), 600, 500},
      {"dam-break", load_scenario("dam-break"), 0, 100},
      {"waterworks", load_scenario("waterworks"), 300, 300},
      {"wildfire", load_scenario("wildfire"), 300, 300},
      {"dense-mix", dense_mix(), 0, 30},
      {"terrarium", load_scenario("terrarium"), 200, 100},
      {"meadow", load_scenario("meadow"), 0, 30},
      {"crowded",
       load_scenario("meadow", {"world.width=1500", "world.height=1500", "resources.spawn_rate=50k"}), 0, 20},
      {"sparse", load_scenario("meadow", {"world.width=1e6", "world.height=1e6"}), 0, 30},
      {"dying", load_scenario("meadow", {"organisms.initial_energy=3", "resources.energy_value=1"}), 10, 10},
      {"breeding",
       load_scenario("meadow",
                     {"reproduction.enabled=true", "reproduction.min_age=0", "reproduction.threshold=0.6"}),
       0, 30},
      {"flock", load_scenario("flock"), 0, 20},
      {"wolf-sheep", load_scenario("wolf-sheep"), 300, 600},
      {"brains", load_scenario("brains"), 1000, 500},
      {"biosphere", load_scenario("biosphere"), 300, 100},
  };
}

}  // namespace loam::bench
