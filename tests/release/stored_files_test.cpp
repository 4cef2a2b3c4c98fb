// What users stored with a release opens, whole, and goes on. A world that Evo's model can hold keeps its
// future, and is held to the kernel hashes and figures of that release. Any other goes on under new rules.

#include <fmt/format.h>

#include "tests/support/shell.hpp"

namespace loam::test {
namespace {

using testing::HasSubstr;

class Release : public Shell {
 protected:
  explicit Release(const std::string& number) {
    copy(LOAM_SOURCE_DIR "/tests/data/" + number, folder.path(), std::filesystem::copy_options::recursive);
  }

  // Later releases may add keys.
  void expect_snapshot_of(const std::string& name) const {
    const auto found =
        json(fmt::format("loam run {}.loam --snapshot s.json >/dev/null; cat s.json", name)).flatten();
    auto stored = nlohmann::json::parse(folder.read(name + ".json")).flatten();
    for (const char* of_the_program :
         {"/version", "/rules", "/hash", "/isa", "/threads", "/start_tick", "/seconds", "/cell_moves",
          "/organism_ticks", "/awake_chunk_ticks", "/terrain/awake_chunks"})
      stored.erase(of_the_program);
    ASSERT_GT(stored.size(), 15U);
    for (const auto& item : stored.items())
      ASSERT_EQ(found.at(item.key()), item.value()) << name << item.key();
  }

  int notices(const std::string& command) const {
    return std::stoi(output(command + " 2>&1 >/dev/null | { grep -c 'goes on under rules 3' || true; }"));
  }
};

struct Release010 : Release {
  Release010() : Release("0.1.0") {}
};

struct Release020 : Release {
  Release020() : Release("0.2.0") {}
};

TEST_F(Release010, CheckpointsThatEvoCanHoldOpenWholeAndKeepTheirBits) {
  for (const auto& [name, hash] : {std::pair("foragers", "fbc761bac44c5dd13341b2ea5d9e5a54"),
                                   std::pair("extinct", "804d16c72d53f9e1e54d6a8377710d22")}) {
    expect_snapshot_of(name);
    const auto result = json(fmt::format("loam run {}.loam --ticks 1000 --json", name));
    EXPECT_EQ(result["model"], "evo");
    EXPECT_EQ(result["kernel_hash"], hash);
  }
}

TEST_F(Release010, OtherCheckpointsOpenWholeAndGoOnWithBalancedLedgers) {
  for (const char* name : {"breeders", "matter", "pond"}) {
    expect_snapshot_of(name);
    const auto result = json(fmt::format("loam run {}.loam --ticks 600 --validate-every 1 --json", name));
    EXPECT_EQ(result["model"], "fair");
    EXPECT_EQ(result["tick"], 600);
  }
}

TEST_F(Release010, CheckpointsSoaksAndSweepsSayOnceThatTheyGoOnUnderNewRules) {
  EXPECT_EQ(notices("loam run pond.loam --ticks 600 --checkpoint next.loam"), 1);
  EXPECT_EQ(notices("loam run next.loam --ticks 700"), 0);
  EXPECT_EQ(notices("loam run foragers.loam --ticks 700"), 0);
  EXPECT_EQ(json("loam run next.loam --ticks 700 --json")["rules"], 3);
  EXPECT_EQ(notices("loam soak pond.toml --ticks 10k --out soak-pond --max-slowdown 100"), 1);
  EXPECT_EQ(notices("loam soak pond.toml --ticks 10k --out soak-pond --max-slowdown 100"), 0);
  const std::string sweep =
      "loam sweep matter.toml --ticks 500 --seeds 1..4 --vary materials.water.reach=2,16 --out sweep-matter";
  EXPECT_EQ(notices(sweep), 1);
  EXPECT_EQ(notices(sweep), 0);
  EXPECT_EQ(output("sed 's/.*,//' sweep-matter/runs.csv | xargs"), "rules 1 1 1 3 3 3 3 3\n");
  EXPECT_THAT(folder.read("sweep-matter/report.html"), HasSubstr("An earlier release made 3 of these runs"));
}

TEST_F(Release010, TheFilesOfAKilledRunWithTerrainAreContinuedTwice) {
  const std::string files =
      "--metrics metrics.csv --hashes hashes.csv --events events.jsonl --checkpoint run.loam";
  output(
      fmt::format("cp -r killed-pond before; cd killed-pond; for end in 60 80; do loam run run.loam --ticks "
                  "$end {} 2>&1; done",
                  files));
  for (const char* name : {"metrics.csv", "hashes.csv"}) {
    output(fmt::format("head -42 before/{0} | cmp - <(head -42 killed-pond/{0})", name));
    output(fmt::format("tail -n +43 before/{0} | cmp - killed-pond/{0}.cut", name));
    EXPECT_EQ(output(fmt::format("tail -n +2 killed-pond/{} | cut -d, -f1 | xargs", name)),
              output("seq 0 80 | xargs"));
  }
}

TEST_F(Release010, TheTableOfAnotherRunIsRefused) {
  output("loam run pond.toml --seed 9 --ticks 50 --metrics other.csv");
  EXPECT_THAT(sh("loam run killed-pond/run.loam --ticks 60 --metrics other.csv").err,
              HasSubstr("cannot be continued"));
}

TEST_F(Release010, ACheckpointThatNeedsAControllerIsDrawnButGoesNoFurther) {
  const std::string refusal =
      output("loam run steered.loam --ticks 1M --image a.png 2>&1 || test $? = 2 -a ! -e a.png");
  const std::size_t hint = refusal.find("--ticks");
  ASSERT_NE(hint, std::string::npos) << refusal;
  output(fmt::format("loam run steered.loam {} --image a.png --checkpoint again.loam",
                     refusal.substr(hint, refusal.find(" to draw") - hint)));
  output("for time in 1 2; do loam run again.loam --ticks 200 --metrics m.csv --events e.jsonl; done");
  EXPECT_THAT(folder.read("a.png"), testing::StartsWith("\x89PNG"));
  EXPECT_THAT(output("loam diff steered.loam again.loam"), HasSubstr("hold the same world"));
}

TEST_F(Release010, TheFilesOfAKilledRunAreContinued) {
  const std::string files =
      "--ticks 900 --metrics metrics.csv --metrics-every 100 --hashes hashes.csv --hash-every 10 --events "
      "events.jsonl";
  output(fmt::format("loam run foragers.toml --set model=evo {0}; cd killed; loam run run.loam {0}", files));
  output("for file in metrics.csv events.jsonl; do cmp $file killed/$file; done");
  output(
      "cmp <(tail -40 hashes.csv) <(tail -40 killed/hashes.csv); cmp <(cut -d, -f1 hashes.csv) <(cut -d, -f1 "
      "killed/hashes.csv)");
}

TEST_F(Release010, HalfDoneSoaksGoOn) {
  const auto unbroken = json("loam run foragers.toml --set model=evo --ticks 300k --json");
  EXPECT_EQ(unbroken["kernel_hash"], "6203cca7251c6273e9319952e769741f");
  for (const char* words : {"foragers.toml --out soak-foragers", "foragers.loam --out soak-resumed"}) {
    const auto report = json(fmt::format("loam soak {} --ticks 300k --max-slowdown 100 --json", words));
    EXPECT_EQ(report["hash"], unbroken["hash"]);
    EXPECT_EQ(report["samples"].size(), 500U);
    EXPECT_EQ(report["samples"][20]["stretch"], 1);
  }
  const auto report = json("loam soak pond.toml --ticks 10k --out soak-pond --max-slowdown 100 --json");
  EXPECT_EQ(report["tick"], 10'000);
  EXPECT_EQ(report["samples"][49]["stretch"], 1);
  EXPECT_EQ(report["samples"][50]["stretch"], 2);
  EXPECT_EQ(report["samples"][49]["rules"], 1);
  EXPECT_EQ(report["samples"][50]["rules"], 3);
}

TEST_F(Release010, ASoakKnowsItsCheckpointWhenThatIsSavedAgainInTheNewestFormat) {
  output("loam run foragers.loam --checkpoint foragers.loam");
  ASSERT_EQ(folder.read("foragers.loam")[11], 3);
  EXPECT_EQ(
      json("loam soak foragers.loam --out soak-resumed --ticks 300k --max-slowdown 100 --json")["samples"][20]
                                                                                               ["stretch"],
      1);
}

TEST_F(Release010, HalfDoneSweepsDoOnlyWhatIsMissing) {
  EXPECT_THAT(output("loam sweep breeders.toml --ticks 8k --seeds 1..10 --vary resources.spawn_rate=0.2,2 "
                     "--out sweep-breeders"),
              HasSubstr("20 runs finished (9 had been done before)"));
  output(
      "grep ',1$' sweep-breeders/runs.csv | cut -d, -f1-15 >kept; ! grep -vFf <(cut -d, -f1-15 "
      "sweep-breeders.csv) kept");
  EXPECT_EQ(output("wc -l <kept"), "9\n");
  EXPECT_EQ(output("grep extinct, sweep-breeders/runs.csv | cut -d, -f16-19 | uniq"), ",,,\n");
  EXPECT_THAT(output("loam sweep matter.toml --ticks 500 --seeds 1..4 --vary materials.water.reach=2,16 "
                     "--out sweep-matter"),
              HasSubstr("8 runs finished (3 had been done before)"));
}

TEST_F(Release020, CheckpointsWithSpeciesOpenWholeAndGoOnUnderNewRules) {
  ASSERT_EQ(folder.read("herd.loam")[11], 2);
  for (const char* name : {"herd", "wildlife"}) {
    expect_snapshot_of(name);
    EXPECT_EQ(
        notices(fmt::format("loam run {}.loam --ticks 300 --validate-every 1 --checkpoint next.loam", name)),
        1);
    EXPECT_EQ(notices("loam run next.loam --ticks 310"), 0);
  }
  output("loam run herd.loam --organisms o.csv; cut -d, -f1-18 o.csv | cmp - herd.csv");
}

TEST_F(Release020, AForkWithEditsAndEvolvedTraitsKeepsItsBits) {
  expect_snapshot_of("forked");
  EXPECT_EQ(notices("loam run forked.loam --ticks 200 --checkpoint next.loam"), 0);
  EXPECT_EQ(json("loam run next.loam --ticks 400 --json")["kernel_hash"], "7af798fa3fe5dee5143ff755a9c779db");
}

TEST_F(Release020, AForkLeavesEvosModelIfItsChangesNeedThat) {
  const std::string fork = "loam run forked.loam --fork --ticks 200 --json --set ";
  EXPECT_EQ(json(fork + "organisms.max_age=50")["model"], "evo");
  EXPECT_EQ(json(fork + "model=fair")["model"], "fair");
  EXPECT_EQ(json(fork + "reproduction.enabled=true")["model"], "fair");
  EXPECT_EQ(notices(fork + "reproduction.enabled=true"), 1);
}

TEST_F(Release020, TheFilesOfAKilledRunEndAsAnUnbrokenOnes) {
  const std::string files =
      "--checkpoint run.loam --metrics metrics.csv --metrics-every 20 --hashes hashes.csv --hash-every 50 "
      "--organisms organisms.csv --organisms-every 100 --lineage lineage.csv --events events.jsonl";
  output(fmt::format(R"(cp -r killed before
    loam run few.toml --set model=evo --set organisms.max_age=600 --set organisms.basal_cost=1.5 --ticks 2000 {0}
    cd killed; for end in 910 2000; do loam run run.loam --ticks $end {0}; done)",
                     files));
  output("for file in metrics.csv organisms.csv lineage.csv events.jsonl; do cmp $file killed/$file; done");
  output("cat <(head -17 killed/hashes.csv) killed/hashes.csv.cut | cmp - before/hashes.csv");
  output("cmp <(tail -n +18 hashes.csv) <(tail -n +18 killed/hashes.csv)");
}

TEST_F(Release020, ASoakOfTheDefaultGoesOnAsEvo) {
  const std::string world = "default --ticks 5000 --set events.capacity=0";
  const std::string soak = fmt::format("loam soak {} --max-slowdown 100 --json --out soak-default", world);
  for (const char* other : {" --seed 2", " --set model=fair", " --set organisms.radius=2"})
    EXPECT_THAT(sh(soak + other).err, HasSubstr("a different study")) << other;
  EXPECT_EQ(notices(soak), 0);
  const auto report = json(soak);
  const auto unbroken = json(fmt::format("loam run {} --set model=evo --json", world));
  EXPECT_EQ(unbroken["kernel_hash"], "5052895de66c76a755d45d1bbf4a38da");
  EXPECT_EQ(report["hash"], unbroken["hash"]);
  EXPECT_EQ(report["model"], "evo");
  EXPECT_EQ(report["samples"].size(), 500U);
  EXPECT_EQ(report["samples"][24]["stretch"], 1);
}

TEST_F(Release020, ASweepKeepsItsRowsAndMixesNoRulesInAMean) {
  const std::string sweep =
      "loam sweep default --ticks 500 --seeds 1..3 --vary reproduction.enabled=true,false --vary "
      "organisms.max_speed=10,20 --out sweep-default --json";
  EXPECT_EQ(notices(sweep), 1);
  EXPECT_EQ(output("tail +2 sweep-default/runs.csv | rev | cut -d, -f1-2 | rev | uniq -c | xargs"),
            "3 ,2 3 fair,3 6 evo,3\n");
  output(
      "cmp <(head -4 sweep-default.csv | cut -d, -f1-25) <(head -4 sweep-default/runs.csv | cut -d, -f1-25)");
  output(
      "cmp <(tail -6 sweep-default.csv | cut -d, -f5-25) <(tail -6 sweep-default/runs.csv | cut -d, -f5-25)");
  const auto report = json(sweep);
  std::string means;
  for (const auto& row : report["summary"]) {
    if (row["key"] == "organisms.max_speed" && row["outcome"] == "population")
      means += nlohmann::json{row["value"], row["model"], row["rules"], row["runs"]}.dump();
  }
  EXPECT_EQ(means, R"(["10","",2,3]["10","evo",3,3]["20","evo",3,3]["20","fair",3,3])");
}

TEST_F(Release020, ASweepTakesMoreSeeds) {
  const std::string sweep = "loam sweep forked.loam --ticks 300 --out sweep-forks --seeds ";
  EXPECT_THAT(output(sweep + "0..5"), HasSubstr("6 runs finished (2 had been done before)"));
  output(
      "cmp <(cut -d, -f1,3-14 sweep-forks.csv) <(grep -v '^[05],' sweep-forks/runs.csv | cut -d, -f1,3-14)");
}

TEST_F(Release020, AShardedSweepOfForksGoesOnOnlyWithAParentAsOld) {
  const std::string sweep = "loam sweep forked.loam --ticks 300 --seeds 1..4 --out sweep-forks";
  EXPECT_THAT(output(sweep + " --shard 1/2; " + sweep), HasSubstr("4 had been done before"));
  output("cmp <(cut -d, -f1,3-14 sweep-forks.csv) <(cut -d, -f1,3-14 sweep-forks/runs.csv)");
  output("loam run few.toml --set model=evo --ticks 110 --checkpoint forked.loam");
  EXPECT_THAT(sh(sweep).err, HasSubstr("was saved since"));
}

constexpr const char* few_wolves =
    "wolf-sheep --set species.sheep.initial_count=30 --set species.wolf.initial_count=3 --set "
    "resources.initial_count=100 --set resources.max_count=100 --set events.capacity=0";

TEST_F(Release020, ASoakOfABuiltInGoesOn) {
  const std::string soak =
      fmt::format("loam soak {} --ticks 500 --allow-idle --out soak-wolves --json", few_wolves);
  EXPECT_EQ(notices(soak), 1);
  EXPECT_EQ(json(soak)["tick"], 500);
  EXPECT_EQ(json(soak)["verdict"], "inconclusive") << "it is too short for more";
}

TEST_F(Release020, ASweepOfABuiltInKeepsTheValuesThatItBeganWith) {
  // Whatever the built-in has today, it is not this.
  output(R"(sed -i 's/^energy_value = 20$/energy_value = 21.5/' sweep-wolves/study.txt
    sed -n '/^seed = /,$p' sweep-wolves/study.txt | grep -v '^all variants' >then.toml)");
  const std::string rest =
      " --ticks 50 --seeds 1..2 --vary organisms.radius=1,3 --metrics-every 25 --out sweep-wolves";
  const std::string sweep = fmt::format("loam sweep {}{}", few_wolves, rest);
  for (const std::string& other : {sweep + " --set resources.energy_value=7", sweep + " --size 2",
                                   sweep + " --lineage", "loam sweep brains" + rest})
    EXPECT_THAT(sh(other).err, HasSubstr("a different study")) << other;
  EXPECT_THAT(output(sweep + " 2>&1"),
              testing::AllOf(HasSubstr("keeps those in its study.txt"), HasSubstr("2 had been done before")));
  EXPECT_EQ(
      output("tail -1 sweep-wolves/runs.csv | cut -d, -f3"),
      json("loam run then.toml --seed 2 --set species.sheep.radius=3 --json")["hash"].get<std::string>() +
          '\n');
  EXPECT_EQ(output("wc -l <sweep-wolves/metrics.csv"), "13\n");
}

TEST_F(Release020, EditsOfACheckpointsOwnTickAreMadeOnlyByAForkAndBothSaySo) {
  folder.write(
      "e.json",
      R"({"loam_edits": 1, "edits": [{"tick": 110, "tool": "organisms", "at": [9, 9], "radius": 1}]})");
  const Outcome resumed = sh("loam run forked.loam --edits e.json --ticks 110 --json");
  const Outcome forked = sh("loam run forked.loam --edits e.json --ticks 110 --json --fork");
  EXPECT_THAT(resumed.err,
              HasSubstr("passing over 1 edit up to tick 110, which the checkpoint is taken to hold"));
  EXPECT_THAT(forked.err, HasSubstr("making 1 edit of tick 110"));
  EXPECT_EQ(nlohmann::json::parse(forked.out)["population"],
            nlohmann::json::parse(resumed.out)["population"].get<int>() + 1);
}

TEST_F(Release020, EditsReplayWithAWarningOfTheirEnd) {
  const Outcome herd = sh("loam run herd.toml --edits herd-edits.json --lineage l.csv --json");
  EXPECT_THAT(herd.err, HasSubstr("another release saved these edits"));
  EXPECT_EQ(nlohmann::json::parse(herd.out)["species"]["wolf"]["founders"],
            json("cat herd.json")["species"]["wolf"]["founders"]);
  EXPECT_EQ(json("loam run few.toml --edits <(grep -v '\"tool\": \"[oe]' herd-edits.json) --json")["model"],
            "evo");
  const auto cells = json("loam run dam-break --edits dam-edits.json --json")["terrain"]["counts"];
  EXPECT_EQ(cells["gold"], 2047);
  EXPECT_EQ(cells["water"], 6540);
}

}  // namespace
}  // namespace loam::test
