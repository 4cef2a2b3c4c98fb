#include <fmt/format.h>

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
  for (const auto& [signal, status] : {std::pair("INT", 130), std::pair("TERM", 143)}) {
    output("rm -f a.*");
    const Outcome stopped =
        interrupt(fmt::format("loam run {} --ticks 1e9 {}", world, files("a")), "[ -s a.csv ]", signal);
    EXPECT_EQ(stopped.status, status);
    EXPECT_THAT(stopped.err, testing::HasSubstr("go on with: loam run a.loam --checkpoint a.loam --metrics "
                                                "a.csv --hashes a.hashes --hash-every 7 --events a.jsonl"));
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

}  // namespace
}  // namespace loam::test
