#include <cmath>
#include <numbers>

#include "tests/sim/fields/field_worlds.hpp"

namespace loam::test {
namespace {

using testing::Each;

TEST(Diffusion, APointSpreadsWithAVarianceOfTwoDTAtAnyTimestep) {
  constexpr double diffusion = 1.5;
  constexpr double time = 40;
  for (const double timestep : {0.02, 0.1, 1.0, 8.0, 40.0}) {
    World world(
        cells(200, 190, "",
              {fmt::format("fields.a.diffusion={}", diffusion), fmt::format("timestep={}", timestep)}));
    world.paint_field({.field = "a", .x = 100, .y = 95, .value = 1});
    world.run(std::llround(time / timestep));
    std::array<double, 2> variance{};
    for (int i = 0; const double it : world.field("a")) {
      const auto [y, x] = std::div(i++, 200);
      variance[0] += it * (x - 100) * (x - 100);
      variance[1] += it * (y - 95) * (y - 95);
    }
    EXPECT_THAT(variance, Each(testing::DoubleNear(2 * diffusion * time, 1e-3))) << timestep;
    EXPECT_NEAR(total_of(world), 1, 1e-5) << timestep;
    EXPECT_GE(world.fields()[0].least, 0) << timestep;
  }
}

// Where a field last has half of 1, along the first row.
double front_of(const World& world) {
  const std::vector<float> row = world.field("a");
  const auto x = std::ranges::find_if(row, [](float it) { return it < 0.5; }) - row.begin();
  return static_cast<double>(x) - (0.5 - row[x]) / (row[x - 1] - row[x]);
}

TEST(Diffusion, AFisherFrontMovesAtTwiceTheRootOfRD) {
  World world(cells(1400, 1, "[cells]\nstart = 'a = x < 10'\nrules = 'a += 0.25 * a * (1 - a) * dt'",
                    {"fields.a.diffusion=4", "timestep=0.04"}));
  world.run(7500);
  const double before = front_of(world);
  world.run(7500);
  EXPECT_NEAR((front_of(world) - before) / 300, 2 * std::sqrt(0.25 * 4), 0.03 * 2);
}

// Stefan's problem. b is the latent heat that a cell of ice has taken up.
TEST(Diffusion, AMeltingFrontGoesWithTheRootOfTime) {
  World world(cells(200, 1, R"toml(
    terrain = {}
    materials = { ice = { phase = "solid" }, slush = { phase = "solid" } }
    measures.molten = "sum(min(o.b, 1) for o in cells)"
    [cells]
    start = "material = ice"
    rules = """
    if x == 0:
        a = 1
    elif material == ice:
        a, b = 0, b + a
        if b >= 1:
            material, a = slush, b - 1
    """)toml",
                    {"fields.a.diffusion=0.2"}));
  constexpr double neumanns_root = 0.6201;  // Of x exp(x^2) erf(x) = 1 / sqrt(pi).
  for (const std::uint64_t tick : {2000, 8000, 32'000}) {
    world.run(tick - world.tick());
    const double expected = 2 * neumanns_root * std::sqrt(0.2 * static_cast<double>(tick));
    EXPECT_NEAR(*world.measures()[0] + 0.5, expected, 0.01 * expected) << tick;
    EXPECT_NEAR(static_cast<double>(count_of(world, "slush")), expected, 2) << tick;
  }
}

TEST(Diffusion, NothingCrossesAnEdgeAndATorusHasNone) {
  for (const bool wraps : {false, true}) {
    const World world = after(1, cells(65, 3, "cells.start = 'a = x == 0 and y == 0'",
                                       {"fields.a.diffusion=0.125", fmt::format("world.wrap={}", wraps)}));
    EXPECT_EQ(world.field_at("a", 0, 0), wraps ? 0.5 : 0.75);
    EXPECT_EQ(world.field_at("a", 1, 0), 0.125);
    EXPECT_EQ(world.field_at("a", 64, 0), wraps ? 0.125 : 0);
    EXPECT_EQ(world.field_at("a", 0, 2), wraps ? 0.125 : 0);
    EXPECT_DOUBLE_EQ(total_of(world), 1);
  }
}

TEST(Diffusion, TheLowerShareOfTwoMaterialsCounts) {
  const World world = after(1, cells(130, 1, R"(
    terrain = {}
    materials = { stone.conducts.a = 0, dirt.conducts.a = 0.5, gold.conducts.a = 0.25 }
    cells.start = "a = b = x == 64; material = stone if x == 63 else dirt if x == 64 else gold")",
                                     {"fields.a.diffusion=0.125", "fields.b.diffusion=0.125"}));
  EXPECT_EQ(world.field_at("a", 63, 0), 0);
  EXPECT_EQ(world.field_at("a", 65, 0), 0.125 * 0.25);
  EXPECT_EQ(world.field_at("b", 63, 0), 0.125);
}

TEST(Diffusion, DecayIsExponentialAndEndsInSleep) {
  World world(cells(100, 100, "", {"fields.a={start=-8, decay=0.5, diffusion=1}", "timestep=0.5"}));
  world.run(4);
  EXPECT_NEAR(world.field_at("a", 99, 0), -8 / std::numbers::e, 1e-6);
  world.run(300);
  EXPECT_THAT(world.field("a"), Each(0));
  EXPECT_EQ(world.awake_field_chunks(), 0U);
}

TEST(Diffusion, ASteadySourceInAVastWorldTakesLittleMemoryAndFallsAsleep) {
  World world(cells(32'768, 32'768, "cells.rules = 'if b: a = 1'", {"fields.a={diffusion=0.2, decay=0.1}"}));
  world.paint_field({.field = "b", .x = 20'000, .y = 20'000, .value = 1});
  world.run(1500);
  EXPECT_GT(world.field_at("a", 20'030, 20'000), 0);
  EXPECT_EQ(world.awake_field_chunks(), 0U);
  EXPECT_LT(Simulation::of(world).held_bytes(), 20'000'000U);
}

TEST(Diffusion, WhatWouldNotFitOrNotEndIsRefused) {
  EXPECT_THAT([] { World(cells(1'000'000, 1'000'000, "", {"fields.a.start=1"})); },
              throws_with("needs about 8.23 TB"));
  EXPECT_THAT([] { cells(9, 9, "", {"fields.a.diffusion=200.1"}); }, throws_with("takes 1001 substeps"));
  EXPECT_EQ(after(1, cells(9, 9, "", {"fields.a={start=3, diffusion=200}"})).field_at("a", 0, 0), 3);
}

}  // namespace
}  // namespace loam::test
