#include "viewer/player.hpp"

#include <nlohmann/json.hpp>

#include "tests/support/worlds.hpp"

namespace loam::viewer {
namespace {

Source source_of(const std::string& name, const std::vector<std::string>& changes = {}) {
  return {name, name, {load_scenario(name, changes)}};
}

void play_until_paused(Player& player) {
  player.set_pace(Player::flat_out);
  player.set_playing(true);
  while (player.is_playing()) player.advance([] { return false; });
}

TEST(Player, PausesAtItsTickWithTheHashOfARun) {
  Player player(source_of("default"), 2, 4321);
  play_until_paused(player);
  World world(load_scenario("default"));
  world.run(4321);
  EXPECT_EQ(player.pause_with_hash().hash, world.state_hash());
}

TEST(Player, KeepsItsRunWhenAnotherIsRefused) {
  Player player(source_of("default"), 1);
  player.step();
  for (const char* name : {"nowhere", LOAM_SOURCE_DIR "/scenarios/rain.toml"})
    EXPECT_THAT([&] { player.open(name, {}); }, test::throws_with("no built-in world"));
  EXPECT_EQ(player.run().world.tick(), 1U);
  player.open("famine", 7);
  EXPECT_EQ(player.run().world.state_hash(), World(load_scenario("famine", {"seed=7"})).state_hash());
}

TEST(PopulationHistory, SpansTheWholeRunInFewRowsThatAreTrue) {
  Player player(source_of("wolf-sheep"), 1, 1100);
  play_until_paused(player);
  const Json rows = player.run().history.rows(player.run().world);
  EXPECT_THAT(rows.size(), testing::AllOf(testing::Gt(256U), testing::Le(513U)));
  EXPECT_EQ(rows.front()[0], 0);
  World world(load_scenario("wolf-sheep"));
  for (const Json& row : rows) {
    world.run(row[0].get<std::uint64_t>() - world.tick());
    ASSERT_EQ(row, Json({world.tick(), world.species()[0].population, world.species()[1].population}));
  }
  EXPECT_EQ(world.tick(), 1100U);
}

TEST(OrganismTracker, MissesNoDeathThoughTheWorldKeepsNoEventsAndChangesItsThreads) {
  for (const char* name : {"famine", "wolf-sheep"}) {
    test::Recording recording;
    World(load_scenario(name), recording.options()).run(900);
    const Event death = recording.of(EventType::organism_died).at(0);

    Player player(source_of(name, {"events.capacity=0"}), 1, 900);
    const auto report = [&](EntityId id) { return player.run().tracker.report(id, player.run().world); };
    EXPECT_TRUE(report(death.organism).contains("living"));
    player.set_threads(2);
    play_until_paused(player);
    const Json told = report(death.organism)["death"];
    EXPECT_EQ(told["tick"], death.tick);
    EXPECT_EQ(told["cause"], death.cause == Cause::predation ? "predation" : "starvation");
    EXPECT_EQ(told.value("hunter", no_entity), death.hunter);
    EXPECT_EQ(report(recording.of(EventType::organism_died).at(1).organism).size(), 1U);
  }
}

TEST(OrganismTracker, TellsWhatAnOrganismSenses) {
  World world(test::barren());
  const EntityId id = world.add_organism({100, 100}, 0);
  OrganismTracker tracker;
  EXPECT_EQ(text_of(tracker.report(id, world)["living"]["senses"][0]["distance"]), "null");
  world.add_resource({100, 130});
  const Json meal = tracker.report(id, world)["living"]["senses"][0];
  EXPECT_EQ(meal["distance"], 30);
  EXPECT_NEAR(meal["bearing"], 1.5708, 1e-3);
}

}  // namespace
}  // namespace loam::viewer
