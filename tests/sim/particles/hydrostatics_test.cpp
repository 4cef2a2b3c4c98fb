// Liquids that weigh on each other, and siphons.

#include "core/dice.hpp"
#include "tests/sim/particles/vessels.hpp"

namespace loam::test {
namespace {

using testing::AllOf;
using testing::Each;
using testing::Ge;
using testing::Le;

auto within_one_of(int height) { return Each(AllOf(Ge(height - 1), Le(height + 1))); }

class Hydrostatics : public Vessels {
 protected:
  static std::string half() { return "half_" + fluid(); }
  static std::string quarter() { return "quarter_" + fluid(); }

  // The wall between its arms is one cell thick, and starts at a height of 2.
  void build_u_tube(int left, int right, int depth, int height = 150) {
    dig_room(left + 1 + right, height);
    paint(fluid(), {0, 0, left + 1 + right, depth});
    paint("stone", {left, 2, 1, height - 2});
  }
  // A tank of 40 stands on a rock of 30, and is 40 deep. A full pipe leads from 10 above its floor, over its
  // rim and down to the outlet.
  void build_siphon(int bore, int outlet) {
    dig_room(300, 100);
    paint("stone", {0, 0, 40, 30});
    paint(fluid(), {0, 30, 40, 40});
    paint("stone", {39 - bore, 40, bore + 1, 41 + bore});
    paint("stone", {40, outlet, bore + 3, 81 + bore - outlet});
    paint("stone", {40, 0, 1, outlet});
    paint(fluid(), {40 - bore, 40, bore, 40});
    paint(fluid(), {40 - bore, 80, 2 * bore + 2, bore});
    paint(fluid(), {42, outlet, bore, 80 - outlet});
  }
};

TEST_P(Hydrostatics, ACoverOnOneArmPushesDownAsMuchAsItWeighs) {
  for (const int arm : {1, 3, 20, 100}) {
    build_u_tube(arm, arm, 30);
    paint(half(), {0, 30, arm, 60});
    come_to_rest();
    EXPECT_THAT(surface(0, arm), within_one_of(15)) << arm;
    EXPECT_THAT(surface(arm + 1, arm), within_one_of(45)) << arm;
    EXPECT_LE(spread_of(surface(0, arm)), 1) << arm;
    EXPECT_EQ(count_in({0, 0, arm, 150}, half()), 60 * arm);
  }
}

TEST_P(Hydrostatics, AFewCellsInANarrowTubeWeighToo) {
  build_u_tube(1, 1, 6);
  paint(half(), {0, 6, 1, 12});
  come_to_rest();
  EXPECT_NEAR(surface(2, 1)[0] - surface(0, 1)[0], 6, 2);
}

TEST_P(Hydrostatics, CoversOnBothArmsPushAgainstEachOtherAndStayApart) {
  build_u_tube(10, 30, 40);
  paint(half(), {0, 40, 10, 70});
  paint(quarter(), {11, 40, 30, 60});
  come_to_rest();
  EXPECT_THAT(surface(0, 10), within_one_of(25));
  EXPECT_THAT(surface(11, 30), within_one_of(45));
  EXPECT_EQ(count_in({0, 0, 10, 150}, half()), 700);
  EXPECT_EQ(count_in({11, 0, 30, 150}, quarter()), 1800);
}

TEST_P(Hydrostatics, WhatIsPouredOnTopOfAStackIsFeltChunksBelow) {
  build_u_tube(8, 8, 70, 400);
  paint(half(), {0, 70, 8, 160});
  come_to_rest();
  EXPECT_THAT(surface(0, 8), within_one_of(30));
  paint(quarter(), {0, 200, 8, 160});
  come_to_rest();
  EXPECT_THAT(surface(0, 8), within_one_of(10));
  paint("air", {0, 171, 8, 229});
  come_to_rest();
  EXPECT_THAT(surface(0, 8), within_one_of(30));
}

// The chamber's roof bears most of the cover's column, and yet its full height counts.
TEST_P(Hydrostatics, ACoverInANarrowNeckPressesOnAWideChamber) {
  for (const int depth : {30, 100}) {
    build_u_tube(20, 20, 30, 300);
    paint(fluid(), {21, 30, 20, depth - 29});
    paint(half(), {0, 30, 20, 10});
    paint("stone", {2, 40, 18, 260});
    paint(half(), {0, 40, 2, 60});
    come_to_rest();
    const int interface = surface(10, 1)[0];
    const int cover = count_in({0, 0, 1, 300}, half());
    EXPECT_LE(spread_of(surface(0, 20)), 1);
    EXPECT_NEAR(surface(30, 1)[0], interface + cover / 2.0, 2) << depth;
    EXPECT_EQ(count_in({0, 0, 20, 300}, half()), 320);
  }
}

TEST_P(Hydrostatics, ACoverThatReachesTheBendGoesRoundIt) {
  build_u_tube(10, 10, 10);
  paint(half(), {0, 10, 10, 80});
  come_to_rest();
  const int beyond = count_in({11, 0, 10, 150}, half()) / 10;
  EXPECT_NEAR(beyond, 24, 3);
  EXPECT_THAT(surface(0, 10), within_one_of(2));
}

TEST_P(Hydrostatics, ATrappedCoverIsNotSqueezedOut) {
  build_u_tube(10, 10, 20);
  paint(half(), {0, 20, 10, 10});
  paint("stone", {0, 30, 10, 1});
  paint(fluid(), {11, 20, 10, 100});
  come_to_rest();
  EXPECT_EQ(count_in({0, 20, 10, 10}, half()), 100);
}

TEST_P(Hydrostatics, ATankLeaksUnderItsCoverEvenIfSealed) {
  for (const int cover : {10, 30}) {
    dig_room(200, 100);
    paint("stone", {0, 0, 43, 100});
    paint("air", {0, 40, 40, 60});
    paint(fluid(), {0, 40, 40, 30});
    paint(half(), {0, 70, 40, cover});
    paint("air", {40, 50, 3, 1});
    come_to_rest();
    EXPECT_THAT(surface(0, 40), within_one_of(50)) << cover;
    EXPECT_LE(count_in({0, 52, 40, 48}, half()), 0) << cover;
  }
}

TEST_P(Hydrostatics, AnyMixInAnyRocksComesToRest) {
  for (std::uint32_t seed = 1; seed <= 6; ++seed) {
    dig_room(90, 90, 64, seed);
    for (int i = 0; i < 40; ++i) {
      const auto draw = [&](int key, int most) {
        return Dice(seed).with(offset().x, i, key).between(1, most);
      };
      const std::array<std::string, 3> kinds{fluid(), half(), quarter()};
      if (i < 12) paint(kinds[i % 3], {draw(0, 60), draw(1, 60), draw(2, 30), draw(3, 30)});
      if (i >= 12)
        paint("stone", {draw(0, 60) + i % 2 * 15, draw(1, 60), i % 2 == 0 ? draw(2, 30) : 1,
                        i % 2 == 0 ? 1 : draw(3, 30)});
    }
    come_to_rest();
  }
}

TEST_P(Hydrostatics, ASiphonIntoTheOpenDrainsItsTankToTheInlet) {
  for (const int bore : {1, 3, 5}) {
    build_siphon(bore, 20);
    come_to_rest();
    EXPECT_THAT(surface(0, 30), within_one_of(40)) << bore;
  }
}

TEST_P(Hydrostatics, ASiphonStopsWhenItsTankIsDownToTheOutlet) {
  build_siphon(2, 55);
  come_to_rest();
  EXPECT_THAT(surface(0, 30), Each(AllOf(Ge(55), Le(59))));
}

TEST_P(Hydrostatics, ASiphonRunsUnderACover) {
  build_siphon(2, 20);
  paint(half(), {0, 70, 37, 4});
  come_to_rest();
  EXPECT_THAT(surface(0, 30), Each(Le(42)));
}

TEST_P(Hydrostatics, NoSiphonRunsWithAHighOutletAHoleOrADryPipe) {
  const auto expect_none = [&](const char* why) {
    come_to_rest();
    EXPECT_THAT(surface(0, 30), Each(Ge(69))) << why;
  };
  build_siphon(3, 74);
  expect_none("a high outlet");
  build_siphon(3, 20);
  paint("air", {45, 76, 1, 1});
  expect_none("a hole on the way down");
  build_siphon(3, 20);
  paint("air", {36, 76, 1, 1});
  expect_none("a hole on the way up");
  build_siphon(3, 20);
  paint("air", {42, 20, 3, 63});
  expect_none("a dry pipe");
}

INSTANTIATE_TEST_SUITE_P(Of, Hydrostatics, vessels_of(testing::Values("water", "fume")), name_of_vessel);

TEST(Oil, ThirtyCellsOfItWeighAsMuchAsTwentySevenOfWater) {
  World world(box(24, 60));
  world.paint({.material = "water", .width = 24, .height = 20});
  world.paint({.material = "stone", .x = 10, .y = 4, .width = 4, .height = 56});
  world.paint({.material = "oil", .y = 20, .width = 10, .height = 30});
  ASSERT_TRUE(settle(world, 200));
  EXPECT_THAT(picture_of(world, {9, 6}, 6, 2), testing::ElementsAre("o####~", "~####~"));
  EXPECT_THAT(picture_of(world, {9, 32}, 6, 2), testing::ElementsAre("o####.", "o####~"));
}

}  // namespace
}  // namespace loam::test
