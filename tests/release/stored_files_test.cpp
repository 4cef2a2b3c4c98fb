// What users stored with a release opens, whole, and goes on. Terrain may go on under newer rules, so only
// worlds without it are held to later hashes.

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
  void expect_snapshot_of(const std::string& name, const std::vector<std::string>& but_for) const {
    const auto found =
        json(fmt::format("loam run {}.loam --snapshot s.json >/dev/null; cat s.json", name)).flatten();
    auto stored = nlohmann::json::parse(folder.read(name + ".json")).flatten();
    for (const char* of_the_process :
         {"/version", "/isa", "/threads", "/start_tick", "/seconds", "/cell_moves", "/organism_ticks",
          "/awake_chunk_ticks", "/terrain/awake_chunks"})
      stored.erase(of_the_process);
    for (const std::string& key : but_for) stored.erase(key);
    ASSERT_GT(stored.size(), 15U);
    for (const auto& item : stored.items())
      ASSERT_EQ(found.at(item.key()), item.value()) << name << item.key();
  }
};

struct Release010 : Release {
  Release010() : Release("0.1.0") {}
};

struct Release020 : Release {
  Release020() : Release("0.2.0") {}
};

TEST_F(Release010, CheckpointsWithoutTerrainOpenWholeAndKeepTheirHashes) {
  for (const auto& [name, hash] : {std::pair("foragers", "66947ad9ada8803e9bf05fb566831772"),
                                   std::pair("breeders", "789747dbd5de867928976a3e51b39590"),
                                   std::pair("extinct", "6db85c33d7525e601a1b1bb25e372cc0")}) {
    expect_snapshot_of(name, {});
    EXPECT_EQ(json(fmt::format("loam run {}.loam --ticks 1000 --json", name))["hash"], hash);
  }
}

TEST_F(Release010, CheckpointsWithTerrainOpenWholeAndGoOnWithBalancedLedgers) {
  for (const char* name : {"matter", "pond"}) {
    expect_snapshot_of(name, {"/hash"});
    const auto result = json(fmt::format("loam run {}.loam --ticks 600 --validate-every 1 --json", name));
    EXPECT_GT(result["terrain"]["settled_tick"], 500);
  }
}

TEST_F(Release010, ACheckpointWithTerrainSaysOnceThatItGoesOnUnderRules2) {
  const auto notices = [&](const std::string& command) {
    return output(command + " 2>&1 | grep -c 'goes on under rules 2' || true");
  };
  EXPECT_EQ(notices("loam run pond.loam --ticks 600 --checkpoint next.loam"), "1\n");
  EXPECT_EQ(notices("loam run next.loam --ticks 700"), "0\n");
  EXPECT_EQ(notices("loam run foragers.loam --ticks 700"), "0\n");
  EXPECT_EQ(json("loam run next.loam --ticks 700 --json")["rules"], 2);
  EXPECT_EQ(notices("loam soak pond.toml --ticks 10k --out soak-pond --max-slowdown 100"), "1\n");
  EXPECT_EQ(notices("loam soak pond.toml --ticks 10k --out soak-pond --max-slowdown 100"), "0\n");
  const std::string sweep =
      "loam sweep matter.toml --ticks 500 --seeds 1..4 --vary materials.water.reach=2,16 --out sweep-matter";
  EXPECT_EQ(notices(sweep), "1\n");
  EXPECT_EQ(notices(sweep), "0\n");
  EXPECT_EQ(output("sed 's/.*,//' sweep-matter/runs.csv | xargs"), "rules 1 1 1 2 2 2 2 2\n");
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

TEST_F(Release010, TheHashesOfAnotherRunWithTerrainAreRefused) {
  output("loam run pond.toml --seed 9 --ticks 50 --hashes other.csv");
  EXPECT_THAT(sh("loam run killed-pond/run.loam --ticks 60 --hashes other.csv").err,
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
  output(fmt::format("loam run foragers.toml {0}; cd killed; loam run run.loam {0}", files));
  output("for file in metrics.csv hashes.csv events.jsonl; do cmp $file killed/$file; done");
}

TEST_F(Release010, HalfDoneSoaksGoOn) {
  for (const char* words : {"foragers.toml --out soak-foragers", "foragers.loam --out soak-resumed"}) {
    const auto report = json(fmt::format("loam soak {} --ticks 300k --max-slowdown 100 --json", words));
    EXPECT_EQ(report["hash"], "b243d9c52eb7c5e35806ffa77fcf6f56");
    EXPECT_EQ(report["samples"].size(), 500U);
    EXPECT_EQ(report["samples"][20]["stretch"], 1);
  }
  const auto report = json("loam soak pond.toml --ticks 10k --out soak-pond --max-slowdown 100 --json");
  EXPECT_EQ(report["tick"], 10'000);
  EXPECT_EQ(report["samples"][49]["stretch"], 1);
  EXPECT_EQ(report["samples"][50]["stretch"], 2);
  EXPECT_EQ(report["samples"][49]["rules"], 1);
  EXPECT_EQ(report["samples"][50]["rules"], 2);
}

TEST_F(Release010, ASoakKnowsItsCheckpointWhenThatIsSavedAgainInTheNewestFormat) {
  output("loam run foragers.loam --checkpoint foragers.loam");
  ASSERT_EQ(folder.read("foragers.loam")[11], 2);
  EXPECT_EQ(
      json("loam soak foragers.loam --out soak-resumed --ticks 300k --max-slowdown 100 --json")["samples"][20]
                                                                                               ["stretch"],
      1);
}

TEST_F(Release010, HalfDoneSweepsDoOnlyWhatIsMissing) {
  EXPECT_THAT(output("loam sweep breeders.toml --ticks 8k --seeds 1..10 --vary resources.spawn_rate=0.2,2 "
                     "--out sweep-breeders"),
              HasSubstr("20 runs finished (9 had been done before)"));
  EXPECT_EQ(output("cut -d, -f1-15 sweep-breeders/runs.csv"), output("cut -d, -f1-15 sweep-breeders.csv"));
  EXPECT_EQ(output("grep extinct, sweep-breeders/runs.csv | cut -d, -f16-19 | uniq"), ",,,\n");
  EXPECT_THAT(output("loam sweep matter.toml --ticks 500 --seeds 1..4 --vary materials.water.reach=2,16 "
                     "--out sweep-matter"),
              HasSubstr("8 runs finished (3 had been done before)"));
}

TEST_F(Release020, ACheckpointWithoutTerrainOpensWholeAndKeepsItsHashes) {
  ASSERT_EQ(folder.read("herd.loam")[11], 2);
  expect_snapshot_of("herd", {});
  output("loam run herd.loam --organisms o.csv; cut -d, -f1-18 o.csv | cmp - herd.csv");
  EXPECT_EQ(json("loam run herd.loam --ticks 1000 --json")["hash"], "8d5c683331d9efc491d2354061a00ca4");
}

TEST_F(Release020, AForkWithTerrainOpensWholeAndUnderItsRulesKeepsItsHashes) {
  expect_snapshot_of("wildlife", {"/hash", "/rules"});
  const auto result = json("loam run wildlife.loam --ticks 300 --validate-every 1 --json");
  EXPECT_TRUE(result["rules"] != 2 || result["hash"] == "8b630f59b056e73969c1fb40ba043b81") << result["hash"];
}

TEST_F(Release020, EditsDoWhatTheyDid) {
  EXPECT_EQ(json("loam run herd.toml --edits herd-edits.json --json")["hash"],
            "c8955b006ab65b211e24cace94fa474e");
  const auto cells = json("loam run dam-break --edits dam-edits.json --json")["terrain"]["counts"];
  EXPECT_EQ(cells["gold"], 2047);
  EXPECT_EQ(cells["water"], 6540);
}

}  // namespace
}  // namespace loam::test
