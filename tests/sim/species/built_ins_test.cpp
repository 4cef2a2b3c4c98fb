// Each built-in with species shows what it is for. docs/species.md has the commands for the longer runs.

#include <cmath>
#include <numeric>

#include "tests/sim/species/menagerie.hpp"
#include "tests/support/allocations.hpp"

namespace loam::test {
namespace {

class SpeciesBuiltIn : public testing::TestWithParam<int> {
 protected:
  static World start(const std::string& name, const std::string& change = "ticks=1") {
    return World(load_scenario(name, {fmt::format("seed={}", GetParam()), change}),
                 {.threads = 1, .validate_every = 500});
  }
};

double length_of_mean_heading(const World& world) {
  Point sum;
  for (const Organism& it : world.snapshot().organisms)
    sum = {sum.x + std::cos(it.heading), sum.y + std::sin(it.heading)};
  return std::hypot(sum.x, sum.y) / static_cast<double>(world.life()->population);
}

TEST_P(SpeciesBuiltIn, FlockComesToHeadOneWay) {
  World world = start("flock");
  EXPECT_LT(length_of_mean_heading(world), 0.02);
  world.run(300);
  EXPECT_GT(length_of_mean_heading(world), 0.5);
}

// With the second series shifted back by so many samples.
double correlation(std::vector<double> one, std::vector<double> other, int lag) {
  for (std::vector<double>* series : {&one, &other}) {
    const double mean =
        std::accumulate(series->begin(), series->end(), 0.0) / static_cast<double>(series->size());
    for (double& value : *series) value -= mean;
    const double length = std::sqrt(std::inner_product(series->begin(), series->end(), series->begin(), 0.0));
    for (double& value : *series) value /= length;
  }
  return std::inner_product(one.begin(), one.end() - lag, other.begin() + lag, 0.0);
}

TEST_P(SpeciesBuiltIn, WolvesAndSheepCycleWithTheWolvesBehind) {
  World world = start("wolf-sheep");
  std::vector<double> sheep;
  std::vector<double> wolves;
  for (int sample = 0; sample < 400; ++sample) {
    world.run(25);
    sheep.push_back(static_cast<double>(world.species()[0].population));
    wolves.push_back(static_cast<double>(world.species()[1].population));
  }
  for (const std::vector<double>& series : {sheep, wolves}) {
    EXPECT_GT(std::ranges::min(series), 20);
    EXPECT_GT(std::ranges::max(series), 2.5 * std::ranges::min(std::span(series).subspan(20)));
    // A cycle takes about 25 samples.
    EXPECT_LT(correlation(series, series, 12), -0.5);
    EXPECT_GT(correlation(series, series, 25), 0.5);
  }
  EXPECT_GT(correlation(sheep, wolves, 7), 0.7);
  EXPECT_LT(correlation(wolves, sheep, 6), -0.6);
}

// For each organism and tick.
double meals_in(World& world, std::uint64_t ticks) {
  const std::uint64_t meals = world.life()->metrics.resources_consumed;
  const std::uint64_t lived = world.work().organism_ticks;
  world.run(ticks);
  return static_cast<double>(world.life()->metrics.resources_consumed - meals) /
         static_cast<double>(world.work().organism_ticks - lived);
}

TEST_P(SpeciesBuiltIn, BrainsEvolveToFindFoodAndANeutralControlDoesNot) {
  for (const bool is_neutral : {false, true}) {
    World world = start("brains", fmt::format("reproduction.neutral={}", is_neutral));
    const double founders = meals_in(world, 99);
    ASSERT_EQ(world.census().max_generation, 0U);
    world.run(8901);
    const double factor = meals_in(world, 1000) / founders;
    EXPECT_TRUE(is_neutral ? factor < 1.5 : factor > 3) << factor;
    EXPECT_GT(world.census().mean_generation, 5);
  }
}

TEST_P(SpeciesBuiltIn, BiosphereKeepsEveryLevelAliveAndComesToAllocateNothing) {
  // One seed shares all its ticks between two threads.
  World world = Simulation::start({load_scenario("biosphere", {fmt::format("seed={}", GetParam())})},
                                  {.options = {.threads = GetParam() == 1 ? 2U : 1U, .validate_every = 500},
                                   .schedule = jobs::Schedule::eager});
  std::uint64_t embers = 0;
  for (int round = 0; round < 100; ++round) {
    world.run(100);
    embers += count_of(world, "ember");
  }
  EXPECT_GT(embers, 1000U);
  EXPECT_GT(count_of(world, "leaves"), 1000U);
  EXPECT_GT(count_of(world, "water"), 1000U);
  for (const SpeciesSummary& it : world.species()) {
    EXPECT_GT(it.population, 40U);
    EXPECT_GT(it.metrics.organisms_born, 5 * it.founders);
  }
  EXPECT_GT(world.species()[0].metrics.cells_consumed, 100'000U);
  EXPECT_GT(world.species()[1].metrics.prey_consumed, 2000U);

  const std::uint64_t allocations = allocation_count();
  world.run(300);
  EXPECT_EQ(allocation_count(), allocations);
}

INSTANTIATE_TEST_SUITE_P(Seed, SpeciesBuiltIn, testing::Values(1, 2, 3));

}  // namespace
}  // namespace loam::test
