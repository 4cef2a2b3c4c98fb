#include <fmt/format.h>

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
  EXPECT_THAT(report["prediction"]["note"].get<std::string>(), HasSubstr("ignores memory bandwidth"));
  EXPECT_THAT(report["machine"]["flags"].get<std::string>(), HasSubstr("-ffp-contract=off"));
  EXPECT_EQ(output("wc -l <study/scaling.csv; ls study/*.html study/speedup.svg"),
            "5\nstudy/report.html\nstudy/speedup.svg\n");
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

TEST_F(Studies, ABuildWithoutMpiSaysSoUnderMpirun) {
  const Outcome outcome = sh(fmt::format("{} loam_without_mpi {} --out a", mpirun, sweep));
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, HasSubstr("built without MPI"));
  EXPECT_FALSE(exists(folder / "a"));
}

}  // namespace
}  // namespace loam::test
