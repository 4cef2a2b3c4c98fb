#include "sim/io/picture/camera.hpp"
#include "sim/particles/terrain.hpp"
#include "tests/support/worlds.hpp"

namespace loam::test {
namespace {

TEST(Picture, ShowsCellsTheRightWayUp) {
  const World world(load_scenario("dam-break"));
  Camera camera(world, Viewport(world.settings(), {}, PixelSize{256, 256}), {});
  const Image& image = camera.take();
  EXPECT_GT(image(10, 200).blue, 150);
  EXPECT_LT(image(10, 50).blue, 50);
  EXPECT_LT(image(200, 200).blue, 50);
}

TEST(Picture, RedrawingWhatChangedEqualsDrawingAll) {
  for (const int pixels : {100, 640, 1500}) {
    World world(load_scenario("caverns"));
    const Viewport viewport(world.settings(), {}, PixelSize{pixels, pixels});
    TerrainPicture kept(*Simulation::of(world).terrain, viewport);
    const std::size_t all_tiles = kept.update();
    for (int frame = 0; frame < 4; ++frame) {
      world.run(60);
      kept.update();
      TerrainPicture fresh(*Simulation::of(world).terrain, viewport);
      fresh.update();
      ASSERT_TRUE(kept.image() == fresh.image()) << pixels;
    }
    ASSERT_TRUE(settle(world, 5000));
    kept.update();
    EXPECT_EQ(kept.update(), 0U);
    world.paint({.material = "lava", .x = 100, .y = 635});
    EXPECT_THAT(kept.update(), testing::AllOf(testing::Gt(0U), testing::Le(all_tiles / 2 + 1)));
  }
}

TEST(Picture, EachOptionChangesIt) {
  World world(load_scenario("terrarium"));
  world.run(300);
  const auto take = [&](std::optional<Region> region, PictureStyle style) {
    return Image(Camera(world, Viewport(world.settings(), region, PixelSize{512, 256}), style).take());
  };
  const Image plain = take({}, {});
  EXPECT_TRUE(plain == take({}, {}));
  EXPECT_FALSE(plain == take({}, {.color_by = ColorBy::sight}));
  EXPECT_FALSE(plain == take({}, {.show_awake = true}));
  EXPECT_FALSE(plain == take(Region{0, 0, 512, 256}, {}));
}

TEST(Picture, AHugeWorldIsScaledDown) {
  const Viewport viewport(load_scenario("default", {"world.width=1e7", "world.height=5e6"}), {}, {});
  EXPECT_EQ(std::pair(viewport.width(), viewport.height()), std::pair(1024, 512));
}

}  // namespace
}  // namespace loam::test
