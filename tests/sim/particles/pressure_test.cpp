// The promises about level.

#include <algorithm>

#include "tests/sim/particles/vessels.hpp"

namespace loam::test {
namespace {

using testing::Each;

TEST_P(Vessels, APoolOfAnyWidthEndsLevelWithinOneCell) {
  for (const int width : {33, 129, 2000}) {
    for (const int x : {0, (width - 30) / 2, width - 30}) {
      dig_room(width, 100);
      paint(fluid(), {x, 0, 30, 100});
      come_to_rest();
      EXPECT_LE(spread_of(surface(0, width)), 1) << width << ' ' << x;
    }
  }
}

TEST_P(Vessels, BothArmsOfAUTubeEndEquallyDeep) {
  for (const int arm : {1, 3, 20, 150}) {
    dig_room(2 * arm + 1, 60);
    paint("stone", {arm, 1, 1, 59});
    paint(fluid(), {0, 0, arm, 50});
    paint(fluid(), {arm, 0, 1, 1});
    come_to_rest();
    EXPECT_THAT(surface(0, arm), Each(25)) << arm;
    EXPECT_THAT(surface(arm + 1, arm), Each(25)) << arm;
  }
}

TEST_P(Vessels, AnArmThatIsFullToTheCeilingDrainsIntoTheOther) {
  dig_room(81, 50);
  paint(fluid(), {0, 0, 40, 50});
  paint(fluid(), {40, 0, 41, 4});
  paint("stone", {40, 2, 1, 48});
  come_to_rest();
  EXPECT_THAT(surface(0, 40), Each(27));
  EXPECT_THAT(surface(41, 40), Each(27));
}

TEST_P(Vessels, APipeThatEndsNearADropLetsAirInAndComesToRest) {
  dig_room(6, 6);
  paint("stone", {0, 0, 4, 6});
  paint("air", {3, 2, 1, 4});
  paint("air", {2, 2, 1, 1});
  paint("air", {2, 4, 1, 1});
  for (const Rectangle it :
       {Rectangle{0, 0, 1, 5}, Rectangle{1, 4, 1, 1}, Rectangle{0, 0, 3, 1}, Rectangle{2, 1, 1, 1}})
    paint(fluid(), it);
  come_to_rest();
  EXPECT_LE(surface(0, 1)[0], 3);
}

TEST_P(Vessels, ASiphonLevelsTwoTanksOverAWallAndStaysFull) {
  dig_room(90, 100);
  paint(fluid(), {0, 0, 40, 60});
  paint(fluid(), {50, 0, 40, 10});
  paint("stone", {36, 4, 18, 86});
  paint(fluid(), {37, 4, 16, 85});
  paint("stone", {40, 0, 10, 86});
  come_to_rest();
  EXPECT_THAT(surface(0, 36), Each(35));
  EXPECT_THAT(surface(54, 36), Each(35));
  EXPECT_EQ(count_in({37, 86, 16, 3}), 48);
}

TEST_P(Vessels, ASealedTankLeaksDownToItsHole) {
  dig_room(200, 100);
  paint("stone", {0, 0, 43, 100});
  paint(fluid(), {0, 40, 40, 60});
  paint("air", {40, 50, 3, 1});
  come_to_rest();
  EXPECT_THAT(surface(0, 40), Each(testing::AnyOf(50, 51)));
}

TEST_P(Vessels, AWaterfallPlugsNoLeakBehindIt) {
  dig_room(300, 120);
  paint("stone", {0, 0, 41, 120});
  paint(fluid(), {0, 30, 40, 85});
  paint("air", {0, 115, 40, 5});
  for (const int y : {32, 60}) paint("air", {40, y, 1, 1});
  come_to_rest();
  EXPECT_THAT(surface(0, 40), Each(testing::AnyOf(32, 33)));
  EXPECT_LT(world_->terrain()->settled_tick, 2000U);
}

TEST_P(Vessels, PressurePassesNoThinWallAndNoStaircase) {
  dig_room(140, 70);
  paint("stone", {20, 0, 1, 70});
  paint(fluid(), {0, 0, 20, 65});
  for (int y = 0; y < 70; ++y) {
    paint("stone", {60 + y, y, 1, 1});
    if (y < 65) paint(fluid(), {61 + y, y, 79 - y, 1});
  }
  paint(fluid(), {21, 0, 39, 1});  // It touches the water beyond the staircase at a corner.
  const int held = count_in({0, 0, 20, 70});
  come_to_rest();
  EXPECT_EQ(count_in({0, 0, 20, 70}), held);
  EXPECT_THAT(surface(21, 39), Each(1));
}

TEST_P(Vessels, ItRunsAlongAnyFloorToAHoleAtTheFarEnd) {
  dig_room(400, 60);
  paint("stone", {0, 28, 390, 2});
  paint(fluid(), {0, 30, 40, 10});
  come_to_rest();
  EXPECT_LE(count_in({0, 30, 400, 30}), 2) << "a lone drop may stay at each end";
}

TEST_P(Vessels, APuddleOfOneLayerStaysAwayFromAnEdge) {
  dig_room(100, 20);
  paint("stone", {0, 9, 80, 1});
  paint(fluid(), {10, 10, 60, 1});
  world_->run(100);
  EXPECT_EQ(count_in({0, 10, 80, 1}), 60);
  EXPECT_EQ(world_->terrain()->awake_chunks, 0U);
}

TEST_P(Vessels, ADamBreakSlumpsAndIsLevelWithinFourHundredTicks) {
  for (std::uint32_t seed = 1; seed <= 3; ++seed) {
    dig_room(256, 256, 64, seed);
    paint(fluid(), {0, 0, 64, 128});
    world_->run(30);
    const int steepest =
        fluid() == "vapor" ? 80 : 32;  // A light gas frays, and what has come loose bears no pressure.
    const auto depth_at = [&](int x) { return count_in({x, 0, 1, 256}); };
    for (int x = 0; x + 16 < 256; ++x)
      EXPECT_LE(depth_at(x) - depth_at(x + 16), steepest) << "a cliff at " << x;
    EXPECT_GT(depth_at(0), depth_at(100) + 40);
    world_->run(370);
    EXPECT_THAT(surface(0, 256), Each(32));
  }
}

TEST_P(Vessels, AHigherReachFlowsFaster) {
  std::vector<std::uint64_t> ticks;
  for (const int reach : {2, 8, 24, 64}) {
    dig_room(128, 70, reach);
    paint(fluid(), {0, 0, 32, 64});
    come_to_rest();
    ticks.push_back(world_->terrain()->settled_tick);
  }
  for (std::size_t i = 1; i < ticks.size(); ++i)
    EXPECT_LT(ticks[i], 0.8 * static_cast<double>(ticks[i - 1])) << i;
}

TEST_P(Vessels, APourOnAShelfSplitsEvenly) {
  std::vector<int> leans;
  for (std::uint32_t seed = 1; seed <= 12; ++seed) {
    dig_room(192, 64, 64, seed);
    paint("stone", {61, 40, 70, 1});
    paint("stone", {95, 0, 2, 40});
    for (int tick = 0; tick < 400; ++tick) {
      paint(fluid(), {95, 63, 2, 1});
      world_->step();
    }
    leans.push_back(count_in({96, 0, 96, 64}) - count_in({0, 0, 96, 64}));
  }
  expect_no_lean(leans);
  EXPECT_THAT(leans, Each(testing::AllOf(testing::Gt(-80), testing::Lt(80))));
}

INSTANTIATE_TEST_SUITE_P(Of, Vessels, vessels_of(testing::Values("water", "fume", "vapor")), name_of_vessel);

int depth_of(const World& world, int x, const std::string& material) {
  int depth = 0;
  for (int y = 0; y < static_cast<int>(world.settings().height); ++y)
    depth += world.material_at(x, y).name == material ? 1 : 0;
  return depth;
}

TEST(Pressure, AWallOf1024SlumpsAndIsLevelWithinFifteenHundredTicks) {
  World world(box(1024, 1024));
  world.paint({.material = "water", .width = 512, .height = 1024});
  world.run(300);
  for (int x = 0; x + 64 < 1024; x += 64)
    EXPECT_LE(depth_of(world, x, "water") - depth_of(world, x + 64, "water"), 128) << x;
  world.run(1200);
  for (int x = 0; x < 1024; ++x) ASSERT_EQ(depth_of(world, x, "water"), 512) << x;
}

TEST(Pressure, OilEndsFlatOnWaterInAWidePoolAndSandUnderBoth) {
  World world(box(300, 150));
  world.paint({.material = "oil", .width = 60, .height = 50});
  world.paint({.material = "water", .x = 10, .y = 50, .width = 100, .height = 90});
  world.paint({.material = "sand", .x = 280, .y = 140, .width = 10, .height = 3});
  ASSERT_TRUE(settle(world, 5000));
  const Picture layers = picture_of(world, {0, 0}, 300, 150);
  EXPECT_THAT(std::span(layers).subspan(110, 9), Each(std::string(300, 'o')));
  EXPECT_THAT(std::span(layers).subspan(120, 20), Each(std::string(300, '~')));
  EXPECT_THAT(std::span(layers).first(109), Each(std::string(300, '.')));
}

TEST(Pressure, ADripIntoAnOceanWakesOnlyTheChunksAroundIt) {
  World world(box(4096, 1024,
                  "terrain.fill = [{ material = 'water', x = 0, y = 0, width = 4096, height = 960 },"
                  "{ material = 'water', x = 2000, y = 1000, width = 1, height = 1, every = 3 }]"));
  world.run(50);
  const std::uint64_t before = world.work().awake_chunk_ticks;
  world.run(2000);
  EXPECT_LT(world.work().awake_chunk_ticks - before, 2000U * 5);
  EXPECT_LE(depth_of(world, 2000, "water"), 960 + 20);
}

TEST(Pressure, TheWaterworksNeverRestOrOverflow) {
  World world(load_scenario("waterworks"));
  const std::uint64_t oil = count_of(world, "oil");
  for (int round = 0; round < 20; ++round) {
    world.run(1000);
    EXPECT_EQ(world.terrain()->settled_tick, world.tick());
    EXPECT_EQ(world.material_at(308, 103).name, "water") << "the siphon";
    EXPECT_EQ(world.material_at(120, 64).name, "air");
  }
  std::uint64_t in_its_tube = 0;
  for (int x = 151; x < 171; ++x) in_its_tube += depth_of(world, x, "oil");
  EXPECT_EQ(in_its_tube, oil);
}

}  // namespace
}  // namespace loam::test
