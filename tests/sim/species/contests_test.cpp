#include <set>

#include "tests/sim/species/menagerie.hpp"

namespace loam::test {
namespace {

using testing::ElementsAre;

constexpr Point spot{100, 100};

// Puts these in one spot for one tick, and returns the ids of the survivors.
std::vector<EntityId> survivors_of(const std::string& species, const std::vector<std::string>& present,
                                   int seed) {
  World world(menagerie(species, {"organisms.max_speed=0", fmt::format("seed={}", seed)}),
              {.validate_every = 1});
  for (const std::string& name : present) release(world, name, spot);
  world.step();
  std::vector<EntityId> ids;
  for (const Organism& it : world.snapshot().organisms) ids.push_back(it.id);
  return ids;
}

TEST(Hunting, AVictimDiesOfPredationAndItsHunterGainsAShare) {
  Recording recording;
  World world(menagerie("species = { hare.radius = 2, fox = { eats = ['hare'], efficiency = 0.6 } }",
                        {"organisms.max_speed=0"}),
              recording.options());
  const EntityId hare = release(world, "hare", {103, 100});
  const EntityId safe = release(world, "hare", {100, 103.001});
  const EntityId fox = release(world, "fox", spot);
  world.run(3);
  EXPECT_EQ(living(world, fox)->energy, 80);
  EXPECT_TRUE(living(world, safe));
  EXPECT_THAT(recording.of(EventType::organism_died), ElementsAre(Event{.type = EventType::organism_died,
                                                                        .cause = Cause::predation,
                                                                        .tick = 1,
                                                                        .organism = hare,
                                                                        .position = {103, 100},
                                                                        .hunter = fox}));
  EXPECT_THAT(recording.of(EventType::prey_consumed), ElementsAre(Event{.type = EventType::prey_consumed,
                                                                        .tick = 1,
                                                                        .organism = fox,
                                                                        .resource = hare,
                                                                        .position = spot,
                                                                        .amount = 50,
                                                                        .gained = 30,
                                                                        .wasted = 20,
                                                                        .species = 1}));
  EXPECT_EQ(world.species()[0].metrics.deaths_by_predation, 1U);
  EXPECT_EQ(world.species()[1].metrics.energy_consumed, 30);
  EXPECT_EQ(world.life()->metrics.energy_wasted, 20);
  EXPECT_EQ(describe(world.validate()), "");
}

TEST(Hunting, SucceedsWithTheCatchChance) {
  World world(menagerie("species = { hare = {}, fox = { eats = ['hare'], catch_chance = 0.3 } }",
                        {"organisms.max_speed=0"}));
  for (int i = 0; i < 900; ++i) {
    const int row = i / 30;
    for (const char* species : {"hare", "fox"}) release(world, species, {10.0 * (i % 30), 10.0 * row});
  }
  world.step();
  EXPECT_NEAR(static_cast<double>(world.life()->metrics.deaths_by_predation), 270, 42);
}

TEST(Hunting, ReachesOverTheEdgeOfATorusButNotThroughAWall) {
  const std::string species = "species = { hare = {}, fox.eats = ['hare'] }";
  World torus(menagerie(species, {"organisms.max_speed=0", "world.wrap=true"}));
  release(torus, "hare", {499.5, 0.5});
  release(torus, "fox", {0.5, 499.5});
  torus.step();
  EXPECT_EQ(torus.species()[0].population, 0U);

  World walled(
      menagerie(species + "\nterrain.fill = [{ material = 'stone', x = 10, y = 0, width = 1, height = 50 }]",
                {"organisms.max_speed=0"}));
  release(walled, "hare", {9.9, 20.5});
  release(walled, "fox", {11.1, 20.5});
  walled.step();
  EXPECT_EQ(walled.species()[0].population, 1U);
}

TEST(Hunting, OfMutualHuntersOneEatsTheOtherByChance) {
  int firsts = 0;
  for (int seed = 0; seed < 100; ++seed) {
    const auto left = survivors_of("species = { a.eats = ['b'], b.eats = ['a'] }", {"a", "b"}, seed);
    ASSERT_EQ(left.size(), 1U);
    firsts += left[0] == 0 ? 1 : 0;
  }
  EXPECT_NEAR(firsts, 50, 15);
}

TEST(Hunting, ACannibalSparesItselfAndOfThreeInOneSpotOneDies) {
  const std::string cannibals = "species.a.eats = ['a']";
  std::set<std::vector<EntityId>> outcomes;
  for (int seed = 0; seed < 30; ++seed) {
    EXPECT_EQ(survivors_of(cannibals, {"a"}, seed).size(), 1U);
    EXPECT_EQ(survivors_of(cannibals, {"a", "a"}, seed).size(), 1U);
    outcomes.insert(survivors_of(cannibals, {"a", "a", "a"}, seed));
  }
  EXPECT_THAT(outcomes, ElementsAre(ElementsAre(0, 1), ElementsAre(0, 2), ElementsAre(1, 2)));
}

TEST(Hunting, InAChainOfThreeOnlyTheTopSurvivesAndInARingNobody) {
  for (int seed = 0; seed < 10; ++seed) {
    EXPECT_THAT(survivors_of("species = { a.eats = ['b'], b.eats = ['c'], c = {} }", {"c", "a", "b"}, seed),
                ElementsAre(1));
    EXPECT_THAT(
        survivors_of("species = { a.eats = ['b'], b.eats = ['c'], c.eats = ['a'] }", {"a", "b", "c"}, seed),
        ElementsAre());
  }
  World world(
      menagerie("species = { a.eats = ['b'], b.eats = ['c'], c = {} }", {"organisms.max_energy=1000"}));
  for (const char* name : {"a", "b", "c"}) release(world, name, spot);
  world.step();
  EXPECT_EQ(living(world, 0)->energy, 100) << "a victim is worth what it had before its own meal";
}

TEST(Hunting, AVictimHasOneEaterAndLeavesNoChild) {
  World world(
      menagerie("species = { fox.eats = ['hare'], hare.reproduction = { enabled = true, threshold = 0.1, "
                "min_age = 0 } }",
                {"organisms.max_speed=0"}));
  for (const char* name : {"fox", "fox", "fox", "hare"}) release(world, name, spot);
  world.step();
  std::multiset<double> energies;
  for (const Organism& it : world.snapshot().organisms) energies.insert(it.energy);
  EXPECT_THAT(energies, ElementsAre(50, 50, 100));
}

TEST(Meals, AddUpExactlyBesideAGiantSpecies) {
  World world(menagerie("species = { mouse = {}, whale.max_energy = 1e12 }",
                        {"resources.energy_value=0.3", "organisms.max_speed=0"}));
  for (int i = 0; i < 40; ++i) {
    release(world, "mouse", {10.0 * i, 5});
    world.add_resource({10.0 * i, 5});
  }
  world.step();
  EXPECT_DOUBLE_EQ(world.life()->metrics.energy_consumed, 12);
}

TEST(Grazing, TurnsACellIntoAirAndBothLedgersBalance) {
  Recording recording;
  World world(menagerie("materials.grass = { phase = 'solid', nutrition = 5 }\nspecies.goat = { eats = "
                        "['grass'], radius = 0.1, max_speed = 3 }\n"
                        "terrain.fill = [{ material = 'grass', x = 30, y = 0, width = 3, height = 2 }]"),
              recording.options());
  const EntityId goat = release(world, "goat", {20, 5});
  world.run(300);
  EXPECT_EQ(count_of(world, "grass"), 0U);
  EXPECT_EQ(living(world, goat)->energy, 80);
  EXPECT_EQ(world.life()->metrics.cells_consumed, 6U);
  EXPECT_EQ(recording.of(EventType::cell_consumed).at(0).position, (Point{30.5, 1.5}));
  EXPECT_EQ(describe(world.validate()), "");
}

TEST(Priorities, DecideWhoEatsAndWhoDigs) {
  int first_eats = 0;
  int first_digs = 0;
  for (int seed = 0; seed < 100; ++seed) {
    Recording recording;
    World world(
        menagerie(
            "species.mole = { wander_jitter = 0, dig_reserve = 0 }\nworld = { width = 20, height = 20 }\n"
            "terrain.fill = [{ material = 'dirt', x = 10, y = 5, width = 1, height = 1 }]",
            {fmt::format("seed={}", seed)}),
        recording.options());
    for (int i = 0; i < 2; ++i) release(world, "mole", {9.9, 5.5});
    world.step();
    world.add_resource({9.9, 5.5});
    world.step();
    ASSERT_EQ(recording.of(EventType::cell_dug).size(), 1U);
    ASSERT_EQ(recording.of(EventType::resource_consumed).size(), 1U);
    first_digs += recording.of(EventType::cell_dug)[0].organism == 0 ? 1 : 0;
    first_eats += recording.of(EventType::resource_consumed)[0].organism == 0 ? 1 : 0;
  }
  EXPECT_NEAR(first_eats, 50, 15);
  EXPECT_NEAR(first_digs, 50, 15);
}

// Under Evo's model the first quarter of these founders survives 52% of the time, and the last 32%.
TEST(Priorities, LetNoIdPredictSurvival) {
  std::array<double, 4> survivors{};
  for (int seed = 0; seed < 40; ++seed) {
    World world(parse_scenario("organisms.initial_count = 200\nresources.spawn_rate = 8",
                               {fmt::format("seed={}", seed)}));
    world.run(2000);
    for (const Organism& it : world.snapshot().organisms) survivors.at((it.id - 100) / 50) += 1.0 / 2000;
  }
  EXPECT_GT(survivors[0], 0.2);
  EXPECT_NEAR(survivors[0], survivors[3], 0.05);
}

TEST(Priorities, FillTheRoomBelowACapFromEveryBlock) {
  std::array<int, 4> parents{};
  for (int seed = 0; seed < 100; ++seed) {
    Recording recording;
    World world = Simulation::start(
        {menagerie("reproduction = { enabled = true, min_age = 0 }",
                   {"organisms={ initial_count = 100, max_count = 110, initial_energy = 100 }",
                    fmt::format("seed={}", seed)})},
        {.options = recording.options(), .block_size = 7});
    world.step();
    ASSERT_EQ(world.life()->population, 110U);
    for (const Event& birth : recording.of(EventType::organism_born)) {
      if (birth.parent != no_entity) ++parents.at(birth.parent / 25);
    }
  }
  EXPECT_THAT(parents, testing::Each(testing::AllOf(testing::Gt(205), testing::Lt(295))));
}

}  // namespace
}  // namespace loam::test
