#include <fmt/format.h>

#include "core/exact_math.hpp"
#include "tests/support/worlds.hpp"

namespace loam::test {
namespace {

// Nobody in it yet, and nobody pays for moving.
Settings habitat(std::vector<std::string> changes = {}) {
  changes.insert(changes.begin(), {"terrain.generator=empty", "world.width=128", "world.height=128",
                                   "organisms.radius=1", "resources.radius=1", "organisms.wander_jitter=0",
                                   "organisms.movement_cost=0", "organisms.basal_cost=0"});
  return barren(changes);
}

void add_wall(World& world, const std::string& material, int x, int width = 1) {
  world.paint({.material = material, .x = x, .width = width, .height = 128});
}
Organism first_of(const World& world) { return world.snapshot().organisms.at(0); }

TEST(Coupling, NoSpeedPassesAThinWallOrAStaircase) {
  for (const double speed : {3.0, 20.0, 28.284271247461902, 500.0, 1e20}) {
    World world(habitat({fmt::format("organisms.max_speed={}", speed), "organisms.wander_jitter=9"}));
    add_wall(world, "stone", 64);
    for (int i = 0; i < 64; ++i) world.paint({.material = "stone", .x = i, .y = i});
    for (int i = 0; i < 200; ++i) world.add_organism({40.0 + i % 24, 10 + 0.5 * (i % 7)}, exact::pi / 4 * i);
    for (int tick = 0; tick < 300; ++tick) {
      world.step();
      for (const Organism& it : world.snapshot().organisms)
        ASSERT_TRUE(it.x < 64 && std::floor(it.x) > std::floor(it.y) && it.y >= 0) << speed;
    }
    EXPECT_EQ(world.life()->population, 200U);
  }
}

TEST(Coupling, NotEvenTheLeastStepLeavesTheWorld) {
  World world(box(128, 128, "organisms.initial_count = 0"));
  world.add_organism({0, 5.5}, exact::pi);
  const std::array turn{0.0};
  const std::array thrust{1e-322};
  world.step_with(std::array{Orders{.turn = turn, .thrust = thrust}});
  for (const OrganismColumns& block : world.organisms()) EXPECT_GE(block.x[0], 0);
}

TEST(Coupling, FoodBehindAWallIsNeitherSoughtNorEaten) {
  World world(habitat({"organisms.radius=5"}));
  add_wall(world, "stone", 64);
  world.add_resource({65.5, 50});
  world.add_organism({62, 50}, 0);
  world.run(40);
  EXPECT_EQ(world.life()->resources, 1U);
  EXPECT_LT(first_of(world).x, 30);
}

TEST(Coupling, AFartherResourceInViewBeatsAHiddenOne) {
  World world(habitat());
  add_wall(world, "stone", 64);
  const EntityId hidden = world.add_resource({66, 50});
  world.add_resource({30, 70});
  world.add_organism({60, 50}, 2);
  world.run(40);
  EXPECT_THAT(world.snapshot().resources, testing::ElementsAre(testing::Field(&Resource::id, hidden)));
}

TEST(Coupling, OrganismsDoNotFallAndALiquidSlowsThem) {
  World world(habitat());
  world.paint({.material = "water", .width = 128, .height = 20});
  world.add_organism({10, 10}, 0);
  world.add_organism({10, 100}, 0);
  world.run(10);
  const std::vector<Organism> both = world.snapshot().organisms;
  EXPECT_NEAR(both[0].x, 16, 1e-9);
  EXPECT_EQ((Point{both[1].x, both[1].y}), (Point{20, 100}));
  EXPECT_EQ(world.census().swimmers, 1U);
}

TEST(Coupling, LavaAndAcidKill) {
  for (const auto& [material, ticks] : {std::pair("lava", 3U), std::pair("acid", 25U)}) {
    World world(habitat({"organisms.max_speed=0"}));
    world.add_organism({10, 10});
    world.paint({.material = material, .width = 128, .height = 20});
    world.run(30);
    EXPECT_EQ(world.life()->extinction_tick, ticks);
    EXPECT_EQ(world.life()->metrics.deaths_by_hazard, 1U);
  }
}

TEST(Coupling, DirtIsDugAtItsCostAndStoneIsNot) {
  Recording heard;
  World world(habitat(), heard.options());
  add_wall(world, "dirt", 62, 4);
  add_wall(world, "stone", 70);
  world.add_organism({58.5, 50.5}, 0);
  world.run(40);
  EXPECT_EQ(picture_of(world, {60, 49}, 11, 2), (Picture{"..........#", "..dddd....#"}));
  EXPECT_EQ(first_of(world).energy, 46);
  ASSERT_EQ(heard.of(EventType::cell_dug).size(), 4U);
  EXPECT_EQ(heard.of(EventType::cell_dug)[0].position, (Point{62.5, 50.5}));
  EXPECT_EQ(describe(world.validate()), "");
}

TEST(Coupling, NobodyTunnelsIntoTheReserve) {
  World world(habitat());
  add_wall(world, "dirt", 20, 100);
  world.add_organism({10.5, 50.5}, 0);
  world.run(300);
  EXPECT_EQ(first_of(world).energy, 26);
}

TEST(Coupling, OfTwoThatDigOneCellOnePays) {
  World world(habitat());
  add_wall(world, "dirt", 64);
  world.add_organism({63.5, 50.5}, 0);
  world.add_organism({63.5, 50.5}, 0);
  world.step();
  EXPECT_THAT((std::array{first_of(world).energy, world.snapshot().organisms[1].energy}),
              testing::UnorderedElementsAre(49, 50));
}

TEST(Coupling, ATunnelDrainsASleepingLake) {
  World world(habitat({"organisms.max_age=3"}));
  world.paint({.material = "dirt", .y = 62, .width = 128, .height = 4});
  world.paint({.material = "water", .y = 66, .width = 128, .height = 3});
  ASSERT_TRUE(settle(world, 40));
  world.add_organism({30.5, 58}, exact::pi / 2);
  world.run(30);
  ASSERT_TRUE(settle(world, 5000));
  // A lone drop may stay on each side of the tunnel.
  const Picture pool = picture_of(world, {0, 0}, 128, 3);
  EXPECT_GE(std::ranges::count(pool[0], '~'), 126);
  EXPECT_THAT(std::span(pool).last(2), testing::Each(std::string(128, '~')));
}

TEST(Coupling, TheBuriedDigOutOrDie) {
  World world(habitat());
  world.add_organism({10.5, 0.5});
  world.add_organism({20.5, 0.5});
  world.paint({.material = "sand", .x = 10});
  world.paint({.material = "stone", .x = 20});
  world.step();
  EXPECT_EQ(first_of(world).energy, 50 - 0.3);
  EXPECT_EQ(world.life()->metrics.deaths_by_burial, 1U);
  EXPECT_EQ(describe(world.validate()), "");
}

TEST(Coupling, BuriedFoodKeepsUntilItSpoils) {
  World world(habitat({"resources.max_count=3", "resources.spawn_rate=10"}));
  world.add_resource({10.5, 10.5});
  world.paint({.material = "stone", .x = 10, .y = 10});
  world.run(2);
  EXPECT_EQ(world.snapshot().resources.front().id, 0U);
  world.step();
  EXPECT_EQ(world.snapshot().resources.front().id, 1U);
  EXPECT_EQ(world.life()->metrics.resources_lost, 1U);
}

TEST(Coupling, EverythingStartsAndSpawnsInHabitableCellsHoweverFew) {
  Settings settings =
      habitat({"organisms.initial_count=50", "resources.initial_count=50", "resources.spawn_rate=100"});
  settings.terrain->fills = {{.material = "stone", .width = 128, .height = 128},
                             {.material = "lava", .width = 128, .height = 30},
                             {.material = "air", .x = 5, .y = 70},
                             {.material = "water", .x = 100, .y = 40}};
  Recording heard;
  World world(settings, heard.options());
  world.run(10);
  std::map<std::pair<int, int>, int> cells;
  for (const Event& event : heard.events)
    ++cells[{static_cast<int>(event.position.x), static_cast<int>(event.position.y)}];
  EXPECT_THAT(cells, testing::ElementsAre(testing::Pair(std::pair(5, 70), testing::Gt(60)),
                                          testing::Pair(std::pair(100, 40), testing::Gt(60))));

  world.paint({.material = "stone", .width = 128, .height = 128});
  const std::uint64_t spawned = world.life()->metrics.resources_spawned;
  world.run(10);
  EXPECT_EQ(world.life()->metrics.resources_spawned, spawned);
  settings.terrain->fills.resize(2);
  EXPECT_THAT([&] { World{settings}; }, throws_with("no room"));
}

TEST(Terrarium, HasDiggingSwimmingReactionsHazardsAndBirths) {
  World world(load_scenario("terrarium"), {.validate_every = 500});
  world.run(10'000);
  const Metrics metrics = world.life()->metrics;
  EXPECT_GT(world.life()->population, 2000U);
  EXPECT_GT(metrics.organisms_born, 3 * world.settings().life->organisms.initial_count);
  EXPECT_GT(metrics.cells_dug, 1000U);
  EXPECT_GT(metrics.deaths_by_hazard, 100U);
  EXPECT_GT(world.census().swimmers, 10U);
  EXPECT_GT(count_of(world, "steam"), 0U);
  EXPECT_EQ(world.terrain()->settled_tick, 10'000U);
}

}  // namespace
}  // namespace loam::test
