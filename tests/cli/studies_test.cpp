#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/text.hpp"
#include "jobs/cores.hpp"
#include "tests/support/shell.hpp"

namespace loam::test {
namespace {

using testing::HasSubstr;

class Studies : public Shell {
 protected:
  static constexpr const char* sweep =
      "sweep default --ticks 300 --seeds 1..4 --vary organisms.max_speed=10,40 --vary "
      "reproduction.enabled=false,true";
  // Leak checks would report Open MPI's own. From version 5 on, its launcher refuses to keep to loopback.
  static constexpr const char* mpirun =
      "ASAN_OPTIONS=detect_leaks=0 mpirun -n 3 --allow-run-as-root --oversubscribe --bind-to none --mca pml "
      "ob1 --mca btl self,vader $([[ $(mpirun --version) != *' 4.'* ]] || echo --mca oob_tcp_if_include lo)";
};

TEST_F(Studies, VerifyEndsWithTheHashOfARun) {
  const auto result = json("loam verify cascade --ticks 60 --threads 2,5 --json");
  EXPECT_EQ(result["agree"], true);
  EXPECT_EQ(result["hash"], json("loam run cascade --ticks 60 --json")["hash"]);
  EXPECT_EQ(result["ways"][2]["way"], "5 threads");
}

TEST_F(Studies, DiffFailsOnADifference) {
  const Outcome outcome =
      sh("loam run dam-break --ticks 1 --checkpoint a.loam; loam run a.loam --ticks 2 --checkpoint b.loam; "
         "loam diff a.loam b.loam");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.out, testing::AllOf(HasSubstr("the clock, tick: 1 against 2"), HasSubstr("cell (")));
}

TEST_F(Studies, ASmallLivingWorldSoaksFor100000Ticks) {
  const auto report = json("loam soak " LOAM_SOURCE_DIR "/tests/data/pond.toml --out soak --json");
  EXPECT_EQ(report["verdict"], "pass");
  EXPECT_EQ(report["tick"], 100'000);
  EXPECT_GT(report["samples"].back()["population"], 20);
  EXPECT_THAT(folder.read("soak/report.html"), testing::AllOf(HasSubstr("PASS at tick 100,000, with hash " +
                                                                        report["hash"].get<std::string>()),
                                                              HasSubstr("<svg")));
}

TEST_F(Studies, ASoakAccountsForWhatAGrowingWorldHolds) {
#ifdef __SANITIZE_ADDRESS__
  GTEST_SKIP() << "AddressSanitizer's shadow memory grows with the world";
#endif
  folder.write("growing.toml", R"(world = { width = 6000, height = 6000 }
organisms = { initial_count = 100, max_count = 1e6, basal_cost = 0, movement_cost = 0 }
resources = { initial_count = 20000, max_count = 200000, spawn_rate = 1500 }
reproduction = { enabled = true, min_age = 1, speed_cost = 0, sight_cost = 0, turn_rate_cost = 0, wander_cost = 0 })");
  EXPECT_EQ(
      json("loam soak growing.toml --ticks 1500 --threads 1 --max-slowdown 100 --out soak --json")["verdict"],
      "pass");
  const auto samples = json("cat soak/log.json")["samples"];
  const auto growth = [&](const char* key) {
    return samples[499][key].get<double>() - samples[100][key].get<double>();
  };
  EXPECT_GT(growth("resident_bytes"), 10e6);
  EXPECT_NEAR(growth("held_bytes") / growth("resident_bytes"), 1, 0.25);
}

TEST_F(Studies, ASoakTakesNoFillingStoreOfEventsForALeak) {
#ifdef __SANITIZE_ADDRESS__
  GTEST_SKIP() << "AddressSanitizer's shadow memory grows with the world";
#endif
  for (const int ticks : {1000, 1100, 1500, 2000}) {
    const auto report =
        json(fmt::format("loam soak {}/tests/data/eventful.toml --ticks {} --threads 1 --max-memory-growth 1 "
                         "--max-slowdown 100 --out {} --json",
                         LOAM_SOURCE_DIR, ticks, ticks));
    EXPECT_EQ(report["verdict"], "pass") << report["checks"];
  }
}

TEST_F(Studies, ASoakThatCouldNotBeJudgedIsNoPass) {
  EXPECT_THAT(output("loam soak foraging --ticks 300 --out a"),
              testing::StartsWith("INCONCLUSIVE at tick 300"));
  EXPECT_EQ(json("cat a/report.json")["verdict"], "inconclusive");
  EXPECT_THAT(
      folder.read("a/report.html"),
      testing::AllOf(HasSubstr("its memory and speed could not be judged"), testing::Not(HasSubstr("PASS"))));
}

TEST_F(Studies, ASoakSurvivesAKillAndExitsByItsVerdict) {
  const std::string soak = "loam soak cascade --ticks 20k --out soak";
  EXPECT_EQ(interrupt(soak, "ls soak/checkpoint-?000.loam", "KILL").status, 137);
  EXPECT_EQ(json("cat soak/report.json")["verdict"], "unfinished");
  EXPECT_EQ(json(soak + " --json")["hash"], json("loam run cascade --ticks 20k --json")["hash"]);
  EXPECT_EQ(sh(soak + " --seed 2").status, 2);
  EXPECT_EQ(sh("loam soak default --out other").status, 1);
}

TEST_F(Studies, EachRowOfAScalingStudyHasTheHashOfARun) {
  const auto report = json(
      "loam scale cascade --ticks 40 --warmup 10 --threads 3 --repeats 2 --pin spread --out study --json");
  ASSERT_EQ(report["rows"].size(), 4U);
  for (const auto& row : report["rows"])
    EXPECT_EQ(row["hash"], json(fmt::format("loam run cascade --ticks 40 --size {} --json",
                                            row["size"].get<int>()))["hash"]);
  EXPECT_EQ(report["rows"][3]["size"], 3);
  EXPECT_EQ(report["predicted"].size(), report["prediction"]["withheld"].is_null() ? 7U : 0U);
  EXPECT_THAT(report["machine"]["flags"].get<std::string>(), HasSubstr("-ffp-contract=off"));
  EXPECT_EQ(output("wc -l <study/scaling.csv; ls study/*.html study/speedup.svg"),
            "5\nstudy/report.html\nstudy/speedup.svg\n");
}

TEST_F(Studies, AScalingStudyOnOneCorePredictsNothingAndSaysWhy) {
  const std::string scale =
      fmt::format("taskset -c {} loam scale cascade --ticks 4 --repeats 1 --bandwidth 200 --out study",
                  jobs::cpus_in_mask().front());
  EXPECT_THAT(output(scale), HasSubstr("No prediction for more cores: only one core is usable"));
  folder.write("study/prediction.svg", "of an earlier study");
  EXPECT_EQ(json(scale + " --json")["predicted"], nlohmann::json::array());
  EXPECT_FALSE(exists(folder / "study/prediction.svg"));
}

TEST_F(Studies, ASweepsRowsAreInOrderAndEqualLoneRuns) {
  output(fmt::format("loam {} --out a", sweep));
  const std::string hash = json(
      "loam run default --ticks 300 --seed 2 --set organisms.max_speed=40 --set reproduction.enabled=true "
      "--json")["hash"];
  EXPECT_EQ(output("sed -n '1p; 15p' a/runs.csv | cut -d, -f1-5"),
            "seed,organisms.max_speed,reproduction.enabled,hash,outcome\n2,40,true," + hash + ",alive\n");
  EXPECT_THAT(folder.read("a/report.html"),
              testing::AllOf(HasSubstr("16 runs finished"), HasSubstr("organisms.max_speed</text>")));
}

TEST_F(Studies, AnExtinctRunHasNoTraitsAndMeansSayOverHowManyRuns) {
  // Without mutation, everybody who ever lives has the speed that was set.
  const auto report = json(
      "loam sweep default --ticks 3000 --seeds 1..12 --set resources.spawn_rate=0.3 --set "
      "reproduction.enabled=true "
      "--set reproduction.mutation=0 --vary organisms.max_speed=19,20 --out a --json");
  int means = 0;
  for (const auto& row : report["summary"]) {
    if (row["outcome"] != "speed_median") continue;
    const std::string speed = row["value"];
    EXPECT_EQ(row["mean"], std::stod(speed));
    EXPECT_EQ(row["runs"], json(fmt::format("grep -c '^[0-9]*,{},[0-9a-f]*,alive' a/runs.csv", speed)));
    EXPECT_LT(row["runs"], 12);
    EXPECT_EQ(row["runs_done"], 12);
    ++means;
  }
  EXPECT_EQ(means, 2);
  EXPECT_EQ(output("head -1 a/runs.csv | cut -d, -f16,29; grep extinct, a/runs.csv | cut -d, -f16-30 | uniq"),
            "generation_mean,wander_median\n,,,,,,,,,,,,,,\n");
}

TEST_F(Studies, NoMeanMixesTwoModels) {
  const auto summary = json(
      "loam sweep default --seeds 1..2 --vary organisms.max_speed=10,20 --vary model=fair,evo --out a --json")
      ["summary"];
  for (std::size_t row = 0; row < 4; ++row) {
    EXPECT_EQ(summary[row]["model"], row < 2 ? "evo" : "fair");
    EXPECT_EQ(summary[row]["runs_done"], 2);
  }
}

TEST_F(Studies, OneSeedHasNoInterval) {
  const auto row = json("loam sweep default --vary organisms.max_speed=10,20 --out a --json")["summary"][0];
  EXPECT_TRUE(row["mean"].is_number() && row["low"].is_null() && row["high"].is_null()) << row;
}

TEST_F(Studies, AValueThatIsGivenTwiceGetsAWarningAndCountsOnce) {
  const Outcome outcome =
      sh("loam sweep default --seeds 7 --seeds 1..3 --vary organisms.max_speed=10,20 --vary "
         "timestep=0.1,0.2,0.10 --out a --json");
  EXPECT_THAT(outcome.err,
              testing::AllOf(HasSubstr("--seeds is given more than once, and only the last counts: 1..3"),
                             HasSubstr("--vary timestep: 0.1 and 0.10 give the same variant")));
  EXPECT_EQ(nlohmann::json::parse(outcome.out)["summary"],
            json("loam sweep default --seeds 1..3 --vary organisms.max_speed=10,20 --vary timestep=0.1,0.2 "
                 "--out b --json")["summary"]);
}

TEST_F(Studies, ASweepChecksEveryVariantBeforeItStarts) {
  const Outcome outcome = sh("loam sweep default --vary organisms.radius=1,900,-1 --out a");
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, testing::AllOf(HasSubstr("radius=900"), HasSubstr("radius=-1")));
  EXPECT_FALSE(exists(folder / "a"));
}

TEST_F(Studies, AKilledSweepDoesOnlyWhatIsMissing) {
  const std::string command = "loam sweep foraging --seeds 1..200 --out ";
  EXPECT_EQ(interrupt(command + "a", "[ -s a/journal.jsonl ]", "KILL").status, 137);
  EXPECT_THAT(output("printf '{\"run\":199,\"outc' >>a/journal.jsonl; " + command + "a"),
              HasSubstr("had been done before"));
  EXPECT_EQ(output(command + "b >/dev/null; cmp a/runs.csv b/runs.csv; wc -l <a/journal.jsonl"), "200\n");
  EXPECT_THAT(sh(command + "a --ticks 7").err, HasSubstr("a different study"));
}

TEST_F(Studies, AFailedRunIsNamedAndTheOthersGoOn) {
  folder.write(
      "my room.toml",
      "organisms = {}\nterrain.fill = [{ material = 'air', x = 0, y = 0, width = 500, height = 500 }]");
  const Outcome outcome =
      sh("loam sweep 'my room.toml' --ticks 5 --vary 'terrain.fill[0].material=stone,air' --out a");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_EQ(output("cut -d, -f4 a/runs.csv"), "outcome\nfailed\nalive\n");
  const std::string command = outcome.err.substr(outcome.err.find("loam run"));
  EXPECT_THAT(sh(command).err, HasSubstr("no room"));
}

TEST_F(Studies, ThreeMpiRanksGiveTheSameRows) {
  output(fmt::format("loam {0} --out a; {1} loam {0} --out b; cmp a/runs.csv b/runs.csv", sweep, mpirun));
  EXPECT_EQ(output("wc -l <b/journal.jsonl"), "16\n");
  EXPECT_EQ(sh(fmt::format("{} loam {} --seed 9 --out b", mpirun, "sweep default")).status, 2);
}

TEST_F(Studies, RanksSendTheTablesOfTheirForksToTheFirst) {
  const std::string forks =
      "loam sweep p.loam --ticks 500 --seeds 1..9 --metrics-every 50 --organisms-every 1 --lineage";
  output("loam run default --set reproduction.enabled=true --ticks 100 --checkpoint p.loam");
  output(
      fmt::format("{0} --out a; {1} {0} --out b; for name in runs metrics organisms lineage; do cmp "
                  "a/$name.csv b/$name.csv; done",
                  forks, mpirun));
  EXPECT_GT(folder.read("b/organisms.csv").size(), 9U << 20) << "a table has come in several pieces";
}

TEST_F(Studies, ALauncherWithOneTaskIsNoCluster) {
  for (const char* program : {"loam", "loam_without_mpi"}) {
    const Outcome outcome = sh(fmt::format("PMI_RANK=0 PMI_SIZE=1 {0} {1} --out {0}", program, sweep));
    EXPECT_EQ(outcome.status, 0);
    EXPECT_EQ(outcome.err, "");
  }
}

TEST_F(Studies, ARankThatStartsAsASingletonIsToldSo) {
  EXPECT_THAT(sh(fmt::format("ASAN_OPTIONS=detect_leaks=0 PMI_RANK=1 PMI_SIZE=4 loam {} --out a", sweep)).err,
              HasSubstr("started as an MPI singleton"));
}

TEST_F(Studies, ARanksThreadsFollowItsCpuMask) {
  const std::vector<int> cpus = jobs::cpus_in_mask();
  const auto threads_within = [&](std::size_t count) {
    return json(fmt::format("taskset -c {} env {} loam {} --out a --json",
                            fmt::join(std::span(cpus).first(count), ","), mpirun, sweep))["threads"];
  };
  EXPECT_EQ(threads_within(1), 1);
  EXPECT_EQ(threads_within(cpus.size()), std::clamp<std::size_t>(cpus.size() / 3, 1, jobs::usable_cores()));
}

TEST_F(Studies, ABuildWithoutMpiSaysSoUnderMpirun) {
  const Outcome outcome = sh(fmt::format("{} loam_without_mpi {} --out a", mpirun, sweep));
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, HasSubstr("built without MPI"));
  EXPECT_FALSE(exists(folder / "a"));
}

TEST_F(Studies, NoOtherCommandRunsUnderMpirun) {
  const Outcome outcome = sh(fmt::format("{} loam run default --metrics m.csv", mpirun));
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, HasSubstr("only loam sweep shares its work"));
  EXPECT_FALSE(exists(folder / "m.csv"));
  for (const char* words : {"view default", "show", "verify default", "diff a b", "soak default --out a",
                            "scale default --out a"})
    EXPECT_THAT(sh(fmt::format("PMI_RANK=1 PMI_SIZE=2 timeout 60 loam {}", words)).err,
                HasSubstr("only loam sweep"));
  output("PMI_RANK=1 PMI_SIZE=2 env -i $(which loam) show");
}

TEST_F(Studies, AReportIsUtf8WhateverAFileIsCalled) {
  output(R"(loam show foraging >$'caf\xe9.toml'
    for study in soak sweep scale; do
      loam $study caf*.toml --ticks 5 --out $study; iconv -f utf-8 $study/report.* >/dev/null
    done)");
  EXPECT_THAT(folder.read("soak/report.html"), HasSubstr("Soak of caf\uFFFD.toml"));
  const std::string name = "it's caf\xe9\n1";
  EXPECT_TRUE(printable_length(shell_word(name)));
  EXPECT_EQ(output("printf %s " + shell_word(name)), name);
}

}  // namespace
}  // namespace loam::test
