#include <algorithm>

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

TEST_P(Particles, ABlockFallsWholeByACellATick) {
  const Picture block(20, "..ssss~~~~ffffoo..");
  const auto at_height = [&](int rows_above) {
    Picture picture(120, std::string(18, '.'));
    std::ranges::copy(block, picture.begin() + rows_above);
    return picture;
  };
  World world = stage(at_height(0), gases);
  for (int tick = 1; tick <= 99; ++tick) {
    world.step();
    ASSERT_EQ(view(world), at_height(tick));
  }
}

TEST_P(Particles, ABlockThatLosesItsShelfFallsWholeAtOnce) {
  Picture picture(100, "ss");
  picture.resize(101, "##");
  picture.resize(120, "..");
  World world = stage(picture);
  ASSERT_TRUE(settle(world, 10));
  draw(world, {corner().x, corner().y + 19}, {".."});
  world.run(10);
  Picture fallen(120, "..");
  std::fill_n(fallen.begin() + 10, 100, "ss");
  EXPECT_EQ(view(world), fallen);
}

TEST_P(Particles, EachRowOfALightGasRisesByACellATick) {
  Picture picture(100, std::string(60, '.'));
  std::fill_n(picture.end() - 20, 20, std::string(25, '.') + std::string(10, 'v') + std::string(25, '.'));
  World world = stage(picture, gases);
  for (int tick = 1; tick <= 80; ++tick) {
    world.step();
    const Picture now = view(world);
    for (int row = 80 - tick; row < 100 - tick; ++row) ASSERT_EQ(glyphs_in(now[row], 'v'), 10) << tick;
  }
}

TEST_P(Particles, ADenseStreamStaysAStreamAboveItsHeap) {
  World world = stage(Picture(120, std::string(101, '.')));
  for (int tick = 0; tick < 200; ++tick) {
    draw(world, {corner().x + 48, corner().y + 119}, {"sssss"});
    world.step();
  }
  const Picture now = view(world);
  EXPECT_THAT(std::span(now).subspan(1, 70),
              testing::Each(std::string(48, '.') + "sssss" + std::string(48, '.')));
  EXPECT_GT(glyphs_in(now.back(), 's'), 25);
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
  EXPECT_GE(std::ranges::max(heights), 4);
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
  // For each of many seeds, how many more particles lie right of the spout than left of it.
  std::vector<int> leans_of(const std::string& spout) {
    const std::string margin(30, '.');
    Picture picture(60, margin + spout + margin);
    picture.resize(70, std::string(picture[0].size(), '.'));
    if (spout[0] == 'v') std::ranges::reverse(picture);
    std::vector<int> leans;
    for (std::uint32_t seed = 1; seed <= 100; ++seed) {
      World world = stage(picture, gases, seed);
      world.run(80);
      int& lean = leans.emplace_back();
      for (const std::string& row : view(world)) {
        lean += static_cast<int>(glyphs_in(row.substr(margin.size() + spout.size()), spout[0]) -
                                 glyphs_in(row.substr(0, margin.size()), spout[0]));
      }
    }
    return leans;
  }
};

INSTANTIATE_TEST_SUITE_P(Everywhere, Pours, every_place(), name_of_place);

TEST_P(Pours, ASymmetricOneDriftsNeitherWay) {
  for (const std::string spout : {"s", "s..s", "~", "~..~", "~~", "v", "vv", "ff"}) {
    SCOPED_TRACE(spout);
    expect_no_lean(leans_of(spout));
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
  ASSERT_TRUE(settle(world, 50));
  EXPECT_EQ(view(world).back().size() - glyphs_in(view(world).back(), '.'), 2U);
  EXPECT_THAT(world.changed_chunks(seen), testing::SizeIs(testing::AllOf(testing::Ge(1U), testing::Le(4U))));
}

INSTANTIATE_TEST_SUITE_P(Everywhere, Particles, every_place(), name_of_place);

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
  EXPECT_THAT(passing, testing::Each(count_of(world, "water")));
  EXPECT_NEAR(start - mean_height(), 400, 1e-9);
}

}  // namespace
}  // namespace loam::test
