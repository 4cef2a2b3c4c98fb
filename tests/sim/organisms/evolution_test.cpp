#include <numeric>

#include "tests/support/worlds.hpp"

namespace loam::test {
namespace {

Settings nursery(std::vector<std::string> changes) {
  changes.insert(changes.begin(), {"reproduction.enabled=true", "reproduction.min_age=0",
                                   "organisms.initial_energy=100", "organisms.max_speed=0"});
  return barren(changes);
}

TEST(Reproduction, AParentPaysForItsChild) {
  Recording heard;
  World world(nursery({"reproduction.child_share=0.25"}), heard.options());
  world.add_organism({100, 200});
  world.step();
  const std::vector<Organism> family = world.snapshot().organisms;
  ASSERT_EQ(family.size(), 2U);
  const double before = 100 - (0.5 + 0.005 * 60 + 0.02 * 3 + 0.01 * 1.5) * 0.1;
  EXPECT_DOUBLE_EQ(family[0].energy, 0.75 * before);
  EXPECT_DOUBLE_EQ(family[1].energy, 0.25 * before);
  EXPECT_EQ(family[1].generation, 1U);
  EXPECT_NE(family[1].traits.sight, 60);
  EXPECT_NEAR(family[1].traits.sight, 60, 6);
  EXPECT_EQ(
      heard.events.back(),
      (Event{
          .type = EventType::organism_born, .tick = 1, .organism = 1, .parent = 0, .position = {100, 200}}));
  EXPECT_EQ(world.census().mean_generation, 0.5);
  EXPECT_DOUBLE_EQ(world.census().mean.sight, (60 + family[1].traits.sight) / 2);
  EXPECT_NEAR(world.census().spread.sight, std::abs(60 - family[1].traits.sight) / 2, 1e-12);
  EXPECT_EQ(describe(world.validate()), "");
}

TEST(Reproduction, BirthsGetIdsInTheOrderOfTheirParentsUpToTheCap) {
  Recording heard;
  World world =
      Simulation::start({nursery({"organisms.initial_count=10", "organisms.max_count=17"})},
                        {.options = heard.options(), .schedule = jobs::Schedule::shuffled, .block_size = 3});
  heard.events.clear();
  world.run(3);
  ASSERT_EQ(heard.events.size(), 7U);
  for (EntityId i = 0; i < 7; ++i)
    EXPECT_EQ(std::pair(heard.events[i].organism, heard.events[i].parent), std::pair(10 + i, i));
}

TEST(Reproduction, WaitsForAgeAndEnergy) {
  World young(nursery({"organisms.initial_count=1", "reproduction.min_age=0.45"}));
  young.run(4);
  EXPECT_EQ(young.life()->population, 1U);
  young.step();
  EXPECT_EQ(young.life()->population, 2U);
  World hungry(nursery({"organisms.initial_count=1", "organisms.initial_energy=80"}));
  hungry.run(50);
  EXPECT_EQ(hungry.life()->population, 1U);
}

// For ten seeds, the mean sight at the end as a multiple of the founders'.
std::vector<double> evolved_sight(int founders, bool neutral) {
  std::vector<double> factors;
  for (int seed = 1; seed <= 10; ++seed) {
    World world(load_scenario(
        "default",
        {"seed=" + std::to_string(seed), "world.width=1400", "world.height=1400",
         "organisms.initial_count=200", "organisms.sensor_radius=" + std::to_string(founders),
         "resources.initial_count=600", "resources.max_count=1200", "resources.spawn_rate=20",
         "reproduction.enabled=true", neutral ? "reproduction.neutral=true" : "reproduction.neutral=false"}));
    world.run(12'000);
    EXPECT_GT(world.life()->population, 50U);
    factors.push_back(world.census().mean.sight / founders);
  }
  return factors;
}

TEST(Selection, RaisesSightFromALowStart) {
  EXPECT_THAT(evolved_sight(12, false), testing::Each(testing::Gt(1.5)));
}

TEST(Selection, LowersSightFromAHighStart) {
  EXPECT_THAT(evolved_sight(150, false), testing::Each(testing::Lt(0.8)));
}

TEST(Selection, LeavesATraitWithoutEffectToDrift) {
  for (const int founders : {12, 150}) {
    const std::vector<double> factors = evolved_sight(founders, true);
    EXPECT_THAT(factors,
                testing::AllOf(testing::Contains(testing::Gt(1)), testing::Contains(testing::Lt(1))));
    EXPECT_NEAR(std::accumulate(factors.begin(), factors.end(), 0.0) / 10, 1, 0.1);
  }
}

}  // namespace
}  // namespace loam::test
