#include <nlohmann/json.hpp>
#include <numeric>

#include "loam/result.hpp"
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
  for (EntityId i = 0; i < 7; ++i) EXPECT_EQ(heard.events[i].organism, 10 + i);
  EXPECT_TRUE(std::ranges::is_sorted(heard.events, {}, &Event::parent));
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

// Every organism divides in every tick and then dies, so each lineage mutates once a tick. Nothing is
// selected.
Settings lineages(std::vector<std::string> changes) {
  changes.insert(changes.begin(),
                 {"organisms.initial_count=1000", "organisms.max_count=2000", "organisms.max_age=0.1",
                  "organisms.basal_cost=0", "organisms.movement_cost=0",
                  "reproduction={ enabled = true, min_age = 0, threshold = 0.0001, child_share = 0.9999 }",
                  "reproduction={ speed_cost = 0, sight_cost = 0, turn_rate_cost = 0, wander_cost = 0 }"});
  return barren(changes);
}

TEST(Mutation, IsAsLikelyToMultiplyATraitAsToDivideIt) {
  World world(lineages({"reproduction.mutation=0.3"}));
  world.run(250);
  ASSERT_EQ(world.census().mean_generation, 250);
  double logarithms = 0;
  for (const Organism& it : world.snapshot().organisms) logarithms += std::log(it.traits.sight / 60);
  // Each has a deviation of 2.5. A factor that is even from 0.7 to 1.3 would give a mean of -3.9.
  EXPECT_NEAR(logarithms / 1000, 0, 0.25);

  const double median = nlohmann::json::parse(run_json(world, {}))["census"]["sight_median"];
  EXPECT_NEAR(std::log(median / 60), 0, 0.3);
  EXPECT_EQ(std::ranges::count_if(world.snapshot().organisms,
                                  [&](const Organism& it) { return it.traits.sight <= median; }),
            500);
}

TEST(Mutation, PilesNothingUpAtTheBounds) {
  World world(lineages({"reproduction.mutation=0.9", "species.a.genes=4"}));
  world.run(600);
  std::array<int, 4> traits{};
  std::array<int, 4> genes{};
  for (const Organism& it : world.snapshot().organisms) {
    for (const double ratio :
         {it.traits.speed / 20, it.traits.sight / 60, it.traits.turn_rate / 3, it.traits.wander / 1.5}) {
      ASSERT_LT(std::abs(std::log10(ratio)), 3);
      ++traits.at(static_cast<std::size_t>((std::log10(ratio) + 3) / 1.5));
    }
    for (const double gene : world.genes_of(it.id)) ++genes.at(static_cast<std::size_t>((gene + 1) * 2));
  }
  const auto is_a_quarter = testing::AllOf(testing::Gt(910), testing::Lt(1090));
  EXPECT_THAT(traits, testing::Each(is_a_quarter));
  EXPECT_THAT(genes, testing::Each(is_a_quarter));
}

}  // namespace
}  // namespace loam::test
