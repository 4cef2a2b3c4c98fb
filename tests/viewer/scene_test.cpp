#include "viewer/scene.hpp"

#include <nlohmann/json.hpp>

#include "core/dice.hpp"
#include "tests/support/worlds.hpp"
#include "viewer/frame_writer.hpp"

namespace loam::viewer {
namespace {

TEST(Scene, ShowsTheCellAtTheCenterOfEachSquareOfAnyWindow) {
  const World world(load_scenario("caverns", {"world.width=333", "world.height=205"}));
  const Frame frame = world.frame();
  const auto palette = frame.chunks().front().palette;
  for (int seed = 0; seed < 40; ++seed) {
    const Dice dice(seed);
    const Region region{dice.with(0).unit() * 400 - 80, dice.with(1).unit() * 280 - 80,
                        81 + dice.with(2).unit() * 300, 81};
    const Raster cells = Scene(world, {region, 0.3 * dice.between(1, 30)}).cells;
    const Grid& grid = cells.grid;
    ASSERT_LE(grid.left, std::max(region.x, 0.0)) << seed;
    ASSERT_GE(grid.left + grid.columns * grid.step, std::min(region.x + region.width, 333.0)) << seed;
    for (int square = 0; square < std::ssize(cells.values); ++square) {
      const auto [row, column] = std::div(square, grid.columns);
      const int x = std::min(332, static_cast<int>(grid.left + (column + 0.5) * grid.step));
      const int y = std::min(204, static_cast<int>(grid.bottom + (row + 0.5) * grid.step));
      ASSERT_EQ(palette[cells.values[square]].name, world.material_at(x, y).name) << seed;
    }
  }
}

TEST(Scene, HoldsThoseInViewAndTheRangeOfAll) {
  World world(test::barren({"world.width=1e6", "world.height=1e6"}));
  world.add_organisms(std::array{Newcomer{.position = {1000, 2000}, .energy = 10},
                                 Newcomer{.position = {9e5, 9e5}, .energy = 70}});
  const Scene scene(world, {{900, 1900, 200, 200}, 0.5, "energy"});
  ASSERT_EQ(scene.sprites.size(), 1U);
  EXPECT_EQ(scene.life.left + scene.sprites[0].spot.column * scene.life.step, 1000);
  EXPECT_EQ(scene.life.bottom + scene.sprites[0].spot.row * scene.life.step, 2000);
  EXPECT_EQ(std::pair(scene.values->low, scene.values->high), std::pair(10.0, 70.0));
  EXPECT_EQ(Scene(world, {{-9e9, 0, 1, 1}, 1}).sprites.size(), 0U);
}

TEST(Scene, HasTheChosenStateOfThoseWhoHaveItAndKeepsALatticeApart) {
  const World world(parse_scenario(R"(
    world = { width = 10, height = 10 }
    species.ant = { initial_count = 1, behavior = "rules" }
    species.tree = { initial_count = 2, behavior = "rules", exclusive = true, state = { old = false, Rings = -3 } })"));
  const Scene scene(world, {{0, 0, 10, 10}, 0.01, "Rings"});
  ASSERT_EQ(scene.sprites.size(), 1U);
  ASSERT_EQ(scene.exclusives.size(), 2U);
  EXPECT_TRUE(std::isnan(scene.sprites[0].value));
  EXPECT_TRUE(scene.has_neutrals);
  EXPECT_EQ(std::pair(scene.values->low, scene.values->high), std::pair(-3.0, -3.0));
  EXPECT_EQ(scene.lattice, (Grid{.columns = 10, .rows = 10}));
  EXPECT_FALSE(Scene(world, {{0, 0, 10, 10}, 1, "of another world"}).color_by);
}

TEST(Grid, IsBoundedWhateverIsAskedFor) {
  for (const double side : {1e-20, 100.0, 1e12}) {
    const Grid grid = Grid::over({-1e14, -1e14, 2e14, 2e14}, 1e-40, {.width = side, .height = side});
    EXPECT_LE(grid.size(), 2'500'000U);
    EXPECT_GT(grid.size(), 500'000U);
  }
}

TEST(Runs, SayOnlyWhatHasChanged) {
  Raster earlier(Grid{.columns = 100, .rows = 3});
  Raster later = earlier;
  later.values[200] = later.values[201] = 7;
  const auto runs = [&] {
    std::string bytes;
    write_runs(later, earlier, bytes);
    return std::vector<std::uint8_t>(bytes.begin(), bytes.end());
  };
  EXPECT_THAT(runs(), testing::ElementsAre(200, 1, 255, 2, 7, 98, 255));
  earlier.grid.left = 64;
  EXPECT_THAT(runs(), testing::ElementsAre(200, 1, 0, 2, 7, 98, 0));
}

TEST(FrameWriter, NeedsNoMoreBytesForACrowdThanThePageHasPixelsFor) {
  const World world(load_scenario("flock"));
  const std::string frame = FrameWriter().write(Scene(world, {{0, 0, 400, 400}, 4}), {});
  EXPECT_LT(frame.size(), 2U * 100 * 100 + 500);
}

}  // namespace
}  // namespace loam::viewer
