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
  EXPECT_EQ(player.pause_with_hash()->hash, world.state_hash());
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

// The counts are those of each tick from 0 on.
void expect_bands_of(const std::vector<std::vector<std::uint64_t>>& counts, const Json& plot) {
  const std::size_t stride = plot["ticks"][1].get<std::size_t>() - plot["ticks"][0].get<std::size_t>();
  EXPECT_EQ(plot["last"], counts[0].size() - 1);
  ASSERT_EQ(plot["series"].size(), counts.size());
  for (std::size_t i = 0; const std::span<const std::uint64_t> series : counts) {
    Json expected{{"now", series.back()}};
    for (std::size_t tick = plot["first"]; tick < series.size(); tick += stride) {
      const auto [low, high] =
          std::ranges::minmax(series.subspan(tick, std::min(stride, series.size() - tick)));
      expected["lows"].push_back(low);
      expected["highs"].push_back(high);
    }
    EXPECT_EQ(plot["series"][i++], expected);
    EXPECT_THAT(expected["lows"].size(), testing::AllOf(testing::Gt(256U), testing::Le(512U)));
  }
}

TEST(PopulationHistory, HasTheLowAndHighOfEveryTickInFewSpans) {
  constexpr std::uint64_t ticks = History::most_recent_ticks + 1100;
  const Source source = source_of("default", {"reproduction.enabled=true"});
  Player player(source, 1, ticks);
  play_until_paused(player);
  std::vector<std::vector<std::uint64_t>> counts(2);
  for (World world(source.origin.settings); world.tick() <= ticks; world.step()) {
    counts[0].push_back(world.life()->population);
    counts[1].push_back(world.life()->resources);
  }
  const History& history = player.run().populations.history();
  EXPECT_EQ(history.plot(0)["first"], 0);
  EXPECT_NE(history.plot(0)["series"][1]["lows"], history.plot(0)["series"][1]["highs"]);
  expect_bands_of(counts, history.plot(0));
  EXPECT_EQ(history.plot(1000)["first"], ticks - 1000);
  for (const std::uint64_t recent : {300, 1000, 10'000, 1'000'000})
    expect_bands_of(counts, history.plot(recent));
}

TEST(PopulationHistory, HoldsWhatEditsDoBetweenTwoTicks) {
  Player player(source_of("default", {"organisms.initial_count=4"}), 1);
  player.edit({.tool = Tool::erase, .radius = 1e4});
  for (const Json& plot :
       {player.run().populations.history().plot(0), player.run().populations.history().plot(1000)})
    EXPECT_EQ(plot["series"][0], Json::parse(R"({"now": 0, "lows": [0], "highs": [4]})"));
}

TEST(History, LeavesOutTicksThatWerePassedOverAndHasNullWhereThereWasNoValue) {
  History history(100, 1);
  history.note(100, std::array{std::optional(-1.5)});
  history.note(103, std::array{std::optional<double>()});
  for (const std::uint64_t recent : {0, 1000}) {
    EXPECT_EQ(history.plot(recent), Json::parse(R"({"first": 100, "last": 103, "ticks": [100, 103],
      "series": [{"now": null, "lows": [-1.5, null], "highs": [-1.5, null]}]})"));
  }
  const std::uint64_t a_lap_later = 104 + History::most_recent_ticks;
  history.note(a_lap_later, std::array{std::optional(2.0)});
  EXPECT_EQ(history.plot(1000)["ticks"], Json::array({a_lap_later}));
  EXPECT_EQ(history.plot(0)["series"][0]["highs"], Json::array({-1.5, 2}));
}

Source counting(const std::string& rules) {
  const std::string text = R"toml(
    params = { step = 1 }
    measures = { total = "sum(o.count for o in it)" }
    [species.it]
    initial_count = 500
    behavior = "rules"
    state = { count = 0 }
  )toml";
  return {"", "", {parse_scenario(text + rules)}};
}

TEST(MeasureHistory, PassesOverTicksFlatOutAndIsCurrentOncePaused) {
  Player player(counting(R"(rules = "count += step")"), 1, 500);
  play_until_paused(player);
  player.refresh();
  const Json plot = player.run().measures.history().plot(0);
  EXPECT_LT(plot["ticks"].size(), 250U);
  EXPECT_EQ(plot["series"][0]["now"], 500 * 500);
  for (std::size_t i = 0; const int tick : plot["ticks"])
    EXPECT_EQ(plot["series"][0]["lows"][i++], 500 * tick);
}

TEST(Player, StopsForGoodWhenARuleFailsInATick) {
  Player player(counting(R"(rules = "count = 1 / step")"), 2, 10);
  player.step();
  player.edit({.tool = Tool::parameter, .name = "step", .value = 0});
  play_until_paused(player);
  player.refresh();
  EXPECT_THAT(player.run().failure, testing::Optional(testing::HasSubstr("1 / step")));
  EXPECT_EQ(player.run().last_whole_tick(), 1U);
  EXPECT_FALSE(player.pause_with_hash());
  EXPECT_THAT([&] { player.step(); }, test::throws_with("has failed"));
  EXPECT_THAT([&] { player.set_playing(true); }, test::throws_with("has failed"));
  EXPECT_THAT([&] { player.set_threads(1); }, test::throws_with("has failed"));
  EXPECT_THAT([&] { player.edit({.tool = Tool::erase}); }, test::throws_with("has failed"));
  player.open("", {});
  player.step();
  EXPECT_FALSE(player.run().failure);
}

TEST(Player, DropsNobodyWhoseStartFailsAndGoesOn) {
  Player player(counting(R"(start = "count = 1 / step")"), 1);
  player.edit({.tool = Tool::parameter, .name = "step", .value = 0});
  const std::string hash = player.run().world.state_hash();
  EXPECT_THAT(player.edit({.tool = Tool::organisms, .name = "it", .at = {1, 1}}),
              testing::HasSubstr("1 / step"));
  EXPECT_EQ(player.run().world.state_hash(), hash);
  EXPECT_EQ(player.run().edits.size(), 1U);
  player.step();
  EXPECT_FALSE(player.run().failure);
}

TEST(TickTimer, KeepsItsReadingThroughAPauseButNotThroughAChangeOfThreads) {
  Player player(source_of("default"), 1, 10);
  const auto has_reading = [&] { return !player.run().timer.reading({}).is_null(); };
  play_until_paused(player);
  EXPECT_TRUE(has_reading());
  player.set_threads(2);
  EXPECT_FALSE(has_reading());
  player.step();
  EXPECT_TRUE(has_reading());
  player.set_playing(true);
  EXPECT_FALSE(has_reading()) << "the rate of one step is not that of play";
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
