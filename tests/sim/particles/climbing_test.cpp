// The promise that no liquid climbs in a stream of sand, which seeping and ejection keep between them.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "tests/support/worlds.hpp"

namespace loam::test {
namespace {

struct Pour {
  int width;  // Of the world.
  int stream;
  int left;
  std::string liquid = "water";
  std::string more;
};

class Streams : public testing::TestWithParam<Pour> {};

int height_above_all(const World& world, const std::string& material) {
  for (int y = static_cast<int>(world.settings().height); y > 0; --y) {
    for (int x = 0; x < static_cast<int>(world.settings().width); ++x) {
      if (world.material_at(x, y - 1).name == material) return y;
    }
  }
  return 0;
}

// The heap is the one of 45 degrees that the grains would make, but for those still in the stream above it.
TEST_P(Streams, LiftNoLiquidFarAboveThePondOrTheHeap) {
  const auto& [width, stream, left, liquid, more] = GetParam();
  constexpr int height = 400;
  World world(box(width, height, more));
  world.paint({.material = liquid, .width = width, .height = 20});
  while (world.tick() < 1400) {
    world.paint({.material = "sand", .x = left, .y = height - 1, .width = stream});
    world.step();
    if (world.tick() % 10 != 0) continue;
    const int highest = height_above_all(world, liquid);
    const double heaped =
        std::max(0.0, static_cast<double>(count_of(world, "sand")) - stream * (height - highest));
    const double heap = heaped < width * width / 4.0 ? std::sqrt(heaped) : heaped / width + width / 4.0;
    ASSERT_LT(highest, 40 + std::max(20.0, heap)) << "at tick " << world.tick();
  }
}

INSTANTIATE_TEST_SUITE_P(
    Of, Streams,
    testing::Values(Pour{60, 1, 30}, Pour{60, 8, 26}, Pour{130, 8, 60},
                    Pour{160, 30, 50, "water", "materials.water.reach = 0"}, Pour{400, 100, 140},
                    Pour{400, 100, 0}, Pour{400, 100, 300}, Pour{500, 160, 170, "oil"},
                    Pour{500, 161, 129, "fume", "materials.fume = { phase = 'gas', density = 5 }"},
                    Pour{600, 300, 150}, Pour{1500, 1000, 250}),
    [](const auto& it) { return fmt::format("{}_wide_at_{}", it.param.stream, it.param.left); });

class BuriedDroplets : public Stage {};

TEST_P(BuriedDroplets, FallWithTheirBlock) {
  const Picture block{"..sssssssssssssss..", "..sssssss~sssssss..", "..sssssssssssssss.."};
  Picture picture = block;
  picture.resize(40, std::string(19, '.'));
  World world = stage(picture);
  world.run(30);
  EXPECT_EQ(picture_of(world, {corner().x, corner().y + 7}, 19, 3), block);
}

TEST_P(BuriedDroplets, RiseThroughAHeapAtRestAndLeaveByNoFace) {
  Picture heap;
  for (std::size_t row = 0; row < 20; ++row)
    heap.push_back(std::string(30 - row, '.') + std::string(21 + 2 * row, 's') + std::string(30 - row, '.'));
  Picture before = heap;
  before.back()[40] = '~';
  heap.front()[40] = '~';
  World world = stage(before);
  ASSERT_TRUE(settle(world, 500));
  EXPECT_EQ(view(world), heap);
}

INSTANTIATE_TEST_SUITE_P(Everywhere, BuriedDroplets, every_place(), name_of_place);

}  // namespace
}  // namespace loam::test
