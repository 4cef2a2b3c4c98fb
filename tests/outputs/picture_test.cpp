#include "outputs/pictures/camera.hpp"
#include "tests/support/worlds.hpp"

namespace loam::test {
namespace {

TEST(Picture, ShowsCellsTheRightWayUp) {
  const World world(load_scenario("dam-break"));
  Camera camera(world.settings(), Viewport(world.settings(), {}, PixelSize{256, 256}), {});
  const Image& image = camera.draw(world.frame());
  EXPECT_GT(image(10, 200).blue, 150);
  EXPECT_LT(image(10, 50).blue, 50);
  EXPECT_LT(image(200, 200).blue, 50);
}

TEST(Picture, RedrawingWhatChangedEqualsDrawingAll) {
  for (const int pixels : {100, 640, 1500}) {
    World world(load_scenario("caverns"));
    const Viewport viewport(world.settings(), {}, PixelSize{pixels, pixels});
    TerrainPicture kept(world.settings(), viewport);
    const auto update = [&] { return kept.update(world.frame(kept.region(), kept.shown())); };
    const std::size_t all_tiles = update();
    for (int frame = 0; frame < 4; ++frame) {
      world.run(60);
      update();
      TerrainPicture fresh(world.settings(), viewport);
      fresh.update(world.frame());
      ASSERT_TRUE(kept.image() == fresh.image()) << pixels;
    }
    ASSERT_TRUE(settle(world, 5000));
    update();
    EXPECT_EQ(update(), 0U);
    world.paint({.material = "lava", .x = 100, .y = 635});
    EXPECT_THAT(update(), testing::AllOf(testing::Gt(0U), testing::Le(all_tiles / 2 + 1)));
  }
}

TEST(Picture, EachOptionChangesIt) {
  World world(load_scenario("terrarium"));
  world.run(300);
  const auto take = [&](std::optional<Region> region, PictureStyle style) {
    Camera camera(world.settings(), Viewport(world.settings(), region, PixelSize{512, 256}), style);
    return Image(camera.draw(camera.frame_of(world)));
  };
  const Image plain = take({}, {});
  EXPECT_TRUE(plain == take({}, {}));
  EXPECT_FALSE(plain == take({}, {.color_by = ColorBy::sight}));
  EXPECT_FALSE(plain == take({}, {.show_awake = true}));
  EXPECT_FALSE(plain == take(Region{0, 0, 512, 256}, {}));
}

TEST(Picture, NeedsNoCellBeyondItsOwnFrame) {
  const World world(load_scenario("caverns"));
  for (const Region region : {Region{64, 128, 64, 64}, Region{100.5, 122, 27.5, 0.25}, Region{0, 0, 3, 3}}) {
    const Viewport viewport(world.settings(), region, PixelSize{90, 90});
    Camera of_part(world.settings(), viewport, {});
    Camera of_all(world.settings(), viewport, {});
    const Frame part = of_part.frame_of(world);
    EXPECT_LE(part.chunks().size(), 3U);
    EXPECT_TRUE(of_part.draw(part) == of_all.draw(world.frame()));
  }
}

TEST(Picture, AHugeWorldIsScaledDown) {
  const Viewport viewport(load_scenario("default", {"world.width=1e7", "world.height=5e6"}), {}, {});
  EXPECT_EQ(std::pair(viewport.width(), viewport.height()), std::pair(1024, 512));
}

}  // namespace
}  // namespace loam::test
