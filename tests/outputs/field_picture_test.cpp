#include "outputs/pictures/field_picture.hpp"

#include "outputs/pictures/camera.hpp"
#include "tests/support/shell.hpp"
#include "tests/support/worlds.hpp"

namespace loam::test {
namespace {

using palette::FieldLook;
using testing::ElementsAre;

// Four by four cells of 100 pixels, whose bottom row has these values of its first field.
World with_bottom_row(const std::vector<double>& values, const std::string& more = "") {
  World world(parse_scenario("world = { width = 4, height = 4 }\nfields = { heat = {}, wet = {} }\n" + more));
  for (int x = 0; const double it : values) world.paint_field({.field = "heat", .x = x++, .value = it});
  return world;
}

Image image_of(const World& world, const PictureStyle& style = {}, int side = 400) {
  Camera camera(world.settings(), Viewport(world.settings(), {}, PixelSize{side, side}), style);
  return camera.draw(camera.frame_of(world));
}

std::vector<Rgb> bottom_row_of(const Image& image) {
  return {image(0, 399), image(100, 300), image(299, 399), image(399, 300)};
}

Rgb warm_at(double share) { return palette::along(palette::warm, share); }

TEST(FieldPicture, AWorldWithoutTerrainShowsItsFirstFieldFromDarkToPale) {
  const World world = with_bottom_row({0, 4, 8, 8});
  const Image image = image_of(world);
  EXPECT_THAT(bottom_row_of(image), ElementsAre(palette::background, warm_at(0.5), warm_at(1), warm_at(1)));
  EXPECT_EQ(image(399, 299), palette::background);
  EXPECT_TRUE(image == image_of(world, {.field = {.name = "heat"}}));
  EXPECT_THAT(bottom_row_of(image_of(world, {.field = {.name = "wet"}})), testing::Each(palette::background));
  EXPECT_TRUE(image_of(world, {.field = {.name = "none"}}) == Image(400, 400, palette::background));
  EXPECT_THAT(bottom_row_of(image_of(world, {.field = {.range = ColorRange{0, 16}}})),
              testing::Contains(warm_at(0.5)).Times(2));
}

TEST(FieldPicture, NegativeValuesAreColdAndZeroStaysDark) {
  const Rgb coldest = palette::along(palette::cold, 1);
  EXPECT_THAT(bottom_row_of(image_of(with_bottom_row({-2, 0, 2, 0}))),
              ElementsAre(coldest, palette::background, warm_at(1), palette::background));
  EXPECT_THAT(bottom_row_of(image_of(with_bottom_row({-2, -1, 0, -2}))),
              ElementsAre(coldest, palette::along(palette::cold, 0.5), palette::background, coldest));
}

TEST(FieldPicture, GlowsOverTerrainOnlyOnRequestAndNotWhereItIsZero) {
  const World world = with_bottom_row(
      {0, 5, 0, 0}, R"(terrain.fill = [{ material = "stone", x = 0, y = 0, width = 3, height = 1 }])");
  std::vector<Rgb> expected = bottom_row_of(image_of(world));
  const Rgb stone = expected[1];
  expected[1] = palette::field_tint(FieldLook::glow, 1).over(stone);
  EXPECT_NE(expected[1], stone);
  EXPECT_EQ(bottom_row_of(image_of(world, {.field = {.name = "heat"}})), expected);
  EXPECT_THAT(bottom_row_of(image_of(world, {.field = {.is_alone = true}})),
              ElementsAre(palette::background, warm_at(1), palette::background, palette::background));
}

TEST(FieldPicture, LiesDimUnderOrganismsAndItsLegendStandsAboveTheirs) {
  World world = with_bottom_row(
      {1, 1},
      R"(species.ant = { initial_count = 0, behavior = "rules", exclusive = true, color = "#00ff00" })");
  world.add_organisms(std::array{Newcomer{"ant", {0.5, 0.5}}});
  const Image image = image_of(world, {.color_by = color_choice_named("species", world.settings())});
  const Rgb ground = palette::along(palette::moss, 1);
  EXPECT_EQ(image(50, 350), Rgb::from_hex(0x00ff00));
  EXPECT_EQ(image(150, 350), ground);
  EXPECT_EQ(image(97, 22), ground) << "the end of the field's ramp";
  EXPECT_EQ(image(10, 44), Rgb::from_hex(0x00ff00)) << "the ant's swatch";
}

TEST(FieldPicture, KeepsEachLoneCellOfAVastWorld) {
  World world(parse_scenario("world = { width = 16384, height = 16384 }\n[fields.alive]"));
  for (const int place : {0, 5001, 16383})
    world.paint_field({.field = "alive", .x = place, .y = place, .value = 1});
  const Image image = image_of(world, {}, 70);
  EXPECT_EQ(std::ranges::count(image.pixels, palette::background), 70 * 70 - 3);
  for (const int pixel : {0, 21, 69}) EXPECT_EQ(image(pixel, 69 - pixel), warm_at(1));
}

TEST(FieldPicture, ShowsARegionFromAFrameOfThatAlone) {
  World world(box(200, 200, "[fields.heat]\n"));
  world.paint_field({.field = "heat", .x = 128, .y = 70, .value = 1});
  Camera camera(world.settings(), Viewport(world.settings(), Region{28.9, 70, 100, 50}, PixelSize{4, 2}),
                {.field = {.is_alone = true}});
  const Image& image = camera.draw(camera.frame_of(world));
  EXPECT_EQ(image(3, 1), warm_at(1));
  EXPECT_EQ(std::ranges::count(image.pixels, palette::background), 7);
}

TEST(FieldScale, LeavesOutAHotCellAndSaysSo) {
  std::vector<float> values(1000, 0.1F);
  values[0] = 0;
  EXPECT_FALSE(FieldScale().follow(values, 0).is_open_above);
  values[1] = 1e30F;
  const FieldRange range = FieldScale().follow(values, 0);
  EXPECT_THAT(range.marks(), ElementsAre(0, testing::DoubleEq(0.05), testing::DoubleEq(0.1)));
  EXPECT_TRUE(range.is_open_above);
}

TEST(FieldScale, BendsForTheHaloOfASource) {
  std::vector<float> values{0};
  for (int ring = 1; ring <= 30; ++ring)
    values.insert(values.end(), 6UL * ring, 1000.0F / static_cast<float>(ring));
  const FieldRange range = FieldScale().follow(values, 0);
  EXPECT_THAT(range.marks(), ElementsAre(0, 50, 1000));
}

TEST(FieldScale, EachMarkOfALegendHasTheColorAboveIt) {
  for (const FieldRange& range : {FieldRange{0, 1000, 0.02}, FieldRange{290, 300}, FieldRange{-50, 0, 0.1},
                                  FieldRange{-1, 10, 0.2}, FieldRange::fixed_at({0.001, 1000})}) {
    const std::vector<double> marks = range.marks();
    const std::vector<std::uint8_t> steps = range.steps_of(std::vector<float>(marks.begin(), marks.end()));
    for (std::size_t i = 0; i < marks.size(); ++i)
      EXPECT_NEAR(steps[i], 254 * static_cast<double>(i) / static_cast<double>(marks.size() - 1), 0.5)
          << marks[i];
  }
  EXPECT_NEAR(FieldRange::fixed_at({0.001, 1000}).marks()[1], 1, 1e-9);
}

TEST(FieldScale, HoldsStillWhileAFieldPulsesAndFollowsOneThatFades) {
  FieldScale scale;
  std::uint64_t tick = 0;
  const auto high_for = [&](float most) { return scale.follow(std::array{0.0F, most}, ++tick).high; };
  for (int beat = 0; beat < 20; ++beat) EXPECT_EQ(high_for(beat % 4 == 0 ? 100 : 3), 100);
  for (int frame = 0; frame < 10; ++frame) high_for(3);
  EXPECT_EQ(high_for(2), 3);
  EXPECT_EQ(high_for(500), 500);
}

TEST(FieldScale, HoldsAnyValues) {
  for (const std::vector<float>& values : std::vector<std::vector<float>>{
           {}, {0}, {7}, {-7}, {-0x1p122F, 0x1p122F}, {0, 0x1p-100F}, {-1e-9F, 1}}) {
    const FieldRange range = FieldScale().follow(values, 0);
    EXPECT_LT(range.low, range.high);
    EXPECT_THAT(range.steps_of(values), testing::Each(testing::Lt(palette::field_steps)));
  }
  const FieldRange rounded = FieldScale().follow(std::array{-1e-9F, 1.0F}, 0);
  EXPECT_EQ(rounded.signs(), palette::Signs::positive);
}

using FieldFlags = Shell;

TEST_F(FieldFlags, NameTheirFaultsBeforeTheRun) {
  const Outcome unknown = sh("loam run life --ticks 1000000000 --show-field alvie --image a.png");
  EXPECT_EQ(unknown.status, 2);
  EXPECT_THAT(unknown.err, testing::ContainsRegex("--show-field: this world has no field .alvie.*alive"));
  EXPECT_THAT(sh("loam run life --field-range 2,1 --image a.png").err, testing::HasSubstr("the lower first"));
  EXPECT_THAT(sh("loam run default --ticks 0 --field-alone --pixels 9 --image a.png").err,
              testing::HasSubstr("--field-alone has no effect without a field"));
  output("loam run life --ticks 0 --field-range 0,2 --pixels 200 --image a.png");
  EXPECT_EQ(folder.read("a.png"),
            png_of(draw(World(load_scenario("life")), {.pixels = {{200, 200}}, .field_range = {{0, 2}}})));
}

}  // namespace
}  // namespace loam::test
