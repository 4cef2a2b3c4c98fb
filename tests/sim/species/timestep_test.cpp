// What happens in a span of time does not depend on how it is cut into ticks.
#include <fmt/format.h>

#include <cmath>
#include <numbers>

#include "tests/sim/species/menagerie.hpp"

namespace loam::test {
namespace {

using std::numbers::pi;

World after(
    double time, double timestep, const std::string& text,
    const std::function<void(World&)>& arrange = [](World&) {}) {
  World world(menagerie(text, {fmt::format("timestep={}", timestep)}), {.threads = 1});
  arrange(world);
  world.run(static_cast<std::uint64_t>(std::round(time / timestep)));
  EXPECT_EQ(describe(world.validate()), "");
  return world;
}

// It flies straight, whatever it passes.
std::string runner_who_eats(const std::string& meals) {
  return "species.runner = { behavior = 'flock', max_speed = 100, eats = [" + meals + "] }\n";
}

class AtAnyTimestep : public testing::TestWithParam<double> {};

TEST_P(AtAnyTimestep, AStrideMeetsTheFoodBesideIt) {
  for (const char* ground : {"", "world.wrap = true", "[terrain]"}) {
    const World world = after(4, GetParam(), runner_who_eats("'food'") + ground, [](World& it) {
      release(it, "runner", {10, 50});
      for (const double x : {33, 141, 247, 359})
        it.add_resources(std::array{Point{x, 51.99}, Point{x, 47.99}});
    });
    EXPECT_EQ(world.life()->metrics.resources_consumed, 4U) << ground;
    for (const Resource& left : world.snapshot().resources) EXPECT_EQ(left.y, 47.99);
  }
}

TEST_P(AtAnyTimestep, AStrideCountsAroundABounceAndOverTheEdgeOfATorus) {
  for (const char* ground : {"", "world.wrap = true", "[terrain]"}) {
    const World world = after(1, GetParam(), runner_who_eats("'food'") + ground, [](World& it) {
      release(it, "runner", {453, 50});
      it.add_resource({499.5, 51.9});
    });
    EXPECT_EQ(world.life()->resources, 0U) << ground;
    EXPECT_NEAR(living(world, 0)->x, world.settings().wrap ? 53 : 447, 1e-6);
  }
}

TEST_P(AtAnyTimestep, AStrideMeetsCellsButNothingBehindAWall) {
  const std::string text =
      runner_who_eats("'food', 'berry'") + R"(materials.berry = { phase = "solid", nutrition = 1 }
terrain.fill = [{ material = "berry", x = 33, y = 52, width = 1, height = 1 }, { material = "berry", x = 133, y = 48, width = 1, height = 1 },
                { material = "stone", x = 0, y = 49, width = 500, height = 1 }])";
  const World world = after(3, GetParam(), text, [](World& it) {
    release(it, "runner", {10, 50.1});
    it.add_resource({233, 48.9});
  });
  EXPECT_EQ(world.material_at(33, 52).name, "air");
  EXPECT_EQ(world.material_at(133, 48).name, "berry");
  EXPECT_EQ(world.life()->resources, 1U);
}

TEST_P(AtAnyTimestep, AThinLayerSlowsAndHarmsAlike) {
  const std::string text =
      runner_who_eats("") + R"(materials.mist = { phase = "gas", density = 1.2, harm = 100, drag = 0.75 }
terrain.fill = [{ material = "mist", x = 33, y = 0, width = 2, height = 500 }])";
  const World world = after(1, GetParam(), text, [](World& it) { release(it, "runner", {10, 50.5}); });
  // It spends 0.08 of time in there, in place of 0.02.
  EXPECT_NEAR(living(world, 0)->energy, 42, 1e-6);
  EXPECT_NEAR(living(world, 0)->x, 104, 1e-6);
}

TEST_P(AtAnyTimestep, ATunnelIsDugAtOneSpeedAndCost) {
  const std::string text = R"(species.mole = { behavior = "flock", max_speed = 10, eats = [] }
terrain.fill = [{ material = "dirt", x = 12, y = 0, width = 100, height = 500 }])";
  const World world = after(2, GetParam(), text, [](World& it) { release(it, "mole", {10.5, 50.5}); });
  EXPECT_NEAR(living(world, 0)->x, 30.5, 1e-6);
  EXPECT_EQ(world.life()->metrics.cells_dug, 19U);
  EXPECT_EQ(living(world, 0)->energy, 50 - 19);
}

TEST_P(AtAnyTimestep, TwoWhoPassEachOtherMeetOnlyIfTheyAreThereAtOnce) {
  for (const auto& [start, is_caught] : {std::pair(13.0, true), std::pair(20.0, false)}) {
    const World world = after(
        1, GetParam(), runner_who_eats("'hare'") + "species.hare = { behavior = 'flock', max_speed = 100 }",
        [y = start](World& it) {
          release(it, "runner", {13, 50});
          release(it, "hare", {50, y}, pi / 2);
        });
    EXPECT_EQ(world.life()->metrics.deaths_by_predation, is_caught ? 1U : 0U);
  }
}

// Each fox is within reach of two hares for 1 of time, or passes one in 0.04.
TEST_P(AtAnyTimestep, TheCatchChanceCountsTheTimeInReach) {
  for (const bool passes : {false, true}) {
    const double chance = passes ? 0.7 : 0.02;
    const std::string text = fmt::format(
        "world.height = 12000\nspecies.hare = {{ max_speed = 0, max_count = 4000 }}\nspecies.fox = {{ "
        "behavior = 'flock', "
        "sensor_radius = 0.001, eats = ['hare'], max_count = 2000, max_speed = {}, catch_chance = {} }}",
        passes ? 100 : 0, chance);
    const World world = after(1, GetParam(), text, [&](World& it) {
      for (int row = 0; row < 2000; ++row) {
        release(it, "fox", {10, 5.0 * row});
        for (int hare = 0; hare < (passes ? 1 : 2); ++hare)
          release(it, "hare", {passes ? 47.0 : 11.0, 5.0 * row});
      }
    });
    const double expected = 2000 * (1 - std::pow(1 - chance, passes ? 0.4 : 10));
    const auto has_eaten = [](const Organism& it) { return it.energy > 50; };
    EXPECT_NEAR(static_cast<double>(std::ranges::count_if(world.snapshot().organisms, has_eaten)), expected,
                65)
        << passes;
  }
}

TEST_P(AtAnyTimestep, AFlockAlignsAtOneRate) {
  const World world =
      after(10, GetParam(),
            "species.bird = { behavior = 'flock', max_speed = 0, flock = { cohere = 0, separate = 0 } }",
            [](World& it) {
              release(it, "bird", {100, 100}, 0.1);
              release(it, "bird", {110, 100}, -0.1);
            });
  EXPECT_NEAR(living(world, 0)->heading, 0.1 * std::exp(-2 * 0.05 * 10), 1e-3);
}

INSTANTIATE_TEST_SUITE_P(Of, AtAnyTimestep, testing::Values(0.01, 0.1, 1.0));

TEST(Hawks, CatchAsManyInTheSameTimeAtAnyTimestep) {
  // Five sweep 16,000 each of a torus of 160,000 that holds 500.
  const double expected = 500 * (1 - std::exp(-0.5));
  for (const double timestep : {0.01, 0.1}) {
    const World world = after(20, timestep, R"(world = { width = 400, height = 400, wrap = true }
species.prey = { initial_count = 500, max_speed = 0 }
species.hawk = { initial_count = 5, max_speed = 200, behavior = "flock", eats = ["prey"] })");
    EXPECT_NEAR(static_cast<double>(world.life()->metrics.deaths_by_predation), expected, 35) << timestep;
  }
}

// Its one unit has a bias and feeds on itself, so its memory fills, and it turns ever faster.
TEST(Brain, RemembersAsLongAtAnyShortTimestep) {
  const auto heading_at = [](double timestep) {
    const World world = after(
        1, timestep,
        "species.a = { behavior = 'brain', max_turn_rate = 2, brain = { hidden = 1, senses = ['meal'] } }",
        [](World& it) {
          it.add_organisms(
              std::array{Newcomer{.position = {100, 100}, .genes = {0.0625, 0, 0, 0, 0.4375, 0, 0.5, 0, 0}}});
        });
    return living(world, 0)->heading;
  };
  EXPECT_NEAR(heading_at(0.01), heading_at(0.1), 0.06);
  EXPECT_LT(heading_at(0.01), 1.1);
}

}  // namespace
}  // namespace loam::test
