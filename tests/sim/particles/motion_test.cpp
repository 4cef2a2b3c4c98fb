#include <algorithm>
#include <numeric>

#include "tests/support/worlds.hpp"

namespace loam::test {
namespace {

using testing::ElementsAre;

constexpr const char* gases = R"(
materials.vapor = { phase = "gas", density = 0.5, glyph = "v" }
materials.fume = { phase = "gas", density = 5, glyph = "f" }
materials.twin = { phase = "liquid", density = 1000, glyph = "t" }
)";

class Particles : public Stage {
 protected:
  // Where it comes to rest. Every tick conserves every material.
  Picture settled(const Picture& picture, std::uint32_t seed = 1) {
    World world = stage(picture, gases, seed);
    while (world.terrain()->awake_chunks > 0 && world.tick() < 3000) {
      world.step();
      EXPECT_EQ(describe(world.validate()), "");
    }
    EXPECT_EQ(world.terrain()->awake_chunks, 0U);
    return view(world);
  }
};

std::ptrdiff_t glyphs_in(const std::string& row, char glyph) { return std::ranges::count(row, glyph); }

TEST_P(Particles, PassesNoThinWallOrFloor) {
  const Picture picture{"...#~~~#...", "...#sss#...", "...#####...",
                        "...#vvv#...", "...#####...", "..........."};
  EXPECT_EQ(settled(picture), picture);
}

TEST_P(Particles, PassesNoStaircaseThatTouchesOnlyAtCorners) {
  for (const Picture& picture : {Picture{"#~~~~~", ".#~~~~", "..#~~~", "...#ss", "....#s", ".....#"},
                                 Picture{"sssss#", "ssss#.", "sss#..", "LL#...", "L#....", "#....."},
                                 Picture{".....#", "....#v", "...#vv", "..#vvv", ".#vvvv", "#vvvvv"}}) {
    const Picture after = settled(picture);
    for (std::size_t y = 0; y < picture.size(); ++y) {
      for (std::size_t x = 0; x < picture[y].size(); ++x) EXPECT_EQ(after[y][x] == '.', picture[y][x] == '.');
    }
  }
}

TEST_P(Particles, FallOneCellATickWithinThreePercent) {
  Picture picture(121, "..");
  picture[0] = "s~";
  World world = stage(picture);
  world.run(100);
  const Picture now = view(world);
  EXPECT_THAT(std::ranges::find(now, "s~") - now.begin(), testing::AllOf(testing::Ge(100), testing::Le(103)));
}

TEST_P(Particles, ALightGasRisesByAtMostOneCellATick) {
  Picture picture(21, ".");
  picture.back() = "v";
  World world = stage(picture, gases);
  for (std::ptrdiff_t tick = 1; tick <= 25; ++tick) {
    world.step();
    const Picture now = view(world);
    ASSERT_GE(std::ranges::find(now, "v") - now.begin(), 20 - tick);
  }
  EXPECT_EQ(view(world).front(), "v");
}

TEST_P(Particles, GasesLayerAroundAir) {
  EXPECT_THAT(settled({"ffff", "....", "....", "vvvv"}), ElementsAre("vvvv", "....", "....", "ffff"));
}

TEST_P(Particles, TwoParticlesRacingForOneCellBothSurvive) {
  for (std::uint32_t seed = 1; seed <= 10; ++seed)
    EXPECT_THAT(settled({"s.s", "#.#"}, seed), ElementsAre(testing::AnyOf("s..", "..s"), "#s#"));
}

TEST_P(Particles, SixtyFourDropsMakeTwoFlatRowsAndOneMoreLiesOnTop) {
  Picture picture(16, "~~~~" + std::string(28, '.'));
  Picture level(14, std::string(32, '.'));
  level.resize(16, std::string(32, '~'));
  EXPECT_EQ(settled(picture), level);

  picture[0][9] = '~';
  const Picture after = settled(picture);
  EXPECT_EQ(glyphs_in(after[13], '~'), 1);
  EXPECT_THAT(std::span(after).last(2), testing::Each(level.back()));
}

TEST_P(Particles, OilEndsFlatOnWaterAndSandUnderBoth) {
  const Picture after = settled(
      {"ssssssssssss", "~~~~~~~~~~~~", "oooooo~~~~~~", "oooooo~~~~~~", "............", "............"});
  EXPECT_THAT(after, ElementsAre("............", "............", "oooooooooooo", "~~~~~~~~~~~~",
                                 "~~~~~~~~~~~~", "ssssssssssss"));
}

TEST_P(Particles, SandHeapsWithSlopesOfOneInOne) {
  const Picture picture(30, "..........s..........");
  const Picture after = settled(picture);
  std::vector<int> heights(21);
  for (const std::string& row : after) {
    for (std::size_t x = 0; x < row.size(); ++x) heights[x] += row[x] == 's' ? 1 : 0;
  }
  EXPECT_GE(heights[10], 4);
  for (std::size_t x = 1; x < heights.size(); ++x) EXPECT_LE(std::abs(heights[x] - heights[x - 1]), 1) << x;
}

TEST_P(Particles, EqualDensitiesNeverTradePlaces) {
  const Picture picture{"t~t~", "~t~t", "tt~~", "~~tt"};
  EXPECT_EQ(settled(picture), picture);
}

TEST_P(Particles, ALoneDropOnAFloorStaysPut) {
  const Picture picture{".......", "...~..."};
  EXPECT_EQ(settled(picture), picture);
}

class Pours : public Particles {
 protected:
  static constexpr int poured_rows = 60;

  // For each of many seeds, how many more particles lie right of the spout than left of it.
  std::vector<double> leans_of(const std::string& spout) {
    const std::string margin(30, '.');
    Picture picture(poured_rows, margin + spout + margin);
    picture.resize(70, std::string(picture[0].size(), '.'));
    std::vector<double> leans;
    for (std::uint32_t seed = 1; seed <= 60; ++seed) {
      World world = stage(picture, "", seed);
      world.run(80);
      double& lean = leans.emplace_back();
      for (const std::string& row : view(world)) {
        lean += static_cast<double>(glyphs_in(row.substr(margin.size() + spout.size()), spout[0]) -
                                    glyphs_in(row.substr(0, margin.size()), spout[0]));
      }
    }
    return leans;
  }
};

INSTANTIATE_TEST_SUITE_P(Everywhere, Pours, every_place(), name_of_place);

TEST_P(Pours, ASymmetricOneDriftsNeitherWay) {
  for (const std::string spout : {"s..s", "~..~", "~~"}) {
    const std::vector<double> leans = leans_of(spout);
    const double spread = std::sqrt(std::inner_product(leans.begin(), leans.end(), leans.begin(), 0.0));
    EXPECT_LT(std::abs(std::accumulate(leans.begin(), leans.end(), 0.0)), 3 * spread) << spout;
  }
}

// It cannot lie on a border, only beside it, where the moves to one side are deferred.
TEST_P(Pours, AThreadLeansByUnderFivePercent) {
  for (const std::string spout : {"s", "~"}) {
    const std::vector<double> leans = leans_of(spout);
    const double mean = std::accumulate(leans.begin(), leans.end(), 0.0) / static_cast<double>(leans.size());
    EXPECT_LT(std::abs(mean), 0.05 * poured_rows) << spout;
  }
}

TEST_P(Particles, AnEditWakesWhatItTouchesAndOnlyChangesRaiseVersions) {
  World world = stage({"s~", "##", "..", ".."});
  ASSERT_TRUE(settle(world, 10));
  SeenChunks seen;
  world.changed_chunks(seen);
  world.paint({.material = "stone", .width = 10, .height = 10});
  world.run(50);
  EXPECT_THAT(world.changed_chunks(seen), testing::IsEmpty());

  draw(world, {corner().x, corner().y + 2}, {".."});
  ASSERT_TRUE(settle(world, 20));
  EXPECT_EQ(view(world).back().size() - glyphs_in(view(world).back(), '.'), 2U);
  EXPECT_THAT(world.changed_chunks(seen), testing::SizeIs(testing::AllOf(testing::Ge(1U), testing::Le(4U))));
}

INSTANTIATE_TEST_SUITE_P(Everywhere, Particles, every_place(), name_of_place);

// The depth of water in each column.
std::pair<int, int> least_and_most_depth(const World& world) {
  const auto width = static_cast<int>(world.settings().width);
  std::vector<int> depths(width);
  for (const std::string& row : picture_of(world, {0, 0}, width, static_cast<int>(world.settings().height))) {
    for (int x = 0; x < width; ++x) depths[x] += row[x] == '~' ? 1 : 0;
  }
  return {std::ranges::min(depths), std::ranges::max(depths)};
}

TEST(Water, ADamBreakIsLevelWithinAThousandTicks) {
  for (int seed = 1; seed <= 5; ++seed) {
    World world(load_scenario("dam-break", {"seed=" + std::to_string(seed)}));
    world.run(1000);
    EXPECT_EQ(least_and_most_depth(world), std::pair(32, 32)) << seed;
  }
}

TEST(Water, APoolOfAnyWidthEndsLevelWithinOneCell) {
  for (const int width : {33, 64, 129, 700, 2000}) {
    for (const int x : {0, width / 2, width - 30}) {
      World world(box(width, 100));
      world.paint({.material = "water", .x = std::min(x, width - 30), .width = 30, .height = 100});
      ASSERT_TRUE(settle(world, 100'000)) << width;
      const auto [least, most] = least_and_most_depth(world);
      EXPECT_LE(most - least, 1) << width << ' ' << x;
    }
  }
}

TEST(Water, RainFallsThroughBordersWithoutPilingUp) {
  World world(box(128, 640));
  world.paint({.material = "water", .y = 512, .width = 128, .height = 128, .fraction = 0.5});
  const auto mean_height = [&] {
    const Picture picture = picture_of(world, {0, 0}, 128, 640);
    double sum = 0;
    for (std::size_t row = 0; row < picture.size(); ++row) {
      sum += static_cast<double>((640 - row) * glyphs_in(picture[row], '~'));
    }
    return sum / static_cast<double>(count_of(world, "water"));
  };
  const double start = mean_height();
  // How full the rows on both sides of one border are, while all the rain passes.
  std::array<std::ptrdiff_t, 8> passing{};
  while (world.tick() < 400) {
    world.step();
    const Picture rows = picture_of(world, {0, 316}, 128, 8);
    for (std::size_t row = 0; row < rows.size(); ++row) passing[row] += glyphs_in(rows[row], '~');
  }
  EXPECT_THAT(passing, testing::Each(testing::Le(1.03 * static_cast<double>(count_of(world, "water")))));
  EXPECT_NEAR(start - mean_height(), 400, 0.03 * 400);
}

}  // namespace
}  // namespace loam::test
