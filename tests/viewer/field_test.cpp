// What the viewer shows and paints of fields.

#include <nlohmann/json.hpp>

#include "tests/support/worlds.hpp"
#include "viewer/edits/edit.hpp"
#include "viewer/scene.hpp"

namespace loam::viewer {
namespace {

World with_two_fields(int side, const std::string& more = "") {
  return World(
      parse_scenario("fields = { Heat = {}, wet = {} }\n" + more,
                     {"world.width=" + std::to_string(side), "world.height=" + std::to_string(side)}));
}

TEST(FieldScene, KeepsTheLoneCellsOfAVastWorldAtThePagesResolution) {
  World world = with_two_fields(16384);
  world.paint_field({.field = "Heat", .x = 16383, .y = 101, .value = -3});
  const Scene::ShownField all = Scene(world, {{0, 0, 16384, 16384}, 100}).field.value();
  EXPECT_EQ(all.grid, (Grid{.step = 128, .columns = 128, .rows = 128}));
  EXPECT_EQ(all.peaks[127], -3);
  EXPECT_EQ(std::ranges::count(all.peaks, 0), 128 * 128 - 1);
  const Scene::ShownField corner = Scene(world, {{16380, 100, 50, 10}, 0.1}).field.value();
  EXPECT_EQ(corner.grid, (Grid{16320, 64, 1, 64, 64}));
  EXPECT_EQ(corner.peaks[37 * 64 + 63], -3);
  EXPECT_TRUE(Scene(world, {{-9e9, 0, 1, 1}, 1}).field.value().peaks.empty());
}

TEST(FieldScene, SamplesAFieldThatFillsALargeView) {
  World world = with_two_fields(2100);
  world.paint_field({.field = "Heat", .width = 2100, .height = 2100, .value = 1});
  world.paint_field({.field = "Heat", .x = 1, .y = 1, .value = 9});
  EXPECT_THAT(Scene(world, {{0, 0, 2100, 2100}, 32}).field.value().peaks, testing::Each(1));
  EXPECT_EQ(Scene(world, {{0, 0, 100, 100}, 2}).field.value().peaks[0], 9);
}

TEST(FieldScene, ShowsTheChosenFieldOrWhatAPictureWould) {
  const auto shown = [](const World& world, std::optional<std::string> name) {
    const Scene scene(world, {.region = {0, 0, 9, 9}, .field = std::move(name)});
    return scene.field ? scene.field->name : "";
  };
  const World bare = with_two_fields(9);
  EXPECT_EQ(shown(bare, {}), "Heat");
  EXPECT_EQ(shown(bare, "of another world"), "Heat");
  EXPECT_EQ(shown(bare, ""), "");
  const World terrain = with_two_fields(9, "[terrain]");
  EXPECT_EQ(shown(terrain, {}), "");
  EXPECT_EQ(shown(terrain, "wet"), "wet");
}

Edit edit_from(const std::string& members, const World& world) {
  return read_edit(JsonFields(parse_json("{" + members + "}")), world.settings());
}

TEST(FieldBrush, PaintsOneFieldAndTheEraserGivesEachItsStart) {
  World world(
      parse_scenario("world = { width = 5, height = 3 }\nfields = { Heat = {}, wet = { start = 2 } }"));
  const std::string stroke =
      R"("tool": "field", "name": "Heat", "value": -0.5, "from": [-7, 1], "at": [2, 1], "radius": 1)";
  EXPECT_EQ(json_members_of(edit_from(stroke, world)), stroke);
  EXPECT_EQ(make_edit(edit_from(stroke, world), world), "");
  EXPECT_EQ(world.field("Heat"), (std::vector<float>{-0.5, -0.5, -0.5, 0, 0,     //
                                                     -0.5, -0.5, -0.5, -0.5, 0,  //
                                                     -0.5, -0.5, -0.5, 0, 0}));
  EXPECT_THAT(world.field("wet"), testing::Each(2));
  world.paint_field({.field = "wet", .value = 9});
  make_edit({.tool = Tool::erase, .radius = 1e14}, world);
  EXPECT_THAT(world.field("Heat"), testing::Each(0));
  EXPECT_THAT(world.field("wet"), testing::Each(2));
}

TEST(FieldBrush, RefusesWhatNoFieldCanTake) {
  const auto expect_refusal = [](const World& world, const std::string& members, const std::string& words) {
    EXPECT_THAT([&] { edit_from(R"("tool": "field", "at": [1, 1], "radius": 1, )" + members, world); },
                test::throws_with(words));
  };
  const World world = with_two_fields(9);
  expect_refusal(world, R"("name": "wt", "value": 1)", "wet");
  expect_refusal(world, R"("name": "wet", "value": 1e37)", "value must be a number from");
  expect_refusal(world, R"("name": "wet")", "value is missing");
  expect_refusal(World(test::box(9, 9)), R"("name": "wet", "value": 1)", "needs a world with fields");
}

}  // namespace
}  // namespace loam::viewer
