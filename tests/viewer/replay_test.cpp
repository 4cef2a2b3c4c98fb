// Whatever is done in the viewer, `loam run --edits` ends where it did.

#include <fmt/format.h>

#include "core/dice.hpp"
#include "loam/scenario.hpp"
#include "sim/state/checkpoint.hpp"
#include "tests/support/shell.hpp"
#include "viewer/player.hpp"

namespace loam::viewer {
namespace {

using testing::HasSubstr;

class Edits : public test::Shell {
 protected:
  void SetUp() override {
    for (const char* name : {"pond.toml", "wildlife.toml"})
      copy_file(std::filesystem::path(LOAM_SOURCE_DIR "/tests/data") / name, folder / name);
  }

  Source source(const std::string& name) const {
    return {name, name,
            name.ends_with(".loam") ? checkpoint::read(folder / name) : Origin{load_scenario(folder / name)}};
  }

  static Edit any_edit(const Dice& dice, const Settings& settings) {
    const auto place = [&](int key) {
      return Point{dice.with(key, 0).unit() * settings.width, dice.with(key, 1).unit() * settings.height};
    };
    const auto name_among = [&](const auto& all) {
      return all.empty() ? "" : all[dice.with(2).bits() % all.size()].name;
    };
    const double radius = 5 * dice.with(3).unit();
    switch (dice.between(0, 3)) {
      case 0:
        return {Tool::paint, name_among(settings.terrain->matter.materials), place(0), place(1), radius};
      case 1: return {Tool::erase, "", place(0), place(1), radius};
      case 2: return {Tool::food, "", place(0), place(0), radius, 3};
      default: return {Tool::organisms, name_among(settings.life->species), place(0), place(0), radius, 3};
    }
  }

  // It edits at the first tick and at the last, follows and changes threads. Returns the last hash.
  std::string poke(Player& player, int seed, int ticks = 60) const {
    for (int tick = 0; tick <= ticks; ++tick) {
      const Dice dice = Dice(seed).with(tick);
      World& world = player.run().world;
      for (int i = tick % ticks == 0 ? 12 : dice.between(-3, 2); i > 0; --i)
        player.edit(any_edit(dice.with(i), world.settings()));
      if (const auto id = OrganismTracker::nearest(world, {}, 1e9))
        static_cast<void>(player.run().tracker.report(*id, world));
      if (tick % 16 == 5) player.set_threads(dice.between(1, 4));
      if (tick < ticks) player.step();
    }
    const Milestone end = player.pause_with_hash().value();
    folder.write("e.json", player.run().edits.file_text(end));
    return end.hash;
  }

  std::string hash_after(const std::string& words) const {
    const test::Outcome outcome = sh("loam run --json " + words);
    EXPECT_EQ(outcome.err, "") << words;
    return nlohmann::json::parse(outcome.out)["hash"];
  }

  std::string refusal_of(const std::string& edits, const std::string& world = "pond.toml") const {
    folder.write("bad.json", edits);
    const test::Outcome outcome = sh(fmt::format("loam run {} --edits bad.json", world));
    EXPECT_EQ(outcome.status, 2) << edits;
    return outcome.err;
  }
};

TEST_F(Edits, EndInTheViewersHashWithItsSeed) {
  for (int seed = 1; seed <= 6; ++seed) {
    const std::string name = seed % 2 == 0 ? "pond.toml" : "wildlife.toml";
    Player player(source(name), 2);
    player.open("", seed);
    const std::string hash = poke(player, seed);
    EXPECT_EQ(hash_after(name + " --edits e.json --threads 1 --validate-every 1"), hash) << seed;
    EXPECT_NE(hash_after(fmt::format("{} --seed {} --ticks 60", name, seed)), hash);
  }
}

TEST_F(Edits, GoOnFromACheckpointAndForkItForAnotherSeed) {
  output("loam run wildlife.toml --ticks 30 --checkpoint grown.loam");
  Player player(source("grown.loam"), 1);
  for (const std::uint32_t seed : {player.run().world.settings().seed, 99U}) {
    player.open("", seed);
    const std::string hash = poke(player, 1);
    EXPECT_EQ(hash_after("grown.loam --edits e.json"), hash);
  }
  EXPECT_EQ(json("loam run grown.loam --edits e.json --json")["forked_at"], 30);
  EXPECT_THAT(refusal_of(folder.read("e.json"), "wildlife.toml"), HasSubstr("loam run grown.loam --edits"));
}

TEST_F(Edits, AReplayThatIsResumedWritesTheFilesOfAnUnbrokenOne) {
  Player player(source("wildlife.toml"), 1);
  const std::string hash = poke(player, 3);
  const std::string files =
      "--edits ../e.json --hashes h.csv --events e.jsonl --lineage l.csv --organisms o.csv";
  output(fmt::format("mkdir whole; cd whole; loam run ../wildlife.toml {}", files));
  EXPECT_THAT(output("tail -1 whole/h.csv"), HasSubstr(hash));
  EXPECT_THAT(folder.read("whole/l.csv"), HasSubstr(",0,0,edit,"));
  for (const int tick : {0, 25}) {
    // The second run goes past the checkpoint, as one does that is killed.
    output(fmt::format(R"(mkdir {0}; cd {0}
      loam run ../wildlife.toml {1} --ticks {0} --checkpoint ../c{0}.loam
      loam run ../c{0}.loam {1} --ticks 40
      loam run ../c{0}.loam {1}
      diff -r -x l.csv.cut . ../whole)",
                       tick, files));
  }
}

TEST_F(Edits, OfAnotherWorldAreRefusedAndChangedOnesGetAWarning) {
  Player player(source("pond.toml"), 1);
  poke(player, 1);
  EXPECT_THAT(refusal_of(folder.read("e.json"), "pond.toml --set resources.spawn_rate=1"),
              HasSubstr("made in another world; run them with: loam run pond.toml --edits"));
  EXPECT_THAT(sh("sed 7d e.json | loam run pond.toml --edits /dev/stdin").err,
              HasSubstr("ended in another hash"));
  EXPECT_THAT(sh("loam run pond.toml --edits e.json --seed 4").err, HasSubstr("--seed has no effect"));
  EXPECT_THAT(sh("loam run pond.toml --edits e.json --snapshot e.json").err, HasSubstr("would overwrite"));
}

TEST_F(Edits, ThatACheckpointHasPassedAreNeverLeftOutInSilence) {
  Player player(source("pond.toml"), 1);
  poke(player, 1);
  output("loam run pond.toml --ticks 61 --checkpoint later.loam");
  EXPECT_THAT(refusal_of(folder.read("e.json"), "later.loam"),
              HasSubstr("is at tick 61, and these edits end at 60"));
  EXPECT_THAT(sh("loam run later.loam --edits e.json --ticks 70").err,
              HasSubstr(fmt::format("passing over {} edits up to tick 60, which the checkpoint does not hold",
                                    player.run().edits.size())));
}

TEST_F(Edits, OfACheckpointsOwnTickAreMadeOnceWhetherItForksOrNot) {
  folder.write("e.json", R"({"loam_edits": 1, "edits": [
    {"tick": 10, "tool": "organisms", "at": [9, 9], "radius": 9, "count": 3},
    {"tick": 15, "tool": "organisms", "at": [9, 9], "radius": 9}]})");
  output(
      "loam run default --ticks 10 --checkpoint plain.loam\n"
      "loam run default --ticks 10 --edits e.json --checkpoint edited.loam");
  for (const std::string words :
       {"plain.loam", "plain.loam --fork --seed 3", "edited.loam", "edited.loam --fork --seed 3"}) {
    const test::Outcome outcome = sh("loam run --ticks 20 --edits e.json --json " + words);
    EXPECT_EQ(outcome.err, "") << words;
    EXPECT_EQ(nlohmann::json::parse(outcome.out)["population"], 24) << words;
  }
  EXPECT_THAT(sh("loam run edited.loam --ticks 20").err, HasSubstr("a replay with 1 edit left"));
}

TEST_F(Edits, GoOnFromACheckpointThatTheViewerSavedAmidThoseOfOneTick) {
  Player player(source("pond.toml"), 1);
  player.step();
  player.edit({Tool::paint, "gold", {9, 9}, {9, 9}, 2});
  player.run().world.save(folder / "amid.loam");
  const std::string hash = poke(player, 1, 5);
  EXPECT_EQ(hash_after("amid.loam --edits e.json"), hash);
}

class ParameterEdits : public Edits {
 protected:
  static Edit setting(const std::string& name, double value) {
    return {.tool = Tool::parameter, .name = name, .value = value};
  }

  void SetUp() override {
    folder.write("drift.toml", R"toml(
      params = { Turn = 0.1, "σ" = 1 }
      species.it = { behavior = "rules", rules = "heading += Turn + gauss(0, σ)" })toml");
  }

  std::string save_edits(Player& player) const {
    const Milestone end = player.pause_with_hash().value();
    folder.write("e.json", player.run().edits.file_text(end));
    return end.hash;
  }
};

TEST_F(ParameterEdits, ReplayFromTheStartAndFromEveryCheckpointOnTheirWay) {
  Player player(source("drift.toml"), 1);
  for (int tick = 0; tick < 4; ++tick) {
    player.edit(setting(tick == 2 ? "σ" : "Turn", 1.0 / (3 + tick)));
    player.set_threads(1 + tick % 2);
    player.step();
  }
  const std::string hash = save_edits(player);
  EXPECT_EQ(hash_after("drift.toml --edits e.json"), hash);
  EXPECT_NE(hash_after("drift.toml --ticks 4"), hash);
  for (const int tick : {0, 2}) {
    output(fmt::format("loam run drift.toml --edits e.json --ticks {0} --checkpoint {0}.loam", tick));
    EXPECT_EQ(hash_after(fmt::format("{}.loam --edits e.json", tick)), hash);
  }
  for (const char* world : {"drift.toml --set params.Turn=2", "2.loam --fork --set params.Turn=0.1"})
    EXPECT_THAT(refusal_of(folder.read("e.json"), world), HasSubstr("made in another world"));
}

TEST_F(ParameterEdits, BetweenTwoTicksAreOneUnlessAFileHoldsTheEarlier) {
  Player player(source("drift.toml"), 1);
  for (const double value : {1, 2, 3}) player.edit(setting("Turn", value));
  EXPECT_EQ(player.run().edits.size(), 1U);
  player.run().edits.seal();
  player.run().world.save(folder / "amid.loam");
  for (const double value : {4, 5}) player.edit(setting("Turn", value));
  player.edit(setting("σ", 0));
  EXPECT_EQ(player.run().edits.size(), 3U);
  player.run().world.save(folder / "after.loam");
  player.step();
  const std::string hash = save_edits(player);
  for (const std::string world : {"drift.toml", "amid.loam", "after.loam"})
    EXPECT_EQ(hash_after(world + " --edits e.json"), hash);
}

TEST_F(ParameterEdits, NeedTheExactNameAndANumber) {
  const auto refusal = [&](const std::string& members) {
    return refusal_of(R"({"loam_edits": 2, "edits": [{"tick": 0, "tool": "parameter", )" + members + "}]}",
                      "drift.toml");
  };
  EXPECT_THAT(refusal(R"("name": "turn", "value": 1)"), HasSubstr("Turn"));
  EXPECT_THAT(refusal(R"("name": "Turn", "value": "1")"), HasSubstr("edits[0].value must be a number"));
  EXPECT_THAT(refusal(R"("name": "Turn", "value": 1, "radius": 1)"), HasSubstr("radius is not one of"));
}

TEST_F(Edits, NeverLoseTheCheckpointThatTheyBeganWith) {
  output("loam run pond.toml --ticks 30 --checkpoint grown.loam");
  Player player(source("grown.loam"), 1);
  const std::string hash = poke(player, 1, 5);
  EXPECT_THAT(refusal_of(folder.read("e.json"), "grown.loam --checkpoint grown.loam"),
              HasSubstr("would overwrite"));
  output("loam run grown.loam --edits e.json --ticks 30 --checkpoint own.loam");
  EXPECT_EQ(hash_after("own.loam --edits e.json --checkpoint own.loam"), hash);
}

TEST_F(Edits, ThatDoNothingGetAWarning) {
  folder.write("e.json", R"({"loam_edits": 1, "edits": [
    {"tick": 1, "tool": "erase", "from": [-50, 9], "at": [900, 9], "radius": 1},
    {"tick": 1, "tool": "erase", "at": [900, 9], "radius": 1},
    {"tick": 2, "tool": "food", "at": [9, 9], "radius": 1},
    {"tick": 6, "tool": "food", "at": [9, 9], "radius": 1}]})");
  EXPECT_THAT(
      sh("loam run default --set resources.initial_count=0 --set resources.max_count=0 --ticks 5 --edits "
         "e.json")
          .err,
      testing::AllOf(HasSubstr("1 edit outside the world of 500 x 500 can do nothing; the first is edits[1]"),
                     HasSubstr("ends at tick 5, and so leaves out 1 edit up to tick 6"),
                     HasSubstr("1 edit dropped nothing; the first is edits[2], where there is no room")));
}

TEST_F(Edits, MayBeWrittenByHandAndSavedOnWindows) {
  folder.write("e.json",
               "\xef\xbb\xbf{\"loam_edits\": 1,\r\n\"edits\": [\r\n"
               R"({"tick": 2.0, "tool": "Paint", "name": "Gold", "at": [5, 5], "radius": 1}]})");
  const std::string run = "loam run dam-break --edits e.json --json --ticks ";
  EXPECT_EQ(json(run + "1")["terrain"]["counts"]["gold"], 0);
  EXPECT_EQ(json(run + "2")["terrain"]["counts"]["gold"], 5);
}

TEST_F(Edits, EraseFoodFromVersion2On) {
  const auto food_left = [&](int format) {
    folder.write("e.json", fmt::format(R"({{"loam_edits": {}, "edits": [{}]}})", format,
                                       R"({"tick": 0, "tool": "erase", "at": [0, 0], "radius": 9999})"));
    return json(
        "loam run default --set resources.initial_count=7 --edits e.json --ticks 0 --json")["resources"];
  };
  EXPECT_EQ(food_left(1), 7);
  EXPECT_EQ(food_left(2), 0);
}

TEST_F(Edits, FaultsAreNamedBeforeTheRun) {
  const auto with = [](const std::string& edit) {
    return R"({"loam_edits": 1, "edits": [{"tick": 5, "tool": "erase", "at": [1, 1], "radius": 1}, {)" +
           edit + "}]}";
  };
  const std::vector<std::pair<std::string, std::string>> cases{
      {"", "bad.json: this is not JSON"},
      {std::string("\xff\xfe{\0", 4), "not JSON in UTF-8"},
      {std::string(100'000, '[') + std::string(100'000, ']'), "must be an object"},
      {R"({"tick": 3})", "no file of edits"},
      {R"({"loam_edits": 3})", "a newer Loam"},
      {with(R"("tick": 4, "tool": "erase", "at": [1, 1], "radius": 1)"), "edits[1].tick is 4"},
      {with(R"("tick": 5, "tool": "paint", "name": "watr", "at": [1, 1], "radius": 1)"),
       "did you mean water?"},
      {with(R"("tick": 5, "tool": "smudge")"), "must be paint, erase, food, organisms, parameter or field"},
      {with(R"("tick": 5, "tool": "parameter", "name": "a", "value": 1)"), "needs a world with [params]"},
      {with(R"("tick": 5, "tool": "food", "at": [1], "radius": 1)"), "edits[1].at must be [x, y]"},
      {with(R"("tick": 5, "tool": "food", "at": [1, 1], "radius": -1)"), "radius must be a number from 0"},
      {with(R"("tick": 5, "tool": "food", "at": [1, 1], "radius": 1, "count": 1e9)"), "from 1 to 1,000"},
      {with(R"("tick": 5, "tool": "food", "at": [1, 1], "raduis": 1)"), "raduis is not one of"},
  };
  for (const auto& [edits, words] : cases) EXPECT_THAT(refusal_of(edits), HasSubstr(words));
  EXPECT_THAT(refusal_of(with(R"("tick": 5, "tool": "food")"), "rain"),
              HasSubstr("needs a world with organisms"));
}

}  // namespace
}  // namespace loam::viewer
