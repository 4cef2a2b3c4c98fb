#include <fmt/format.h>

#include <map>

#include "sim/particles/terrain.hpp"
#include "tests/support/worlds.hpp"

namespace loam::test {
namespace {

constexpr const char* crystals = R"(
materials.alpha = { phase = "solid", glyph = "A" }
materials.beta = { phase = "solid", glyph = "B" }
materials.gamma = { phase = "solid", glyph = "C" }
materials.delta = { phase = "solid", glyph = "D" }
materials.obsidian.glyph = "O"
)";

std::string with_reaction(const std::string& become, double chance = 1) {
  return fmt::format("{}reactions = [{{ between = ['alpha', 'beta'], become = [{}], chance = {} }}]",
                     crystals, become, chance);
}

class Reactions : public Stage {
 protected:
  void expect_in_all_directions(const std::string& before, const std::string& after,
                                const std::string& more) {
    const auto arranged = [](const std::string& pair, int direction) {
      const std::string one(1, pair[direction % 2]);
      const std::string other(1, pair[1 - direction % 2]);
      return direction < 2 ? Picture{one + other} : Picture{one, other};
    };
    for (int direction = 0; direction < 4; ++direction) {
      World world = stage(arranged(before, direction), more);
      world.step();
      EXPECT_EQ(view(world), arranged(after, direction)) << before << ' ' << direction;
      EXPECT_EQ(describe(world.validate()), "");
    }
  }
};

TEST_P(Reactions, ObsidianFormsWhereTheLavaWas) { expect_in_all_directions("~L", ".O", crystals); }
TEST_P(Reactions, WaterDilutesAcid) { expect_in_all_directions("~a", "~~", crystals); }
TEST_P(Reactions, SolidsReactToo) { expect_in_all_directions("AB", "CD", with_reaction("'gamma', 'delta'")); }

TEST_P(Reactions, CornersDoNotTouch) {
  World world = stage({"A#", "#B"}, with_reaction("'gamma', 'delta'"));
  world.run(5);
  EXPECT_EQ(view(world), (Picture{"A#", "#B"}));
}

TEST_P(Reactions, AFallingPairReacts) {
  World world = stage({"~L", "..", "..", ".."}, crystals);
  world.run(10);
  EXPECT_EQ(view(world), (Picture{".O", "..", "..", ".."}));
}

TEST_P(Reactions, ACellTakesPartInOneATick) {
  World world = stage({"#B#", "BAB", "#B#"}, with_reaction("'alpha', 'delta'"));
  for (std::uint64_t tick = 1; tick <= 4; ++tick) {
    world.step();
    EXPECT_EQ(count_of(world, "delta"), tick);
  }
}

TEST_P(Reactions, AllFourPartnersHaveTheSameChance) {
  std::map<Picture, int> outcomes;
  for (std::uint32_t seed = 1; seed <= 400; ++seed) {
    World world = stage({"#B#", "BAB", "#B#"}, with_reaction("'gamma', 'delta'"), seed);
    world.step();
    ++outcomes[view(world)];
  }
  EXPECT_EQ(outcomes.size(), 4U);
  for (const auto& [picture, count] : outcomes) EXPECT_NEAR(count, 100, 30);
}

TEST_P(Reactions, APairRollsItsChanceOnceATick) {
  World world = stage(Picture(1, "#"), with_reaction("'gamma', 'delta'", 0.3));
  constexpr int pairs = 50 * 60;
  for (int i = 0; i < pairs; ++i)
    draw(world, {corner().x - 61 + i % 50 * 3, corner().y - 60 + i / 50 * 2}, {"AB"});
  world.step();
  EXPECT_NEAR(static_cast<double>(count_of(world, "gamma")), 0.3 * pairs, 90);
}

INSTANTIATE_TEST_SUITE_P(Everywhere, Reactions, every_place(), name_of_place);

// Below 1/64 they are darts, in as many layers as the chance needs. Above, the top byte of a roll mostly
// decides.
TEST(Chances, HoldOnBothSidesOfTheLimitOfDarts) {
  constexpr int side = 768;
  for (const double chance : {0.002, 0.0045, 0.0155, 0.0157, 0.018, 0.3}) {
    const auto expect_share = [&](World& world, const std::string& product, double trials) {
      world.run(4);
      const double share = 1 - std::pow(1 - chance, 4);
      EXPECT_NEAR(static_cast<double>(count_of(world, product)), share * trials,
                  4 * std::sqrt(share * trials))
          << chance;
    };
    World decaying(
        box(side, side,
            fmt::format("materials.ice = {{ phase = 'solid', decays_to = 'stone', decay_chance = {} }}",
                        chance)));
    decaying.paint({.material = "ice", .width = side, .height = side});
    expect_share(decaying, "stone", side * side);
    for (const bool is_upright : {false, true}) {
      World reacting(box(side, side, with_reaction("'gamma', 'delta'", chance)));
      for (int line = 0; line < side; ++line) {
        reacting.paint({.material = std::array{"alpha", "beta", "stone"}[line % 3],
                        .x = is_upright ? line : 0,
                        .y = is_upright ? 0 : line,
                        .width = is_upright ? 1 : side,
                        .height = is_upright ? side : 1});
      }
      expect_share(reacting, "gamma", side * side / 3.0);
    }
  }
}

TEST(Decay, HappensWithItsChanceAndIsBooked) {
  World world(box(100, 100, "materials.ice = { phase = 'solid', decays_to = 'stone', decay_chance = 0.1 }"));
  world.paint({.material = "ice", .width = 100, .height = 100});
  world.run(2);
  EXPECT_NEAR(static_cast<double>(count_of(world, "ice")), 8100, 150);
  const Terrain& terrain = *Simulation::of(world).terrain;
  EXPECT_EQ(terrain.grid.ledger[terrain.materials().find("stone")].decayed, count_of(world, "stone"));
  EXPECT_TRUE(settle(world, 500));
  EXPECT_EQ(count_of(world, "stone"), 10'000U);
}

TEST(Decay, AChanceBelowOneIn256IsKeptExactly) {
  World world(
      box(500, 400, "materials.ice = { phase = 'solid', decays_to = 'stone', decay_chance = 0.001 }"));
  world.paint({.material = "ice", .width = 500, .height = 400});
  world.run(10);
  EXPECT_NEAR(static_cast<double>(count_of(world, "stone")), 1991, 150);
}

TEST(Decay, APendingChanceKeepsOnlyItsOwnChunkAwake) {
  World world(box(192, 192, "materials.ice = { phase = 'solid', decays_to = 'stone', decay_chance = 1e-9 }"));
  world.paint({.material = "ice", .x = 64, .y = 64});
  world.run(20);
  EXPECT_EQ(world.terrain()->awake_chunks, 1U);
  EXPECT_TRUE(Simulation::of(world).terrain->is_awake({1, 1}));
}

TEST(Materials, TwoHundredLiquidsSortByDensity) {
  std::string text;
  for (int i = 0; i < 230; ++i)
    text += fmt::format("materials.m{} = {{ phase = 'liquid', density = {} }}\n", i, 10 + i * 37 % 230);
  World world(box(1, 230, text));
  for (int i = 0; i < 230; ++i) world.paint({.material = fmt::format("m{}", i), .y = i});
  ASSERT_TRUE(settle(world, 2000));
  for (int y = 0; y < 230; ++y) EXPECT_EQ(world.material_at(0, y).density, 239 - y);
}

TEST(Materials, OneThatIsNeverUsedMovesNoHash) {
  World plain(load_scenario("cascade"));
  World richer(load_scenario("cascade", {"materials.brine.phase=liquid", "materials.brine.density=950"}));
  plain.run(300);
  richer.run(300);
  EXPECT_EQ(plain.state_hash(), richer.state_hash());
}

TEST(MaterialLedger, CatchesACellThatChangedUnbooked) {
  World world(load_scenario("wildfire"));
  world.run(300);
  ASSERT_EQ(describe(world.validate()), "");
  Terrain& terrain = *Simulation::of(world).terrain;
  terrain.grid.cells[{3, 3}] = terrain.materials().find("sand");
  EXPECT_THAT(describe(world.validate()),
              testing::HasSubstr("each material balances: sand has 1 cells, but its ledger says 0"));
  terrain.grid.cells[{3, 3}] = 254;
  EXPECT_THAT(describe(world.validate()), testing::HasSubstr("every cell is a material: cell (3, 3)"));
  terrain.grid.motions[{0, 0}].set(5, bit(4), MotionState::resting);
  EXPECT_THAT(describe(world.validate()),
              testing::HasSubstr("only what can move has a motion state: cell (4, 5)"));
  terrain.grid.activity.set_settled_tick(999);
  EXPECT_THAT(describe(world.validate()), testing::HasSubstr("the last change is not in the future"));
}

TEST(Fills, ApplyInOrderAtTheirTicksToTheirShare) {
  World world(box(100, 100, R"(terrain.fill = [
    { material = "stone", x = 0, y = 0, width = 100, height = 50 },
    { material = "dirt", x = 0, y = 0, width = 100, height = 100, only = "stone", fraction = 0.3 },
    { material = "gold", x = 70, y = 70, width = 2, height = 1, at = 3, every = 4 },
    { material = "ruby", x = 70, y = 70, width = 1, height = 1, at = 5 }])"));
  EXPECT_NEAR(static_cast<double>(count_of(world, "dirt")), 1500, 120);
  EXPECT_EQ(count_of(world, "air"), 5000U);
  std::string history;
  for (; world.tick() < 9; world.step()) history += world.material_at(70, 70).name[0];
  EXPECT_EQ(history, "aaaggrrgg");
  EXPECT_THAT([&] { world.paint({.material = "sand", .x = 99, .width = 2}); },
              throws_with("outside the world"));
}

}  // namespace
}  // namespace loam::test
