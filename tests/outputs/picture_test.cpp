#include <set>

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
  const auto take = [&](std::optional<Region> region, const PictureStyle& style) {
    Camera camera(world.settings(), Viewport(world.settings(), region, PixelSize{512, 256}), style);
    return Image(camera.draw(camera.frame_of(world)));
  };
  const Image plain = take({}, {});
  EXPECT_TRUE(plain == take({}, {}));
  EXPECT_FALSE(plain == take({}, {.color_by = color_choice_named("sight", world.settings())}));
  EXPECT_FALSE(plain == take({}, {.show_awake = true}));
  EXPECT_FALSE(plain == take(Region{0, 0, 512, 256}, {}));
}

// Two organisms, in the middles of the bottom left and the bottom right quarter.
loam::Picture picture_of_two(double one_sight, double other_sight, const PictureOptions& options) {
  World world(load_scenario("default", {"organisms.initial_count=0", "resources.initial_count=0"}));
  world.add_organisms(std::array{Newcomer{.position = {125, 125}, .traits = Traits{20, one_sight, 3, 1}},
                                 Newcomer{.position = {375, 125}, .traits = Traits{20, other_sight, 3, 1}}});
  return draw(world, options);
}

Rgb color_at(const loam::Picture& picture, int x, int y) {
  const std::uint8_t* pixel = &picture.rgb[std::size_t{3} * (y * picture.width + x)];
  return {pixel[0], pixel[1], pixel[2]};
}

Rgb color_in_quarter(const loam::Picture& picture, int quarter) {
  return color_at(picture, 256 + 512 * quarter, 768);
}

TEST(Picture, TwoPopulationsThatDifferALittleTakeTheTwoEndsOfTheScale) {
  const loam::Picture picture = picture_of_two(60, 63, {.color_by = "sight"});
  EXPECT_EQ(color_in_quarter(picture, 0), palette::along(palette::scale, 0));
  EXPECT_EQ(color_in_quarter(picture, 1), palette::along(palette::scale, 1));
  const loam::Picture fixed = picture_of_two(60, 120, {.color_by = "sight", .color_range = {{0, 240}}});
  EXPECT_EQ(color_in_quarter(fixed, 0), palette::along(palette::scale, 0.25));
  EXPECT_EQ(color_in_quarter(fixed, 1), palette::along(palette::scale, 0.5));
  EXPECT_EQ(color_in_quarter(picture_of_two(2, 4, {.color_by = "sight", .color_range = {{0.5, 8}}}), 0),
            palette::along(palette::scale, 0.5));
}

TEST(Picture, AChoiceOfColorsBringsALegendThatTellsTheRange) {
  const auto top = [](const loam::Picture& it) {
    return std::vector(it.rgb.begin(), it.rgb.begin() + std::ssize(it.rgb) / 4);
  };
  EXPECT_EQ(top(picture_of_two(60, 63, {})), top(picture_of_two(10, 90, {})));
  EXPECT_NE(top(picture_of_two(60, 63, {.color_by = "sight"})),
            top(picture_of_two(10, 90, {.color_by = "sight"})));
  const World world(load_scenario("wolf-sheep"));
  EXPECT_NE(draw(world).rgb, draw(world, {.color_by = "species"}).rgb);
  EXPECT_EQ(draw(world, {.pixels = {{40, 40}}}).rgb,
            draw(world, {.pixels = {{40, 40}}, .color_by = "species"}).rgb)
      << "it would hide too much";
}

TEST(Picture, ColorsEachFamilyAndListsTheLargest) {
  World world(load_scenario("brains"));
  while (world.census().max_generation < 2) world.run(100);
  const Frame frame = world.frame();
  EXPECT_THAT(world.ancestry(), testing::ElementsAreArray(frame.ancestry()));
  Coloring coloring(world.settings(), color_choice_named("founder", world.settings()), {});
  coloring.fit(frame);
  const Family largest = coloring.families().at(0);
  EXPECT_EQ(std::ranges::count(frame.ancestry(), largest.founder, &Ancestry::founder), largest.size);
  for (const Ancestry& it : frame.ancestry())
    EXPECT_LE(std::ranges::count(frame.ancestry(), it.founder, &Ancestry::founder), largest.size);
  EXPECT_EQ(coloring.color_of(frame, frame.organisms().size() - 1),
            palette::family(palette::family_index(frame.ancestry().back().founder)));

  const loam::Picture two = picture_of_two(60, 60, {.color_by = "founder"});
  EXPECT_EQ(color_in_quarter(two, 0), palette::family(0));
  EXPECT_EQ(color_in_quarter(two, 1), palette::family(1));
  std::set<std::uint32_t> colors;
  for (int index = 0; index <= palette::family_colors; ++index) colors.insert(palette::family(index).hex());
  EXPECT_EQ(colors.size(), palette::family_colors + 1U);
}

TEST(ColorScale, FollowsItsValuesWithoutFlicker) {
  ColorScale scale;
  const auto ends = [&](double low, double high, ColorBy color_by = ColorBy::sight) {
    const ColorRange range = scale.follow(ColorRange{low, high}, color_by).value();
    return std::pair(range.low, range.high);
  };
  EXPECT_EQ(ends(40, 60), std::pair(40.0, 60.0));
  EXPECT_EQ(ends(44, 62), std::pair(40.0, 62.0));
  EXPECT_EQ(ends(42, 58), std::pair(40.0, 62.0));
  EXPECT_EQ(ends(42, 47), std::pair(42.0, 47.0));
  EXPECT_EQ(ends(1, 100), std::pair(1.0, 100.0));
  EXPECT_EQ(ends(40, 100), std::pair(40.0, 100.0)) << "by ratios they take a fifth of it";
  EXPECT_FALSE(scale.follow({}, ColorBy::sight));
  EXPECT_EQ(ends(0, 3, ColorBy::generation), std::pair(0.0, 4.0));
}

// Four cells of 100 pixels in a row, at the bottom of the picture. The third holds one without state.
TEST(Picture, FillsTheCellsOfALatticeByState) {
  World world(parse_scenario(R"(
    world = { width = 4, height = 4 }
    species.ant = { initial_count = 0, behavior = "rules", exclusive = true, state = { on = false, level = 0 } }
    species.bee = { initial_count = 0, behavior = "rules", exclusive = true })"));
  world.add_organisms(
      std::array{Newcomer{"ant", {0.5, 0.5}}, Newcomer{"ant", {1.5, 0.5}}, Newcomer{"bee", {2.5, 0.5}}});
  world.set_state("ant", "on", std::array{1.0, 0.0});
  world.set_state("ant", "level", std::array{-8.0, -2.0});
  const auto cells_by = [&](const char* name) {
    const loam::Picture picture = draw(world, {.pixels = {{400, 400}}, .color_by = name});
    std::vector<Rgb> colors;
    for (int left = 0; left < 400; left += 100) {
      colors.push_back(color_at(picture, left, 300));
      EXPECT_EQ(color_at(picture, left + 98, 398), colors.back());
    }
    return colors;
  };
  EXPECT_THAT(cells_by("on"), testing::ElementsAre(palette::boolean(true), palette::boolean(false),
                                                   palette::neutral, palette::background));
  EXPECT_THAT(cells_by("level"),
              testing::ElementsAre(palette::along(palette::scale, 0), palette::along(palette::scale, 1),
                                   palette::neutral, palette::background));
}

TEST(Picture, OfALoneBlankSpeciesShowsItsFirstStateAndLeavesRoom) {
  const World world(parse_scenario(R"(
    world = { width = 10, height = 10 }
    species.bird = { initial_count = 400, behavior = "rules", state = { mood = 0, on = true } })"));
  const loam::Picture picture = draw(world);
  EXPECT_TRUE(picture.rgb == draw(world, {.color_by = "mood"}).rgb);
  int free = 0;
  for (int x = 0; x < picture.width; ++x) free += color_at(picture, x, 500) == palette::background ? 1 : 0;
  EXPECT_GT(free, picture.width / 2);
}

TEST(ColorScale, HoldsAnyFiniteState) {
  for (const ColorRange values :
       {ColorRange{-3, -3}, {0, 0}, {-1.7e308, 1.7e308}, {0, 5e-324}, {1e308, 1e308}}) {
    const ColorRange range = ColorScale().follow(values, ColorBy::state_number).value();
    EXPECT_LT(range.low, range.high);
    for (const double value : {values.low, values.high})
      EXPECT_THAT(range.share_of(value), testing::AllOf(testing::Ge(0), testing::Le(1))) << value;
  }
}

TEST(Picture, OfNobodyHasNoLegend) {
  const World world(load_scenario("default", {"organisms.initial_count=0"}));
  for (const char* name : {"age", "founder"}) EXPECT_EQ(draw(world, {.color_by = name}).rgb, draw(world).rgb);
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
