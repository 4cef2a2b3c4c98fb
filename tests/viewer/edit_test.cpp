#include "viewer/edits/edit.hpp"

#include <cmath>

#include "core/dice.hpp"
#include "tests/support/worlds.hpp"

namespace loam::viewer {
namespace {

using test::Picture;
using testing::HasSubstr;

Picture painted(Point from, Point to, double radius) {
  World world(test::box(9, 5));
  make_edit({Tool::paint, "stone", from, to, radius}, world);
  return test::picture_of(world, {0, 0}, 9, 5);
}

TEST(Brush, IsRound) {
  EXPECT_EQ(painted({4.9, 2.1}, {4.9, 2.1}, 2.3), (Picture{"...###...",  //
                                                           "..#####..",  //
                                                           "..#####..",  //
                                                           "..#####..",  //
                                                           "...###..."}));
}

TEST(Brush, AtItsThinnestTakesOneCellAndLeavesNoCornerOpen) {
  EXPECT_EQ(painted({4.9, 2.1}, {4.9, 2.1}, 0)[2], "....#....");
  EXPECT_EQ(painted({2, 0}, {6, 4}, 0), (Picture{".....##..",  //
                                                 "....###..",  //
                                                 "...###...",  //
                                                 "..###....",  //
                                                 "..##....."}));
}

TEST(Brush, MayComeFromFarOutside) {
  EXPECT_EQ(painted({-1e14, 2}, {1e14, 2}, 0),
            (Picture{".........", ".........", "#########", ".........", "........."}));
  EXPECT_EQ(painted({-1e14, -1e14}, {-1e13, 1e14}, 5), Picture(5, "........."));
  EXPECT_EQ(painted({0, 0}, {0, 0}, 1e14), Picture(5, "#########"));
}

double distance_to_line(Point point, Point from, Point to) {
  const Point along{to.x - from.x, to.y - from.y};
  const double reach = (point.x - from.x) * along.x + (point.y - from.y) * along.y;
  const double share = reach <= 0 ? 0 : std::min(1.0, reach / (along.x * along.x + along.y * along.y));
  return std::hypot(from.x + share * along.x - point.x, from.y + share * along.y - point.y);
}

TEST(Brush, PaintsExactlyTheCellsWithinItsRadiusOfAnyStroke) {
  constexpr int side = 70;
  for (int seed = 0; seed < 60; ++seed) {
    const Dice dice(seed);
    const auto place = [&](int key) { return 1.0 * dice.with(key).between(-20, side + 20); };
    const Edit edit{
        Tool::paint, "stone", {place(0), place(1)}, {place(2), place(3)}, 0.75 + 15 * dice.unit()};
    World world(test::box(side, side));
    make_edit(edit, world);
    for (int cell = 0; cell < side * side; ++cell) {
      const auto [y, x] = std::div(cell, side);
      ASSERT_EQ(world.material_at(x, y).name == "stone",
                distance_to_line({1.0 * x, 1.0 * y}, edit.from, edit.at) <= edit.radius)
          << "seed " << seed << " at " << x << ", " << y;
    }
  }
}

World with_a_stone_floor() {
  World world(test::box(100, 100,
                        "organisms = { initial_count = 0, max_count = 30 }\n"
                        "resources = { initial_count = 0, spawn_rate = 0, max_count = 8 }"));
  world.paint({.material = "stone", .width = 100, .height = 50});
  return world;
}

TEST(Drop, FindsTheFreePlacesUnderTheBrushUntilTheCap) {
  World world = with_a_stone_floor();
  const Edit drop{.tool = Tool::organisms, .at = {50, 48}, .radius = 10, .count = 20};
  EXPECT_EQ(make_edit(drop, world), "");
  EXPECT_EQ(world.life()->population, 20U);
  EXPECT_EQ(make_edit(drop, world), "");
  EXPECT_EQ(world.organisms_near(drop.at, drop.radius).size(), 30U);
  EXPECT_THAT(make_edit(drop, world), HasSubstr("organisms.max_count is 30"));
  EXPECT_THAT(world.validate(), testing::IsEmpty());
}

TEST(Drop, BeginsAtTheCenterAndWithoutAPlaceChangesNothing) {
  World world = with_a_stone_floor();
  make_edit({.tool = Tool::food, .at = {20.5, 70}, .radius = 10}, world);
  EXPECT_EQ(world.resources_near({20.5, 70}, 0).size(), 1U);
  const std::string hash = world.state_hash();
  EXPECT_THAT(make_edit({.tool = Tool::food, .at = {50, 20}, .radius = 10}, world),
              HasSubstr("no free place"));
  EXPECT_THAT(make_edit({.tool = Tool::food, .at = {50, 200}, .radius = 10}, world),
              HasSubstr("no free place"));
  EXPECT_EQ(world.state_hash(), hash);
}

TEST(Eraser, TakesMatterOrganismsAndFoodAlongItsStroke) {
  World world = with_a_stone_floor();
  world.add_organism({52, 70});
  const EntityId spared = world.add_organism({54, 70});
  world.add_resource({48, 60});
  const EntityId spared_food = world.add_resource({46, 60});
  make_edit({Tool::erase, "", {50, 0}, {50, 90}, 3}, world);
  EXPECT_EQ(test::count_of(world, "stone"), 50U * (100 - 7));
  ASSERT_EQ(world.life()->population, 1U);
  EXPECT_EQ(world.snapshot().organisms[0].id, spared);
  ASSERT_EQ(world.life()->resources, 1U);
  EXPECT_EQ(world.snapshot().resources[0].id, spared_food);
  EXPECT_THAT(world.validate(), testing::IsEmpty());
}

World lattice() {
  return World(parse_scenario(R"(
    world = { width = 4, height = 4 }
    species.oak = { initial_count = 3, behavior = "rules", exclusive = true }
    species.elm = { initial_count = 0, behavior = "rules", exclusive = true })"));
}

TEST(Drop, OnALatticePassesOverTakenCells) {
  World world = lattice();
  EXPECT_THAT(make_edit({.tool = Tool::organisms, .name = "elm", .at = {4, 4}}, world),
              HasSubstr("no free place"));
  const Edit drop{.tool = Tool::organisms, .name = "elm", .at = {2, 2}, .radius = 3, .count = 100};
  EXPECT_EQ(make_edit(drop, world), "");
  EXPECT_EQ(world.life()->population, 16U);
  EXPECT_THAT(make_edit(drop, world), HasSubstr("no free place"));
  EXPECT_THAT(world.validate(), testing::IsEmpty());
}

TEST(Eraser, TakesAnExclusiveOrganismFromAnyCornerOfItsCell) {
  World world = lattice();
  const Organism first = world.snapshot().organisms[0];
  const Point corner{first.x + 0.45, first.y - 0.45};
  make_edit({Tool::erase, "", corner, corner, 0.01}, world);
  ASSERT_EQ(world.life()->population, 2U);
  EXPECT_NE(world.snapshot().organisms[0].id, first.id);
}

}  // namespace
}  // namespace loam::viewer
