// Each built-in that is written as rules shows what its source did.

#include <cmath>

#include "tests/sim/rules/rule_worlds.hpp"
#include "tests/support/allocations.hpp"

namespace loam::test {
namespace {

World model(const std::string& name, const std::vector<std::string>& changes = {}) {
  return World(load_scenario(name, changes), {.threads = 1, .validate_every = 100});
}

double mean_measure(World& world, int ticks) {
  double sum = 0;
  for (int tick = 0; tick < ticks; ++tick) {
    world.step();
    sum += *world.measures()[0];
  }
  return sum / ticks;
}

TEST(Models, VicseksOrderFallsWithNoise) {
  for (const auto& [noise, order] : std::vector<std::pair<double, double>>{
           {0.5, 0.99}, {1, 0.95}, {2, 0.8}, {3, 0.55}, {4, 0.2}, {5, 0.06}}) {
    World world = model("vicsek", {fmt::format("params.noise={}", noise)});
    world.run(1000);
    EXPECT_NEAR(mean_measure(world, 1500), order, 0.05) << noise;
  }
}

TEST(Models, AWellMixedEpidemicHasTheFinalSizeOfTheory) {
  for (const double r0 : {1.5, 2.0, 3.0}) {
    World world = model("epidemic", {fmt::format("params.r0={}", r0), "params.recovery=0.25"});
    while (*world.measures()[0] > 0) world.run(10);
    double size = 1;
    for (int i = 0; i < 200; ++i) size = 1 - std::exp(-r0 * size);
    EXPECT_NEAR(*world.measures()[1], size, 0.03) << r0;
  }
}

TEST(Models, AMildPreferenceSegregatesSchellingsCity) {
  World world = model("schelling");
  EXPECT_NEAR(mean_measure(world, 1), 0.5, 0.02);
  world.run(99);
  EXPECT_GT(*world.measures()[0], 0.75);
  EXPECT_GT(*world.measures()[1], 0.99);
  EXPECT_EQ(world.life()->population, 8000U);
}

// The share of a chip's four neighbors that are chips.
double clumping(const World& world) {
  const auto is_chip = [&](int x, int y) { return world.material_at(x, y).name == "chip"; };
  double pairs = 0;
  for (int y = 0; y < 127; ++y) {
    for (int x = 0; x < 127; ++x)
      pairs += is_chip(x, y) ? (is_chip(x + 1, y) ? 1 : 0) + (is_chip(x, y + 1) ? 1 : 0) : 0;
  }
  return pairs / 2 / static_cast<double>(count_of(world, "chip"));
}

TEST(Models, TermitesGatherChipsAndLoseNone) {
  World world = model("termites");
  const auto chips = static_cast<double>(count_of(world, "chip"));
  EXPECT_LT(clumping(world), 0.15);
  for (int round = 0; round < 200; ++round) {
    world.run(100);
    ASSERT_EQ(static_cast<double>(count_of(world, "chip")) + *world.measures()[0], chips);
  }
  EXPECT_GT(clumping(world), 0.7);
  EXPECT_EQ(world.life()->population, 150U);
}

TEST(Models, PreyEvolveToSwarmOnlyWhenACrowdConfusesTheHunter) {
  World confused = model("swarm");
  World control = model("swarm", {"params.confusion=0"});
  confused.run(3000);
  control.run(3000);
  EXPECT_GT(*confused.measures()[0], 0.4);
  EXPECT_LT(*control.measures()[0], 0.2);
  EXPECT_GT(*confused.measures()[1], 3 * *control.measures()[1]);
}

TEST(Models, BirdsAsRulesTurnAsTheBuiltInFlockDoes) {
  const std::vector<std::string> smaller{"world.width=60", "world.height=60",
                                         "species.bird.initial_count=1800"};
  World built_in = model("flock", smaller);
  World written = model(LOAM_SOURCE_DIR "/bench/models/flock.toml", smaller);
  built_in.step();
  written.step();
  const std::vector<Organism> birds = built_in.snapshot().organisms;
  int same = 0;
  for (std::size_t i = 0; const Organism& it : written.snapshot().organisms)
    same += std::abs(std::remainder(it.heading - birds[i++].heading, 2 * std::numbers::pi)) < 1e-5 ? 1 : 0;
  EXPECT_GT(same, 1790);  // The built-in rounds places, so a bird at the edge of sight may differ.
}

// Ark.jl 0.4.0's version, in which animals act one at a time, has 123 in a tick, in the mean of 101 seeds.
TEST(Models, TheComparisonsWolvesAndSheepAreAsManyAsItsOwn) {
  Settings settings = load_scenario(LOAM_SOURCE_DIR "/bench/models/comparison/wolf-sheep.toml");
  std::uint64_t organism_ticks = 0;
  for (settings.seed = 1; settings.seed <= 20; ++settings.seed) {
    World world(settings, {.threads = 1});
    world.run(100);
    organism_ticks += world.work().organism_ticks;
  }
  EXPECT_NEAR(static_cast<double>(organism_ticks) / 2000, 123, 10);
}

TEST(Models, ComeToAllocateNothing) {
  for (const char* name : {"epidemic", "termites", "vicsek", "gray-scott", "ants"}) {
    World world(load_scenario(name, {"seed=2"}), {.threads = 1});
    world.run(std::string_view(name) == "ants" ? 1500 : 300);  // Until their scent has spread.
    const std::uint64_t allocations = allocation_count();
    world.run(50);
    EXPECT_EQ(allocation_count(), allocations) << name;
  }
}

}  // namespace
}  // namespace loam::test
