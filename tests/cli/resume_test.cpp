#include <fmt/format.h>

#include "core/dice.hpp"
#include "core/text.hpp"
#include "loam/scenario.hpp"
#include "loam/world.hpp"
#include "tests/support/shell.hpp"

namespace loam::test {
namespace {

class Resuming : public Shell {
 protected:
  static constexpr const char* world = "default --set reproduction.enabled=true";

  static std::string files(const std::string& name) {
    return fmt::format(
        "--metrics {0}.csv --events {0}.jsonl --hashes {0}.hashes --hash-every 7 --checkpoint {0}.loam",
        name);
  }

  // Runs a.loam a little further, and holds all its files against those of an unbroken run.
  void expect_to_go_on_unbroken() const {
    const auto end = json("loam diff a.loam a.loam --json")["tick"].get<int>() + 100;
    output(fmt::format("loam run a.loam --ticks {0} --threads 3 {1}; loam run {2} --ticks {0} {3}", end,
                       files("a"), world, files("b")));
    EXPECT_THAT(
        output("cmp a.csv b.csv; cmp a.jsonl b.jsonl; cmp a.hashes b.hashes; loam diff a.loam b.loam"),
        testing::HasSubstr("the same world"));
  }
};

TEST_F(Resuming, FilesContinueWithoutAGapOrARepeat) {
  for (const int tick : {0, 14, 137}) {
    output(fmt::format("loam run {} --ticks {} {}", world, tick, files("a")));
    expect_to_go_on_unbroken();
  }
}

TEST_F(Resuming, AlsoAfterAKill) {
  const Outcome killed =
      interrupt(fmt::format("loam run {} --ticks 1e9 --checkpoint-every 1000 {}", world, files("a")),
                "[ -f a.loam ]", "KILL");
  EXPECT_EQ(killed.status, 137);
  output("printf '99999999,cut' >>a.csv");
  expect_to_go_on_unbroken();
}

TEST_F(Resuming, ASignalFinishesTheTickSavesAndSaysHowToGoOn) {
  for (const auto& [signal, status] :
       {std::pair("INT", 130), std::pair("TERM", 143), std::pair("HUP", 129)}) {
    output("rm -f a.*");
    const Outcome stopped =
        interrupt(fmt::format("env --default-signal=HUP loam run {} --ticks 1e9 {}", world, files("a")),
                  "[ -s a.csv ]", signal);
    EXPECT_EQ(stopped.status, status);
    EXPECT_THAT(stopped.err,
                testing::HasSubstr("go on with: loam run a.loam --metrics a.csv --events a.jsonl --hashes "
                                   "a.hashes --hash-every 7 --checkpoint a.loam"));
    expect_to_go_on_unbroken();
  }
}

TEST_F(Resuming, AFileOfAnotherRunOrWithAGapIsRefusedAndKept) {
  output("loam run default --ticks 100 --checkpoint a.loam");
  for (const std::string other : {"--seed 2 --ticks 150", "--ticks 50"}) {
    for (const std::string flag : {"--metrics", "--hashes", "--events"}) {
      output(fmt::format("loam run default {} {} other; cp other before", other, flag));
      const Outcome refused = sh(fmt::format("loam run a.loam --ticks 110 {} other", flag));
      EXPECT_EQ(refused.status, 2) << other << flag;
      EXPECT_THAT(refused.err, testing::HasSubstr("not from this run"));
      output("cmp other before");
    }
  }
}

TEST_F(Resuming, TheDigestRefusesAForeignOrChangedFileWithoutARowOrEventAtTheCheckpoint) {
  const std::string ringless = "loam run default --set events.capacity=0";
  for (const std::string flag : {"--metrics-every 10 --metrics", "--hash-every 10 --hashes", "--events"}) {
    output(fmt::format("{} --ticks 105 --checkpoint a.loam {} own", ringless, flag));
    const auto expect_refusal = [&](const std::string& maker) {
      output(maker + "; cp other before");
      const Outcome refused = sh(fmt::format("loam run a.loam --ticks 106 {} other", flag));
      EXPECT_THAT(refused.err, testing::HasSubstr("not from this run")) << maker;
      output("cmp other before");
    };
    for (const char* other : {"--seed 9 --ticks 100", "--seed 9 --ticks 105", "--seed 9 --ticks 300",
                              "--ticks 80", "--set organisms.max_energy=90 --ticks 105"})
      expect_refusal(fmt::format("{} {} {} other", ringless, other, flag));
    expect_refusal(R"(sed -E '5s/(.*)[0-9]/\1x/' own >other)");
    EXPECT_EQ(sh(fmt::format("mv own moved; loam run a.loam --ticks 106 {} moved", flag)).err, "");
  }
}

TEST_F(Resuming, AFileThatNothingCanCheckGoesOnWithAWord) {
  output(
      "loam run default --ticks 105 --checkpoint a.loam; loam run default --ticks 130 --metrics m.csv "
      "--metrics-every 10; cp m.csv before");
  EXPECT_THAT(sh("loam run a.loam --ticks 130 --metrics m.csv --metrics-every 10").err,
              testing::HasSubstr("m.csv: continuing it unchecked"));
  output("cmp m.csv before; tail -3 before | cmp - m.csv.cut");
}

TEST_F(Resuming, WhatIsCutStaysInACopyUnlessItIsWrittenAgain) {
  // The first row is the same for every seed, so the digest of tick 0 fits both files.
  output(
      "loam run default --ticks 0 --checkpoint a.loam --metrics own.csv; loam run a.loam --ticks 200 "
      "--metrics own.csv\n"
      "loam run default --seed 9 --ticks 200 --metrics other.csv; cp other.csv before");
  output("for name in own other; do loam run a.loam --ticks 300 --metrics $name.csv; done");
  EXPECT_EQ(output("ls *.cut; tail -200 before | cmp - other.csv.cut"), "other.csv.cut\n");
  output(
      "cp own.csv before; loam run a.loam --ticks 100 --metrics own.csv; tail -300 before | cmp - "
      "own.csv.cut");
}

TEST_F(Resuming, TextThatNoRunWroteIsRefusedAndKept) {
  for (const std::string flag : {"--metrics", "--events"}) {
    for (const char* change : {"printf notes >f", R"(printf '{"tick":7,"mine":1}' >f)", "echo 7 notes >f",
                               "printf notes >>f", "echo notes >>f"}) {
      output(
          fmt::format("loam run default --ticks 50 --checkpoint a.loam {} f; {}; cp f before", flag, change));
      EXPECT_EQ(sh(fmt::format("loam run a.loam --ticks 60 {} f", flag)).status, 2) << flag << change;
      output("cmp f before");
    }
  }
}

TEST_F(Resuming, ARunThatOnlyEndedAlikeIsRefused) {
  output(
      "loam run famine --ticks 1000 --set organisms.initial_energy=20 --metrics m.csv; loam run famine "
      "--ticks 1000 --checkpoint a.loam --metrics own.csv");
  ASSERT_EQ(output("tail -1 m.csv"), output("tail -1 own.csv"));
  EXPECT_EQ(sh("loam run a.loam --ticks 1100 --metrics m.csv").status, 2);
}

TEST_F(Resuming, AWorldThatAProgramEditedContinuesItsFiles) {
  World edited(load_scenario("default"));
  edited.add_organism({5, 5});
  edited.save(folder / "edited.loam");
  output(
      fmt::format("loam run edited.loam --ticks 105 {0}; loam run a.loam --ticks 200 {0}; loam run "
                  "edited.loam --ticks 200 {1}",
                  files("a"), files("b")));
  output("cmp a.csv b.csv; cmp a.jsonl b.jsonl; cmp a.hashes b.hashes");
}

TEST_F(Resuming, ACopyReplacesNoFile) {
  output(
      "loam run foraging --ticks 5 --checkpoint a.loam; loam run foraging --ticks 6 --metrics m.csv\n"
      "echo 999999999999,far >>m.csv; tail -2 m.csv >past; echo mine >m.csv.cut");
  EXPECT_THAT(sh("loam run a.loam --metrics m.csv").err, testing::HasSubstr("a copy is kept in m.csv-2.cut"));
  EXPECT_EQ(output("cmp past m.csv-2.cut; cat m.csv.cut; wc -l <m.csv"), "mine\n7\n");
}

TEST_F(Resuming, OneRefusalLeavesEveryFileAsItWas) {
  output(
      "loam run default --ticks 50 --checkpoint a.loam; loam run default --metrics m.csv; cp m.csv before\n"
      "loam run default --seed 2 --events e.jsonl");
  const Outcome refused = sh("loam run a.loam --ticks 60 --metrics m.csv --hashes h.csv --events e.jsonl");
  EXPECT_THAT(refused.err, testing::StartsWith("loam: e.jsonl: cannot be continued"));
  output("cmp m.csv before; [ ! -e h.csv ]");
}

TEST_F(Resuming, SaysWhatItCuts) {
  output("loam run default --ticks 5000 --checkpoint a.loam; loam run default --ticks 8000 --metrics m.csv");
  EXPECT_EQ(sh("loam run a.loam --ticks 5100 --metrics m.csv").err,
            "loam: m.csv: cutting 3,000 lines past the checkpoint, from tick 5,001 to 8,000; a copy is kept "
            "in m.csv.cut\n");
  output("loam run default --ticks 5100 --metrics n.csv; cmp m.csv n.csv");
}

TEST_F(Resuming, AFileThatAResumedRunBeganGoesOnToo) {
  output("loam run default --set events.capacity=0 --ticks 50 --checkpoint a.loam; cp a.loam b.loam");
  output(fmt::format("loam run b.loam --ticks 300 {}", files("b")));
  output(fmt::format("loam run a.loam --ticks 120 {0}; cp a.jsonl whole; sed -i '$d' a.jsonl", files("a")));
  EXPECT_EQ(sh(fmt::format("loam run a.loam --ticks 300 {}", files("a"))).status, 2);
  output(fmt::format("mv whole a.jsonl; loam run a.loam --ticks 300 {}", files("a")));
  output("cmp a.csv b.csv; cmp a.jsonl b.jsonl; cmp a.hashes b.hashes");
}

TEST_F(Resuming, AKillBeforeTheFirstRowLosesNothing) {
  output(fmt::format("loam run {} --ticks 100 {}; mkfifo pipe", world, files("a")));
  // It blocks on opening the trace, once it has taken over the other files and begun the new one.
  const Outcome killed = interrupt(
      "loam run a.loam --ticks 200 --metrics a.csv --hashes a.hashes --hash-every 7 --events new.jsonl "
      "--trace pipe",
      "[ -e new.jsonl ]", "KILL");
  EXPECT_EQ(killed.status, 137);
  EXPECT_EQ(output("tail -qn1 a.csv a.hashes | cut -d, -f1"), "100\n98\n")
      << "the checkpoint has the row that was not due";
  expect_to_go_on_unbroken();
}

TEST_F(Resuming, ChainsOfRandomKillsEndAsAnUnbrokenRun) {
  for (const int capacity : {0, 50}) {
    const std::string start = fmt::format("loam run {} --set events.capacity={}", world, capacity);
    const std::string each = " --metrics-every 10 ";
    output(fmt::format("rm -f a.*; {} --ticks 3{}{}", start, each, files("a")));
    for (int kill = 0; kill < 25; ++kill) {
      const Dice dice = Dice(capacity).with(kill);
      const Outcome killed = interrupt(fmt::format("loam run a.loam --ticks 1e9 --checkpoint-every {}{}{}",
                                                   dice.between(1, 400), each, files("a")),
                                       fmt::format("sleep {}e-3", dice.with(1).between(1, 120)), "KILL");
      ASSERT_EQ(killed.status, 137) << killed.err;
      EXPECT_THAT(killed.err, testing::Not(testing::HasSubstr("unchecked")));
    }
    const auto end = json("loam diff a.loam a.loam --json")["tick"].get<int>() + 50;
    output(fmt::format("loam run a.loam --ticks {0}{1}{2}; {3} --ticks {0}{1}{4}", end, each, files("a"),
                       start, files("b")));
    output("cmp a.csv b.csv; cmp a.jsonl b.jsonl; cmp a.hashes b.hashes; loam diff a.loam b.loam");
  }
}

TEST_F(Resuming, ARowThatIsDueStaysWhenThePassingOneAfterItIsCut) {
  const std::string each = "--metrics-every 10 --metrics";
  output(fmt::format("loam run {0} --ticks 20 --checkpoint a.loam; loam run {0} --ticks 23 {1} a.csv", world,
                     each));
  output(
      fmt::format("loam run a.loam --ticks 40 {1} a.csv; loam run {0} --ticks 40 {1} b.csv; cmp a.csv b.csv",
                  world, each));
}

TEST_F(Resuming, CountersCoverOnlyThisProcess) {
  const auto result =
      json("loam run default --ticks 100 --checkpoint a.loam >/dev/null; loam run a.loam --ticks 130 --json");
  EXPECT_EQ(result["start_tick"], 100);
  EXPECT_EQ(result["organism_ticks"], 30 * 20);
}

TEST_F(Resuming, HashFilesShowWhichLayerParted) {
  output(
      "loam run terrarium --ticks 3 --hashes a.csv; loam run terrarium --ticks 3 --set "
      "organisms.basal_cost=0.6 --hashes b.csv");
  EXPECT_EQ(output("head -1 a.csv; diff <(head -2 a.csv) <(head -2 b.csv); diff <(cut -d, -f4 a.csv) <(cut "
                   "-d, -f4 b.csv)"),
            "tick,hash,organisms,terrain\n");
  EXPECT_EQ(sh("diff <(cut -d, -f3 a.csv) <(cut -d, -f3 b.csv)").status, 1);
}

TEST_F(Resuming, TheCommandToGoOnHasEveryFlagAndKeepsTheVideoSoFar) {
  const Outcome stopped = interrupt(
      "loam run foraging --seed 3 --ticks 1e9 --checkpoint a.loam --image 'a b.png' --video v.webp --pixels "
      "32 "
      "--validate-every 9 --no-sleep --trace t.json --metrics m.csv",
      "[ -s m.csv ]", "TERM");
  const std::string command(trimmed(stopped.err.substr(stopped.err.find("loam run"))));
  for (const char* words : {"--image 'a b.png'", "--video v-2.webp", "--pixels 32", "--validate-every 9",
                            "--no-sleep", "--trace t-2.json"})
    EXPECT_THAT(command, testing::HasSubstr(words));
  const auto end = json("loam diff a.loam a.loam --json")["tick"].get<int>() + 9;
  output(fmt::format("cp v.webp before; {} --ticks {}; cmp v.webp before; test -s v-2.webp", command, end));
}

TEST_F(Resuming, AForkReplacesItsOwnFilesButNotThoseOfItsPast) {
  for (const std::string flag : {"--metrics", "--organisms", "--hashes", "--events", "--lineage"}) {
    const std::string start =
        "loam run default --set species.a.max_age=2 --set species.b.max_age=9 --ticks 30 ";
    const std::string fork = "loam run g.loam --fork --seed 5 --ticks 40 " + flag;
    // The checkpoint has a digest of the first file, and none of the second.
    output(fmt::format("{0} --checkpoint g.loam {1} known; {0} {1} other; cp known before", start, flag));
    for (const char* name : {" known", " other"})
      EXPECT_THAT(sh(fork + name).err, testing::HasSubstr("holds what came before it")) << flag << name;
    output(
        fmt::format("cmp known before; cmp other before; {0} own; {0} own; rm own; test ! -e own.cut", fork));
    // Nothing tells this one from a fork's.
    output(fmt::format(
        "rm -f late*; loam run g.loam --ticks 300 {} late; cp late before; {} late; cmp late.cut before",
        flag, fork));
  }
}

TEST_F(Resuming, ATableOfOrganismsGoesOnAfterEditsHaveEndedAnExtinction) {
  folder.write("e.json", R"({"loam_edits": 1, "edits": [
    {"tick": 52, "tool": "organisms", "at": [9, 9], "radius": 1},
    {"tick": 99, "tool": "organisms", "at": [9, 9], "radius": 1}]})");
  const std::string start = "loam run default --set organisms.max_age=0.5 --edits e.json";
  const std::string table = "--organisms-every 10 --organisms";
  output(fmt::format("{} --ticks 100 {} whole.csv", start, table));
  // It lives at the first, and has died out again at the second. Neither checkpoint has a digest.
  for (const int tick : {54, 59}) {
    output(
        fmt::format("{0} --ticks {1} --checkpoint a.loam; {0} --ticks 50 {2} a.csv\n"
                    "loam run a.loam --edits e.json --ticks 100 {2} a.csv; cmp a.csv whole.csv",
                    start, tick, table));
    output(
        fmt::format("{0} --ticks {1} --checkpoint a.loam {2} a.csv\n"
                    "loam run a.loam --edits e.json --ticks 100 {2} a.csv; cmp a.csv whole.csv",
                    start, tick, table));
  }
}

}  // namespace
}  // namespace loam::test
