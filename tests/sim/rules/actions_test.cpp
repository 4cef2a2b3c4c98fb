#include <map>
#include <numeric>
#include <set>

#include "core/shuffle.hpp"
#include "studies/verify.hpp"
#include "tests/sim/rules/rule_worlds.hpp"

namespace loam::test {
namespace {

using testing::DoubleNear;
using testing::Each;
using testing::ElementsAre;

const std::string one_wall =
    "[terrain]\nfill = [{ material = 'stone', x = 4, y = 0, width = 1, height = 10 }]";

double total_of(const World& world, const std::string& name) {
  const std::vector<double> all = state_in(world, name);
  return std::accumulate(all.begin(), all.end(), 0.0);
}

TEST(Actions, TheDeadAreGoneByTheNextStage) {
  const World world = after(1, ants(5, "rules = ['if id < 2: die()', 'a = len(near(ant, 20))']"));
  EXPECT_THAT(state_in(world, "a"), ElementsAre(2, 2, 2));
  EXPECT_EQ(world.life()->metrics.deaths_by_rule, 2U);
}

TEST(Actions, AChildIsSeenAtOnceButFirstActsInTheNextTick) {
  const World world = after(1, ants(1,
                                    "start = 'x, y, heading, speed = 2, 2, 0, 1'\n"
                                    "rules = ['a = 5; spawn(b=9, y=3); spawn(energy=7); a += 1', 'a += "
                                    "len(near(ant, 5)) + 10 * won']"));
  EXPECT_THAT(state_in(world, "a"), ElementsAre(18, 6, 6));
  EXPECT_THAT(state_in(world, "b"), ElementsAre(0, 9, 0));
  const OrganismColumns all = world.organisms()[0];
  EXPECT_THAT(all.x, ElementsAre(3, 2, 2));
  EXPECT_THAT(all.y, ElementsAre(2, 3, 2));
  EXPECT_THAT(all.age, ElementsAre(1, 0, 0));
  EXPECT_THAT(all.energy, ElementsAre(50, 50, 7));
  EXPECT_THAT(all.generation, ElementsAre(0, 1, 1));
}

TEST(Actions, AChildCanBeKilledInTheTickOfItsBirth) {
  Recording recording;
  const World world =
      after(1, ants(1, "rules = ['spawn()', 'kill(nearest(near(ant, 1)))', 'a = won']"), recording.options());
  EXPECT_THAT(state_in(world, "a"), ElementsAre(1));
  const Event death = recording.of(EventType::organism_died).at(0);
  EXPECT_EQ(std::tuple(death.organism, death.hunter, death.cause), std::tuple(1, 0, Cause::predation));
}

TEST(Actions, TheCapHoldsFairlyAndTheDyingLeaveRoom) {
  const World capped =
      after(1, ants(400, "max_count = 600\nrules = ['spawn()', 'a = won; b = won and id < 200']"));
  EXPECT_EQ(capped.life()->population, 600U);
  EXPECT_EQ(total_of(capped, "a"), 200);
  EXPECT_NEAR(total_of(capped, "b"), 100, 18);

  const World renewed = after(5, ants(1500, "max_count = 1500\nrules = 'spawn(a=a + 1); die()'"));
  EXPECT_THAT(state_in(renewed, "a"), testing::AllOf(testing::SizeIs(1500), Each(5)));
}

TEST(Actions, AChildOfTwoHasGenesOfEither) {
  Recording recording;
  const World world = after(
      1,
      ants(2,
           "genes = 200\nreproduction.mutation = 0\nrules = 'if id == 0: spawn(mate=choice(near(ant, 20)))'"),
      recording.options());
  const std::array genes{world.genes_of(0), world.genes_of(1), world.genes_of(2)};
  int of_first = 0;
  for (std::size_t i = 0; i < 200; ++i) {
    EXPECT_THAT(genes[2][i], testing::AnyOf(genes[0][i], genes[1][i]));
    of_first += genes[2][i] == genes[0][i] ? 1 : 0;
  }
  EXPECT_NEAR(of_first, 100, 25);
  EXPECT_EQ(World::from_bytes(world.to_bytes()).ancestry()[2], (Ancestry{0, 0, 1, 1}));
  EXPECT_EQ(recording.of(EventType::organism_born).back().mate, 1U);
}

TEST(Actions, EachContestHasOneWinnerAndFavorsNoId) {
  const std::vector<std::string> contests{
      "start = 'x, y = 3.1 + id / 5, 3'\nrules = ['claim()', 'a += won']",
      "start = 'x, y = 3.5, 3.5'\nrules = ['put(air, 2, 2)', 'a += won']\n" + one_wall,
      "exclusive = true\nstart = 'x, y = id, 0'\nrules = ['move_to(id, 0)', 'move_to(5, 5)', 'a += won']",
      "rules = ['if id == 0: spawn()', 'kill(choice(o for o in near(ant, 20) if o.id > 2))', 'a += won']"};
  for (const std::string& contest : contests) {
    const World world = after(600, ants(3, contest));
    EXPECT_EQ(total_of(world, "a"), 600) << contest;
    EXPECT_THAT(state_in(world, "a"), Each(DoubleNear(200, 40))) << contest;
  }
}

TEST(Actions, WonIsOfTheLastActionOfTheStageBefore) {
  const auto won_after = [](const std::string& stages) {
    return state_in(after(2, ants(1, "rules = [" + stages + ", 'a += won']")), "a")[0];
  };
  EXPECT_EQ(won_after("'move_to(-1, 1); claim()'"), 2);
  EXPECT_EQ(won_after("'claim(); move_to(-1, 1)'"), 0);
  EXPECT_EQ(won_after("'claim(); move_to(1, 1)'"), 2);
  EXPECT_EQ(won_after("'move_to(1, 1); move_to(-1, 1)'"), 0);
  EXPECT_EQ(won_after("'move_to(1, 1); spawn(x=-1)'"), 0);
  EXPECT_EQ(won_after("'claim()', 'pass'"), 0);
  EXPECT_EQ(state_in(after(2, ants(1, "rules = 'a += won; claim()'")), "a")[0], 0);
}

TEST(Actions, AJumpWrapsOnATorusAndFailsOutsideOrInAWall) {
  const std::string jumps = "start = 'x, y = 1, 1'\nrules = ['move_to(-3 + 7.5 * id, 2)', 'a = won']\n";
  EXPECT_THAT(after(1, ants(3, jumps, {"world.wrap=true"})).snapshot().organisms[0].x, 7);
  EXPECT_THAT(state_in(after(1, ants(3, jumps)), "a"), ElementsAre(0, 1, 0));
  EXPECT_THAT(state_in(after(1, ants(3, jumps + one_wall)), "a"), ElementsAre(0, 0, 0));
}

TEST(Actions, AJumpNeverEndsInACellBeyondTheLast) {
  EXPECT_EQ(after(1, ants(1, "rules = 'move_to(-1e-17, 1)'", {"world.wrap=true"})).snapshot().organisms[0].x,
            0);
  EXPECT_THAT(state_in(after(1, ants(1, "exclusive = true\nrules = ['move_to(10, 5)', 'a = won']")), "a"),
              ElementsAre(0));
}

TEST(Actions, PutChangesACellThatTouchesAndTheNextStageSeesIt) {
  const World world = after(
      1,
      ants(2,
           "start = 'x, y = 3.5 + 3 * id, 5.5'\n"
           "rules = ['put(air, 4, 5)', 'a = won; b = len(near(ant, 9)) + (material_at(-9, 99) == air)']\n" +
               one_wall));
  EXPECT_THAT(state_in(world, "a"), ElementsAre(1, 0));
  EXPECT_THAT(state_in(world, "b"), ElementsAre(2, 2));
  EXPECT_EQ(count_of(world, "stone"), 9U);
}

TEST(Lattices, CanBeFullAndThenNobodyMoves) {
  const World world = after(3, ants(100,
                                    "exclusive = true\nmax_speed = 1\nrules = ['move_to(x + 1, y)', 'a += "
                                    "won; move_to_vacancy()', 'a += won']"));
  EXPECT_EQ(total_of(world, "a"), 0);
  EXPECT_THAT([] { ants(101, "exclusive = true"); }, throws_with("do not fit into 100 cells"));
  EXPECT_THAT([] { const World full(ants(91, "exclusive = true\n" + one_wall)); },
              throws_with("only 90 of its founders"));
  EXPECT_THAT([&] { world.fork().add_organism({3.2, 3.2}); }, throws_with("is taken"));
}

TEST(Lattices, GiveEveryVacancyAwayAndEachAsOften) {
  const std::string seek = "exclusive = true\nrules = ['move_to_vacancy()', 'a += won']\n";
  const World crowded = after(300, ants(87, seek + one_wall));
  EXPECT_EQ(total_of(crowded, "a"), 3 * 300);
  EXPECT_LT(std::ranges::max(state_in(crowded, "a")), 26);

  World world(ants(1, seek));
  std::map<std::pair<double, double>, int> visits;
  for (int tick = 0; tick < 10'000; ++tick) {
    world.step();
    ++visits[{world.organisms()[0].x[0], world.organisms()[0].y[0]}];
  }
  EXPECT_EQ(visits.size(), 100U);
  for (const auto& [cell, count] : visits) EXPECT_NEAR(count, 100, 40);
}

TEST(Lattices, SpanManyStripes) {
  const World world = after(2, ants(3000,
                                    "exclusive = true\nrules = ['move_to_vacancy()', 'a += "
                                    "won']\n[measures]\nmiddle = 'mean(o.y for o in ant)'",
                                    {"world.width=701", "world.height=600"}));
  EXPECT_EQ(total_of(world, "a"), 6000);
  EXPECT_NEAR(*world.measures()[0], 300, 12);
}

TEST(Lattices, HaveRoomForAChildInAFreeCellOrOneThatItsParentLeaves) {
  EXPECT_EQ(
      after(30, ants(1, "exclusive = true\nstart = 'x, y = 0, 0'\nrules = 'spawn(x=x + 1); spawn(y=y + 1)'"))
          .life()
          ->population,
      100U);
  EXPECT_EQ(
      after(30,
            ants(1, "exclusive = true\nstart = 'x, y = 0, 0'\nrules = 'spawn(); spawn(); move_to(x + 1, y)'"))
          .life()
          ->population,
      10U);
  EXPECT_THAT([] { ants(1, "exclusive = true\nrules = 'spawn()'"); }, throws_with("needs a cell of its own"));
}

TEST(Shuffled, IsAPermutation) {
  for (const std::uint64_t count : {1, 2, 255, 256, 257, 5000}) {
    std::set<std::uint64_t> places;
    for (std::uint64_t i = 0; i < count; ++i) places.insert(shuffled(i, count, Dice(count)));
    EXPECT_EQ(places.size(), count);
    EXPECT_EQ(*places.rbegin(), count - 1);
  }
}

TEST(Actions, OfEveryKindAgreeInEveryWay) {
  const Settings settings =
      World(load_scenario(LOAM_SOURCE_DIR "/tests/data/colony.toml", {"ticks=60"})).settings();
  Metrics metrics;
  const studies::Verification result = studies::verify(
      {settings}, studies::ways_to_run(settings, std::array{3U}), [&](std::span<World> worlds) {
        metrics = worlds[0].life()->metrics;
        return worlds[0].validate().empty();
      });
  for (const auto& [way, differences] : result.divergences)
    FAIL() << way << " at tick " << result.tick << ": " << differences.at(0).text();
  EXPECT_EQ(result.tick, 60U);
  EXPECT_GT(metrics.deaths_by_rule, 0U);
  EXPECT_GT(metrics.prey_consumed, 0U);
  EXPECT_GT(metrics.deaths_by_predation, metrics.prey_consumed);
  EXPECT_GT(metrics.organisms_born, 400U);
}

}  // namespace
}  // namespace loam::test
