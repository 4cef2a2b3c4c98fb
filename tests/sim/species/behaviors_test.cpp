#include <cmath>
#include <numbers>
#include <set>

#include "tests/sim/species/menagerie.hpp"

namespace loam::test {
namespace {

using std::numbers::pi;

TEST(Edges, BounceOrWrap) {
  const auto after_a_stride = [](Point from, double heading, const char* change) {
    World world(menagerie("timestep = 1\nspecies.a = { behavior = 'flock', max_speed = 10 }", {change}));
    release(world, "a", from, heading);
    world.step();
    return *living(world, 0);
  };
  const Organism bounced = after_a_stride({497, 50}, 0, "world.wrap=false");
  EXPECT_DOUBLE_EQ(bounced.x, 493);
  EXPECT_DOUBLE_EQ(bounced.vx, -10);
  EXPECT_DOUBLE_EQ(std::abs(bounced.heading), pi);
  EXPECT_NEAR(after_a_stride({50, 3}, -pi / 2, "world.wrap=false").heading, pi / 2, 1e-12);
  EXPECT_NEAR(after_a_stride({50, 3}, -pi / 2, "world.wrap=true").y, 493, 1e-12);
  const Organism far = after_a_stride({20, 50}, 0, "species.a.max_speed=5000");
  EXPECT_NEAR(far.x, 20, 1e-12);
  EXPECT_EQ(far.heading, 0);
}

// Under Evo's model 70% end on an edge.
TEST(Edges, HoldNoMoreWanderersThanTheirShare) {
  World world(menagerie("", {"organisms.initial_count=4000"}));
  world.run(1000);
  const auto is_at_an_edge = [](const Organism& it) {
    return std::min({it.x, it.y, 500 - it.x, 500 - it.y}) < 1;
  };
  EXPECT_NEAR(static_cast<double>(std::ranges::count_if(world.snapshot().organisms, is_at_an_edge)), 32, 17);
}

TEST(Forager, ThatIsFastDoesNotOrbitItsFood) {
  for (const double timestep : {0.02, 0.1, 1.0}) {
    for (int seed = 0; seed < 5; ++seed) {
      World world(parse_scenario(
          "world = { width = 200, height = 200 }\nresources = { initial_count = 50, spawn_rate = 0 }\n"
          "organisms = { initial_count = 1, max_speed = 40, sensor_radius = 300, basal_cost = 0, "
          "movement_cost = 0 }",
          {fmt::format("seed={}", seed), fmt::format("timestep={}", timestep)}));
      world.run(static_cast<std::uint64_t>(300 / timestep));
      EXPECT_EQ(world.life()->resources, 0U) << timestep << ", seed " << seed;
    }
  }
}

TEST(Forager, RunsFromAThreatBeforeItHeadsForAMeal) {
  for (const bool is_threatened : {false, true}) {
    World world(
        menagerie("species = { wolf.max_speed = 0, hare = { flees = ['wolf'], max_turn_rate = 100 } }"));
    const EntityId hare = release(world, "hare", {100, 100});
    world.add_resource({100, 130});
    release(world, "wolf", {is_threatened ? 140.0 : 170.0, 100});
    world.step();
    EXPECT_NEAR(std::abs(living(world, hare)->heading), is_threatened ? pi : pi / 2, 1e-12);
  }
}

// The wolf stands still, and each sheep would run straight into the wall.
TEST(Forager, ThatFleesGetsAwayAlongAWall) {
  for (const char* terrain : {"", "[terrain]"}) {
    for (const char* turn_rate : {"3", "1000"}) {
      World world(menagerie(fmt::format(R"(timestep = 0.25
world = {{ width = 200, height = 200 }}
species.sheep = {{ initial_count = 100, max_turn_rate = {}, flees = ["wolf"], region = {{ x = 5, y = 90, width = 20, height = 20 }} }}
species.wolf = {{ initial_count = 1, max_speed = 0, region = {{ x = 40, y = 100, width = 1, height = 1 }} }}
{})",
                                        turn_rate, terrain)));
      std::set<EntityId> escaped;
      while (world.tick() < 200) {
        world.step();
        for (const Organism& it : world.snapshot().organisms) {
          if (std::hypot(it.x - 40.5, it.y - 100.5) > 59) escaped.insert(it.id);
        }
      }
      EXPECT_EQ(escaped.size(), 100U) << terrain << ' ' << turn_rate;
    }
  }
}

TEST(Forager, HeadsAndMovesAsTheStandardLibraryWouldInEveryDirection) {
  for (int degrees = -179; degrees < 180; ++degrees) {
    const double angle = degrees * pi / 180;
    World world(menagerie("", {"organisms.max_turn_rate=100"}), {.threads = 1});
    const EntityId id = world.add_organism({100, 100}, 1);
    const Point food{100 + 50 * std::cos(angle), 100 + 50 * std::sin(angle)};
    world.add_resource(food);
    world.step();
    const Organism it = *living(world, id);
    ASSERT_NEAR(it.heading, std::atan2(food.y - 100, food.x - 100), 2e-15);
    ASSERT_NEAR(it.vx / 20, std::cos(it.heading), 2e-15);
    ASSERT_NEAR(it.vy / 20, std::sin(it.heading), 2e-15);
  }
}

TEST(Forager, CatchesUpWithPreyThatIsAStrideAhead) {
  World world(
      menagerie("timestep = 1\nspecies = { hare = { max_speed = 10, flees = ['fox'] }, fox = { max_speed = "
                "12, eats = ['hare'] } }"));
  release(world, "hare", {30, 100});
  release(world, "fox", {10, 100});
  world.run(12);
  EXPECT_EQ(world.species()[0].population, 0U);
}

TEST(Forager, NeitherReversesNorSpeedsWhenPreyComesAtIt) {
  for (const double top_speed : {0.0, 1.0}) {
    World world(
        menagerie("species = { hare.behavior = 'flock', fox = { eats = ['hare'], catch_chance = 0 } }",
                  {fmt::format("species.fox.max_speed={}", top_speed)}),
        {.validate_every = 1});
    release(world, "hare", {110.5, 100}, pi);
    const EntityId fox = release(world, "fox", {100, 100});
    for (int tick = 0; tick < 5; ++tick) {
      world.step();
      EXPECT_THAT(living(world, fox)->vx, testing::AllOf(testing::Ge(0), testing::Le(top_speed)));
    }
  }
}

TEST(Forager, FindsFoodOverTheEdgeOfATorus) {
  World world(menagerie("world.wrap = true\nspecies.a = {}"));
  release(world, "a", {10, 10}, -2.4);
  world.add_resource({480, 480});
  world.run(80);
  EXPECT_EQ(world.life()->metrics.resources_consumed, 1U);
}

TEST(Wanderers, SpreadAlikeAtAnyTimestep) {
  const auto spread_of_headings = [](double timestep) {
    World world(
        menagerie("species.a = { max_count = 3000, max_speed = 0 }", {fmt::format("timestep={}", timestep)}));
    world.add_organisms(std::vector(3000, Newcomer{"a", {100, 100}}));
    world.run(static_cast<std::uint64_t>(std::round(4 / timestep)));
    double squares = 0;
    for (const Organism& it : world.snapshot().organisms) squares += it.heading * it.heading;
    return squares / 3000;
  };
  // Forty turns, each uniform within 1.5 x 0.1, as in Evo's model.
  for (const double timestep : {0.01, 0.1, 1.0})
    EXPECT_NEAR(spread_of_headings(timestep), 40 * 0.15 * 0.15 / 3, 0.025) << timestep;
}

TEST(Flock, FollowsThePublishedRule) {
  World world(
      menagerie("timestep = 1\nspecies.bird = { behavior = 'flock', sensor_radius = 5, max_speed = 1 }"));
  const EntityId bird = release(world, "bird", {100, 100}, 0);
  release(world, "bird", {100, 100.5}, pi / 2);
  release(world, "bird", {104, 103}, pi);
  release(world, "bird", {106, 100}, 1);
  world.step();
  const Point wish{1 + (0.03 * 4 + 0.05 * -1) / 2, (0.03 * 3.5 - 0.015 * 0.5 + 0.05 * 1) / 2};
  EXPECT_NEAR(living(world, bird)->heading, std::atan2(wish.y, wish.x), 1e-8);
  EXPECT_NEAR(living(world, bird)->x, 100 + wish.x / std::hypot(wish.x, wish.y), 1e-8);
}

// One hidden unit: its bias, the meal's nearness, ahead and left, and its memory. Then a bias and that unit,
// for the turn and for the thrust.
World with_brain(const std::vector<double>& weights) {
  World world(menagerie(
      "species.a = { behavior = 'brain', max_turn_rate = 2, brain = { hidden = 1, senses = ['meal'] } }"));
  world.add_organisms(std::array{Newcomer{.position = {100, 100}, .genes = weights}});
  return world;
}

TEST(Brain, ComputesWhatTheManualSays) {
  World world = with_brain({0, 0.25, 0, 0.25, 0, 0, 0.5, -0.25, 0});
  world.add_resource({124, 118});
  world.step();
  const double unit = 2 * (0.25 * (1 - 30.0 / 60) + 0.25 * 0.6);
  const Organism it = *living(world, 0);
  EXPECT_NEAR(it.heading, 2 * 0.5 * unit * 2 * 0.1, 1e-3);
  EXPECT_NEAR(std::hypot(it.vx, it.vy), (1 - 0.5) / 2 * it.traits.speed, 1e-9);
}

TEST(Brain, Remembers) {
  World world = with_brain({0.125, 0, 0, 0, 0.25, 0, 0.5, 0, 0});
  world.run(3);
  EXPECT_NEAR(living(world, 0)->heading, (0.25 + 0.375 + 0.4375) * 0.2, 1e-9);
}

TEST(Genes, AreRandomInFoundersAndMutateInChildren) {
  for (const bool is_neutral : {false, true}) {
    World world(
        menagerie("species.a = { initial_count = 1, genes = 500, fixed_traits = true }\nreproduction = { "
                  "enabled = true, min_age = 0, threshold = 0.4, mutation = 0.05 }",
                  {fmt::format("reproduction.neutral={}", is_neutral)}));
    world.step();
    const std::vector<double> parent = world.genes_of(0);
    const std::vector<double> child = world.genes_of(1);
    ASSERT_EQ(parent.size(), 500U);
    EXPECT_LT(std::ranges::min(parent), -0.95);
    EXPECT_GT(std::ranges::max(parent), 0.95);
    double largest_change = 0;
    for (std::size_t i = 0; i < 500; ++i)
      largest_change = std::max(largest_change, std::abs(child[i] - parent[i]));
    EXPECT_NEAR(largest_change, is_neutral ? 1.85 : 0.049, is_neutral ? 0.15 : 0.0011);
    EXPECT_EQ(living(world, 1)->traits, living(world, 0)->traits);
  }
}

TEST(Founders, StartInTheirRegionEvenIfItHasLittleRoom) {
  const std::string text =
      "species.a = { initial_count = 200, region = { x = 100, y = 50, width = 80, height = 60 } }\n";
  for (const Organism& it : World(menagerie(text)).snapshot().organisms)
    EXPECT_TRUE(it.x >= 100 && it.x <= 180 && it.y >= 50 && it.y <= 110);
  const std::string rock =
      text + "[[terrain.fill]]\nmaterial = 'stone'\nx = 0\ny = 0\nwidth = 300\nheight = 300\n";
  EXPECT_THAT([&] { World(menagerie(rock)); }, throws_with("species.a.region: its founders have no room"));
  const World pocket(
      menagerie(rock + "[[terrain.fill]]\nmaterial = 'air'\nx = 120\ny = 70\nwidth = 1\nheight = 1"));
  EXPECT_EQ(pocket.organisms_near({120.5, 70.5}, 0.71).size(), 200U);
}

TEST(AWorldWithoutSpecies, IsOneSpecies) {
  for (const char* more : {"world.wrap=true", "reproduction.enabled=true", "terrain.generator=caverns"}) {
    World plain(load_scenario("default", {more}));
    World named(load_scenario("default", {more, "species.a={}"}));
    plain.run(300);
    named.run(300);
    EXPECT_EQ(plain.snapshot(), named.snapshot()) << more;
    EXPECT_EQ(plain.life()->metrics, named.life()->metrics) << more;
    EXPECT_TRUE(plain.species().empty());
  }
}

TEST(Patches, ThatAreBuriedGrowNothingAndSpoilNothing) {
  World world(menagerie(
      "terrain.fill = [{ material = 'stone', x = 0, y = 0, width = 50, height = 50 }]",
      {"resources.initial_count=1000", "resources.patch=[{x=0, y=0, width=50, height=50, spawn_rate=100}]"}));
  world.run(100);
  EXPECT_EQ(world.life()->metrics.resources_spawned, 1000U);
  world.paint({.material = "air", .width = 50, .height = 50});
  world.run(10);
  EXPECT_EQ(world.life()->metrics.resources_spawned, 1100U);
}

TEST(Patches, GetFoodAtTheirOwnRatesWithSpeciesOrWithout) {
  for (const char* species : {"", "species.a = {}"}) {
    World world(menagerie(species, {"resources.spawn_rate=1",
                                    "resources.patch=[{x=0, y=0, width=5, height=5, spawn_rate=6}, {x=495, "
                                    "y=0, width=5, height=5, spawn_rate=3}]"}));
    world.run(1000);
    EXPECT_EQ(world.life()->resources, 1000U);
    EXPECT_NEAR(static_cast<double>(world.resources_near({2.5, 2.5}, 3.6).size()), 600, 3);
    EXPECT_NEAR(static_cast<double>(world.resources_near({497.5, 2.5}, 3.6).size()), 300, 3);
  }
}

}  // namespace
}  // namespace loam::test
