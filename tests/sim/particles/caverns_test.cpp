#include <fmt/format.h>

#include "tests/support/worlds.hpp"

namespace loam::test {
namespace {

Settings caverns(int width, int height, const std::vector<std::string>& settings = {}) {
  std::vector<std::string> changes{fmt::format("world.width={}", width),
                                   fmt::format("world.height={}", height)};
  for (const std::string& setting : settings) changes.push_back("terrain.caverns." + setting);
  return load_scenario("caverns", changes);
}

TEST(Caverns, AreTheSameAtAnyThreadCountAndForAnyShape) {
  for (const auto& [width, height] :
       {std::pair(640, 640), std::pair(333, 71), std::pair(65, 500), std::pair(1, 1)}) {
    const World alone(caverns(width, height), {.threads = 1});
    EXPECT_EQ(describe(alone.validate()), "");
    EXPECT_EQ(World(caverns(width, height), {.threads = 3}).snapshot(), alone.snapshot());
    EXPECT_EQ(
        Simulation::start({caverns(width, height)}, {.schedule = jobs::Schedule::shuffled}).state_hash(),
        alone.state_hash());
  }
}

TEST(Caverns, WithoutCavesHaveNoGapsAndEachLayerAtItsDepth) {
  const World world(caverns(300, 420, {"caves=false"}));
  for (int x = 0; x < 300; ++x) {
    int top = 419;
    while (world.material_at(x, top).name == "air") --top;
    ASSERT_NEAR(top, 0.95 * 420, 11);
    for (int depth = 0; depth <= top; ++depth) {
      const std::string& name = world.material_at(x, top - depth).name;
      const bool is_ore = (name == "gold" && depth >= 21) || (name == "ruby" && depth >= 80 && depth <= 150);
      ASSERT_TRUE(name == (depth < 12 ? "dirt" : "stone") || is_ore) << name << " at depth " << depth;
    }
  }
  EXPECT_NEAR(static_cast<double>(count_of(world, "ruby")), 0.003 * 71 * 300, 25);
}

TEST(Caverns, OreIsAsCommonOnChunkBordersAsInside) {
  const World world(caverns(1280, 1280, {"caves=false", "surface=1", "roll=0", "gold_from=0"}));
  std::array<double, 2> gold{};
  std::array<double, 2> cells{};
  for (int y = 1; y < 1279; ++y) {
    for (int x = 1; x < 1279; ++x) {
      const std::size_t on_border = (x + 1) % 64 < 2 || (y + 1) % 64 < 2 ? 1 : 0;
      ++cells[on_border];
      gold[on_border] += world.material_at(x, y).name == "gold" ? 1 : 0;
    }
  }
  EXPECT_NEAR(gold[0] / cells[0], 0.066, 0.004);
  EXPECT_NEAR(gold[1] / cells[1], gold[0] / cells[0], 0.005);
}

TEST(Caverns, OreNeverLandsInAir) {
  const World bare(caverns(200, 200, {"gold_chance=0", "ruby_chance=0"}));
  const World rich(caverns(200, 200, {"gold_chance=0.9", "gold_from=0", "ruby_chance=0.5", "ruby_from=0"}));
  for (const char* material : {"air", "water", "sand", "lava"})
    EXPECT_EQ(count_of(rich, material), count_of(bare, material));
}

TEST(Caverns, ASmallOneLooksLikeThis) {
  const World world(
      caverns(70, 24, {"surface=0.9", "roll=3", "dirt_depth=2", "gold_from=4", "cave_size=16"}));
  const Picture expected{
      "......................................................................",
      "......................................................................",
      "dddd..................................................................",
      "ddddddd.......dddddddddddddddd..dddddddddddd..dddddddddddd............",
      "####dddd.....dddddddddddddddddd.dddddddddddd..dddddddddddddddddddddddd",
      "#########.....#################..###########..############dddddddddddd",
      "#########......################..###...#####.#########################",
      "#########.......##g############.........#####.###...##################",
      "#########........#gg##########............##.........##############g##",
      "##########.###.#.############.........................############ggg#",
      ".##############..g#########....##.....................################",
      "..#############.##gg#######...........................#####gg#########",
      ".#########.###..#############.........................####gg##########",
      "##########..#...###.......####........................################",
      "##########..........................................................##",
      "###########.ssssssssssssssssss....................#####...g####gg###..",
      "~g#####g####sssssssssssss#####gg#...............#########g######g####.",
      "~#g#####g####ss..##############g#.............##########g########g###.",
      "#g########g###...################.............#######################~",
      "#ggg######g###...################....##.#g##...#######################",
      "##g#############..#####g#########....#####g##..##############g########",
      "#################...##gg########...#######g##...#############gg######~",
      "###################...########...##########g#...#####################~",
      "####################...#######..############.....#####################",
  };
  EXPECT_EQ(picture_of(world, {0, 0}, 70, 24), expected);
}

TEST(Caverns, TheBuiltInHasEverythingAndComesToRest) {
  for (int seed = 1; seed <= 5; ++seed) {
    World world(load_scenario("caverns", {"seed=" + std::to_string(seed)}));
    for (const char* material : {"water", "sand", "oil", "acid", "lava", "gold", "ruby"})
      EXPECT_TRUE(seed > 1 || count_of(world, material) > 0) << material;
    EXPECT_TRUE(settle(world, world.settings().ticks)) << seed;
  }
}

}  // namespace
}  // namespace loam::test
