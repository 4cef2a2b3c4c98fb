#include <cmath>
#include <numeric>

#include "core/dice.hpp"
#include "sim/organisms/stores/space.hpp"
#include "sim/state/difference.hpp"
#include "tests/sim/rules/rule_worlds.hpp"

namespace loam::test {
namespace {

using testing::DoubleNear;
using testing::Each;
using testing::ElementsAre;
using testing::Optional;

const std::string in_a_row = "start = 'x, y, a = id + 0.5, 5, id + 1'\n";

TEST(Blanks, StandStillPayNothingAndGetNoFood) {
  const World world = after(700, ants(5, ""));
  EXPECT_EQ(world.life()->resources, 0U);
  EXPECT_EQ(world.snapshot().organisms.size(), 5U);
  for (std::size_t i = 0; const Organism& it : World(ants(5, "")).snapshot().organisms) {
    const Organism now = world.snapshot().organisms[i++];
    EXPECT_EQ(std::tie(now.x, now.y, now.heading, now.energy), std::tie(it.x, it.y, it.heading, it.energy));
  }
}

TEST(Blanks, ThatStandStillHaveNoDirection) {
  EXPECT_THAT(
      state_in(after(2, ants(40, "start = 'speed = id == 0'\nrules = 'if id: a = atan2(vy, vx)'")), "a"),
      Each(0));
}

TEST(Blanks, MoveAlongTheirHeadingAtTheirSpeed) {
  const Organism it =
      after(4, ants(1, "start = 'x, y = 1, 2'\nrules = 'heading = 5 * pi / 2; speed = 3'", {"timestep=0.5"}))
          .snapshot()
          .organisms[0];
  EXPECT_NEAR(it.x, 1, 1e-12);
  EXPECT_NEAR(it.y, 8, 1e-12);
}

TEST(Stages, ShowEachItsOwnAssignmentsAndTheOthersAsTheyStood) {
  const std::string look = "a *= 10; b = a + sum(o.a for o in near(ant, 1))";
  EXPECT_THAT(state_in(after(1, ants(3, in_a_row + "rules = '" + look + "'")), "b"), ElementsAre(12, 24, 32));
  EXPECT_THAT(
      state_in(after(1, ants(3, in_a_row + "rules = ['a *= 10', 'b = sum(o.a for o in near(ant, 1))']")),
               "b"),
      ElementsAre(20, 40, 20));
}

TEST(Groups, IncludeTheirBoundAndGoTheShortestWay) {
  const std::string pair =
      "start = 'x, y = 0.5 + 8 * id, 1 + 3 * id'\nrules = 'a = sum(o.dx for o in near(ant, {}))'";
  const auto seen = [&](const char* radius) {
    return state_in(after(1, ants(2, fmt::format(fmt::runtime(pair), radius), {"world.wrap=true"})), "a");
  };
  EXPECT_THAT(seen("sqrt(13)"), ElementsAre(-2, 2));
  EXPECT_THAT(seen("sqrt(13) - 1e-15"), ElementsAre(0, 0));
  EXPECT_THAT(seen("1e300"), ElementsAre(-2, 2));
  EXPECT_THAT(seen("-1"), ElementsAre(0, 0));
}

TEST(Groups, LeaveOutThoseBehindAWall) {
  const Settings settings =
      ants(3,
           "start = 'x, y = 1.5 + 2 * id, 5'\nrules = 'a = len(near(ant, 9))'\n"
           "[terrain]\nfill = [{ material = 'stone', x = 4, y = 0, width = 1, height = 10 }]");
  EXPECT_THAT(state_in(after(1, settings), "a"), ElementsAre(1, 1, 0));
}

// Each has a radius of its own, so stencils change within a tile, and some are too wide for one.
TEST(Groups, OnALatticeHoldThoseThatAWalkOverAllFinds) {
  for (std::uint32_t seed = 0; seed < 60; ++seed) {
    const Dice dice(seed);
    const int width = dice.with(0).between(2, 40);
    const int height = dice.with(1).between(2, 24);
    const int count = std::max(1, width * height * dice.with(2).between(1, 10) / 20);
    const bool wraps = seed % 2 == 0;
    const std::string species = fmt::format(
        "behavior = 'rules'\nexclusive = true\ninitial_count = {}\nstate = {{ a = 0, b = 0 }}\nstart = 'b = "
        "randint(-1, {}) / 2'\n"
        "rules = 'a = sum(1 + o.id * (o.dx * o.dx + o.dy * o.dy) for o in near((ant, bee), b))'\n",
        count, dice.with(3).between(2, 20));
    const World world =
        after(2, parse_scenario(fmt::format("seed = {0}\nworld = {{ width = {1}, height = {2}, wrap = {3} "
                                            "}}\n[species.ant]\n{4}[species.bee]\n{4}",
                                            seed, width, height, wraps, species)));

    const std::vector<Organism> all = world.snapshot().organisms;
    const std::vector<double> radii = state_in(world, "b");
    const Space space{static_cast<double>(width), static_cast<double>(height), wraps};
    std::vector<double> expected(count);
    for (int i = 0; i < count; ++i) {
      for (const Organism& it : all) {
        const double squared = squared_length(space.offset({all[i].x, all[i].y}, {it.x, it.y}));
        if (squared > 0 && std::sqrt(squared) <= radii[i])
          expected[i] += 1 + static_cast<double>(it.id) * squared;
      }
    }
    EXPECT_EQ(state_in(world, "a"), expected) << "seed " << seed;
  }
}

TEST(Groups, MayHoldThousands) {
  const World world = after(
      1, ants(2100, "start = 'b = id / 4'\nrules = 'if id < 20: a = b + sum(o.b for o in near(ant, 20))'"));
  EXPECT_EQ(state_in(world, "a")[19], 2099.0 * 2100 / 8);
}

TEST(Groups, BreakTiesEvenly) {
  for (const char* pick : {"nearest", "choice"}) {
    const World world =
        after(600, ants(3, in_a_row + fmt::format("rules = 'b += {}(near(ant, 1)).id == 0'", pick)));
    EXPECT_THAT(state_in(world, "b"), ElementsAre(0, DoubleNear(300, 45), 0));
  }
}

TEST(Draws, HaveTheirDistributionsAndAreIndependent) {
  const auto mean_of = [](const std::string& term) {
    const std::vector<double> all = state_in(after(1, ants(10'000, "rules = 'a = " + term + "'")), "a");
    return std::accumulate(all.begin(), all.end(), 0.0) / 10'000;
  };
  EXPECT_NEAR(mean_of("random() * random()"), 0.25, 0.008);
  EXPECT_NEAR(mean_of("uniform(2, 4) < 2.5"), 0.25, 0.015);
  EXPECT_NEAR(mean_of("randint(-1, 2) == 2"), 0.25, 0.015);
  EXPECT_NEAR(mean_of("gauss(5, 2) > 7"), 0.1587, 0.012);
  EXPECT_NEAR(mean_of("chance(0.1)"), 0.1, 0.01);
  EXPECT_EQ(mean_of("chance(1) and not chance(0) and -1 <= randint(-1, 2) <= 2"), 1);
  // One draw for all of an organism's members would make this 0.5.
  EXPECT_GT(mean_of("any(chance(0.5) for o in near(ant, 0.2))"), 0.98);
}

TEST(Start, RunsForFoundersThatAnEditAddsButNotForChildren) {
  World world(ants(1, "start = 'a = 7 + tick; energy += 1'\nrules = 'if tick == 1: a = 3; spawn()'"));
  world.run(2);
  world.add_organisms(std::array{Newcomer{.position = {1, 1}, .energy = 10}});
  EXPECT_THAT(state_in(world, "a"), ElementsAre(3, 3, 9));
  EXPECT_EQ(world.snapshot().organisms[2].energy, 11);
  EXPECT_THAT(world.validate(), testing::IsEmpty());
}

TEST(Start, IsTriedAgainUntilItFindsAPlace) {
  for (const Organism& it : World(ants(100, "start = 'x = gauss(0, 1)'")).snapshot().organisms)
    EXPECT_GE(it.x, 0);
  EXPECT_THAT([] { const World world(ants(1, "start = 'x = -1'")); },
              throws_with<SimulationError>("outside the world"));
}

TEST(Assignments, AreHeldToTheirRangeAndBooked) {
  const World world = after(
      1, ants(3, "rules = ['energy = 1000 if id == 0 else -5; speed = -1', 'if id == 1: energy += 7']"));
  const std::vector<Organism> all = world.snapshot().organisms;
  ASSERT_EQ(all.size(), 2U);
  EXPECT_EQ(std::tuple(all[0].energy, all[1].energy, all[0].traits.speed), std::tuple(100, 2, 0));
  EXPECT_EQ(world.life()->metrics.deaths_by_starvation, 1U);
}

TEST(AddedRules, ReadSensesAndSetEachHuntersChance) {
  const Settings settings = parse_scenario(R"toml(
    world = { width = 100, height = 100 }
    resources = { initial_count = 0, spawn_rate = 0 }
    organisms = { max_speed = 0, basal_cost = 0, initial_count = 2 }
    species.hare = { eats = [], start = "x, y = 10 + 80 * id, 50" }
    [species.fox]
    eats = ["hare"]
    state = { seen = 0 }
    start = "x, y = 13 + 74 * (id - 2), 54"
    rules = "seen = min(food_distance, 99); catch_chance = id - 2"
  )toml");
  EXPECT_THAT(state_in(after(1, settings), "seen", "fox"), ElementsAre(5, 5));
  const World world = after(20, settings);
  EXPECT_THAT(state_in(world, "seen", "fox"), ElementsAre(5, 99));
  EXPECT_EQ(world.organisms_of("hare")[0].id[0], 0U);
}

TEST(AddedRules, PassStateOnInADivision) {
  const World world =
      after(3, ants(1, "start = 'a = 4'\nreproduction = { enabled = true, threshold = 0.1, min_age = 0 }"));
  EXPECT_THAT(state_in(world, "a"), testing::AllOf(testing::SizeIs(8), Each(4)));
}

TEST(Orders, ReachThoseWhomRulesHaveLeft) {
  World world(ants(3, "max_speed = 1\nstart = 'x, y, heading = 1, 1, 0'\nrules = 'if id == 0: die()'"));
  world.step_with(std::array{Orders{"ant", std::array{0.0, 0.0, 0.0}, std::array{0.0, 0.5, 1.0}}});
  EXPECT_THAT(world.organisms()[0].x, ElementsAre(1.5, 2));
}

TEST(Measures, TakeAllOfASpeciesAndHaveNoValueWherePythonWouldRaise) {
  const World world = after(0, ants(4, in_a_row + R"toml([measures]
    spread = "mean((o.a - middle) ** 2 for o in ant)"
    middle = "sum(o.a for o in ant) / len(ant)"
    odd = "len([o for o in ant if o.id % 2]) + max(o.a for o in ant if o.a < 4) + all(o.a for o in ant)"
    guarded = "mean(o.a for o in ant if o.b) if any(o.b for o in ant) else -1"
    nobody = "mean(o.a for o in ant if o.b)"
    endless = "sum(1 / o.b for o in ant)"
    follows = "nobody + 1")toml"));
  EXPECT_THAT(world.measures(), ElementsAre(Optional(1.25), Optional(2.5), Optional(6), Optional(-1),
                                            std::nullopt, std::nullopt, std::nullopt));
}

TEST(Measures, AreReadAsTheTickBegan) {
  const World world = after(
      2,
      ants(2, "rules = ['a += 1', 'b = total']\n[measures]\ntotal = 'sum(o.a for o in ant) + 100 * tick'"));
  EXPECT_THAT(state_in(world, "b"), ElementsAre(102, 102));
}

TEST(RuleValues, CanBeSetAndAreSavedForkedAndCompared) {
  World world(ants(2, "rules = 'a += rate'\n[params]\nrate = 1"));
  const Frame before = world.frame();
  world.set_state("ant", "a", std::array{10.0, 20.0});
  world.set_parameter("rate", 2);
  EXPECT_EQ(before.settings().params[0].value, 1);
  World loaded = World::from_bytes(world.to_bytes());
  World forked = world.fork({"species.ant.rules=a += rate * id"});
  for (World* it : {&world, &loaded, &forked}) it->step();
  EXPECT_THAT(state_in(world, "a"), ElementsAre(12, 22));
  EXPECT_EQ(loaded.state_hash(), world.state_hash());
  EXPECT_THAT(state_in(forked, "a"), ElementsAre(10, 22));
  EXPECT_THAT(differences(Simulation::of(world).saved(), Simulation::of(forked).saved()).back().text(),
              testing::StartsWith("a of organism 0"));

  EXPECT_THAT([&] { world.set_state("ant", "a", std::array{1.0}); }, throws_with("there are 2 organisms"));
  EXPECT_THAT([&] { world.set_state("ant", "a", std::array{1.0, std::nan("")}); },
              throws_with("must be finite"));
  EXPECT_THAT([&] { world.set_parameter("rates", 1); }, throws_with("did you mean rate?"));
  EXPECT_THAT([&] { world.fork({"species.ant.state={c=1}"}); }, throws_with("keeps its names"));
}

TEST(RuleValues, SurviveBeingWrittenOut) {
  Settings settings = load_scenario(LOAM_SOURCE_DIR "/tests/data/colony.toml");
  settings.life->species[0].state.push_back({"größe", 0.1});
  settings.life->species[0].rules[0] = "\n# \"\"\" \\ '''\r\n\tload = 1 # \"";
  settings.life->species[0].organisms.basal_cost = settings.life->organisms.basal_cost;
  EXPECT_EQ(World(parse_scenario(scenario_text(settings))).settings(), World(settings).settings());
}

}  // namespace
}  // namespace loam::test
