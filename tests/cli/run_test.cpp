#include <fmt/format.h>

#include <set>

#include "tests/support/shell.hpp"

namespace loam::test {
namespace {

using testing::HasSubstr;
using Running = Shell;

TEST_F(Running, TheSummaryGivesOutcomeSpeedMachineAndHash) {
  EXPECT_THAT(output("loam run famine --threads 3"),
              testing::AllOf(HasSubstr("extinct at tick 500"), HasSubstr("organism-ticks/s"),
                             HasSubstr("1 of 3 threads"),
                             HasSubstr(json("loam run famine --json")["hash"].get<std::string>())));
}

TEST_F(Running, TheSummaryDoesNotCountFoundersAsBorn) {
  EXPECT_THAT(output("loam run famine"), HasSubstr("extinct at tick 500; 10 founders, 10 starved\n"));
  const std::string breeders = "loam run default --set reproduction.enabled=true";
  const int born = json(breeders + " --json")["metrics"]["organisms_born"].get<int>() - 20;
  ASSERT_GT(born, 0);
  EXPECT_THAT(output(breeders), HasSubstr(fmt::format("; 20 founders, {} born", born)));
}

TEST_F(Running, AVideoPlaysAtTheRateThatWasAskedFor) {
  for (const int fps : {7, 25, 60}) {
    output(fmt::format("loam run foraging --ticks {} --frame-every 1 --fps {} --video a.webp --pixels 100",
                       3 * fps - 1, fps));
    const std::string video = folder.read("a.webp");
    const auto number_at = [&](std::size_t at) {
      return (video[at] & 0xff) | (video[at + 1] & 0xff) << 8 | (video[at + 2] & 0xff) << 16;
    };
    int milliseconds = 0;
    for (std::size_t chunk = 12; chunk < video.size(); chunk += 8 + (number_at(chunk + 4) + 1) / 2 * 2) {
      if (video.substr(chunk, 4) == "ANMF") milliseconds += number_at(chunk + 20);
    }
    EXPECT_EQ(milliseconds, 3000) << fps;
  }
}

TEST_F(Running, AHarmlessMistakeGetsAWarningAndRuns) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"--snapshot s.csv", "--snapshot writes a .json file, although its name is s.csv"},
      {"--metrics m.JSON", "--metrics writes a .csv file, although its name is m.JSON"},
      {"--frame-every 5 --image a.png", "--frame-every has no effect without --video"},
      {"--pixels 9", "--pixels has no effect without --image or --video"},
      {"--show-awake --image a.png", "--show-awake has no effect without terrain"},
      {"--set seed=2 --seed 3", "seed=2 has no effect, since seed=3 overrides it"},
      {"--seed 1 --seed 2", "--seed is given more than once, and only the last counts: 2"},
      {"--seed 2 --seed 2 --set ticks=3 --set timestep=1 --events e.log --pixels 50 --image a.png", ""},
  };
  for (const auto& [words, warning] : cases) {
    const Outcome outcome = sh("loam run famine " + words);
    EXPECT_EQ(outcome.status, 0);
    EXPECT_EQ(outcome.err, warning.empty() ? "" : "loam: warning: " + warning + '\n');
  }
}

TEST_F(Running, JsonHasItsDocumentedKeys) {
  const auto result = json("loam run terrarium --ticks 5 --json");
  for (const char* key : {"version", "rules", "model", "isa", "threads", "start_tick", "tick", "hash",
                          "seconds", "kernel_hash", "population", "resources", "extinction_tick",
                          "events_emitted", "metrics", "organism_ticks", "cell_moves", "awake_chunk_ticks"}) {
    EXPECT_TRUE(result.contains(key)) << key;
  }
  EXPECT_EQ(result["terrain"]["settled_tick"], 5);
  EXPECT_GT(result["terrain"]["counts"]["stone"], 100'000);
  EXPECT_EQ(
      json("loam run terrarium --ticks 5 --json --kernel reference --no-sleep --validate-every 1")["hash"],
      result["hash"]);
}

TEST_F(Running, ShowPrintsAScenarioThatRunsAlike) {
  EXPECT_THAT(output("loam show"), HasSubstr("dam-break   A block of water"));
  EXPECT_EQ(
      json("loam show Cascade --size 2 --seed 4 >'é b.toml'; loam run 'é b.toml' --ticks 50 --json")["hash"],
      json("loam run cascade --size 2 --seed 4 --ticks 50 --json")["hash"]);
}

TEST_F(Running, ASnapshotHasRowsFromTheTopAndNamesStayText) {
  folder.write("a.toml", R"(world = { width = 3, height = 2 }
materials.'a"b\' = { phase = "solid", glyph = "é" }
terrain.fill = [{ material = 'a"b\', x = 0, y = 0, width = 1, height = 1 }])");
  const auto terrain =
      json("loam run a.toml --snapshot s.json --metrics m.csv >/dev/null; cat s.json")["terrain"];
  EXPECT_EQ(terrain["rows"], nlohmann::json({"...", "é.."}));
  EXPECT_EQ(terrain["legend"]["é"], R"(a"b\)");
  EXPECT_THAT(folder.read("m.csv"), HasSubstr(R"("cells_of_a""b\")"));
}

TEST_F(Running, TheEventFileHoldsEveryEventWhateverTheRing) {
  const auto result = json("loam run default --set events.capacity=0 --events e.jsonl --json");
  EXPECT_EQ(json("wc -l <e.jsonl"), result["events_emitted"]);
  EXPECT_EQ(json("grep -m1 consumed e.jsonl")["amount"], 30);
}

TEST_F(Running, PicturesAreWrittenInTheirFormats) {
  output(
      "loam run terrarium --ticks 20 --image a.png --video a.webp --pixels 200 --frame-every 5 --color-by "
      "speed --show-awake");
  EXPECT_EQ(folder.read("a.png").substr(16, 8), std::string("\0\0\0\xc8\0\0\0\x64", 8));
  EXPECT_EQ(output("grep -aoF ANMF a.webp | wc -l"), "5\n");
}

TEST_F(Running, ATraceHasATrackForEachThreadWithJobsInsidePhases) {
  const auto events =
      json("loam run rain --ticks 3 --threads 2 --trace t.json >/dev/null; cat t.json")["traceEvents"];
  std::set<std::string> tracks;
  nlohmann::json phase;
  int jobs = 0;
  for (const auto& event : events) {
    if (event["name"] == "thread_name") tracks.insert(event["args"]["name"]);
    if (event.value("cat", "") == "phase") phase = event;
    if (event.value("cat", "") != "job") continue;
    ++jobs;
    EXPECT_GE(event["ts"], phase["ts"]);
    EXPECT_LE(event["ts"].get<double>() + event["dur"].get<double>(),
              phase["ts"].get<double>() + phase["dur"].get<double>() + 1e-6);
  }
  EXPECT_THAT(tracks, testing::ElementsAre("thread 0", "thread 1", "ticks"));
  EXPECT_GT(jobs, 100);
}

TEST_F(Running, ATraceNamesEachChunksWork) {
  const auto events =
      json("loam run dam-break --ticks 1 --trace t.json >/dev/null; cat t.json")["traceEvents"];
  std::set<std::pair<int, int>> fallen;
  for (const auto& event : events) {
    if (event["name"] == "flow and fall") fallen.emplace(event["args"]["x"], event["args"]["y"]);
  }
  EXPECT_THAT(fallen, testing::ElementsAre(testing::Pair(0, 0), testing::Pair(0, 1)));
}

TEST_F(Running, AGasAsDenseAsAirGetsOneWarning) {
  const std::string fog = "dam-break --ticks 1 --set materials.fog.phase=gas --set materials.fog.density=1.2";
  for (const std::string& command :
       {"run " + fog, "sweep " + fog + " --seeds 1..2 --vary timestep=1,2 --out s"}) {
    EXPECT_EQ(sh("loam " + command).err,
              "loam: warning: materials.fog.density is that of air (1.2), so fog will hang where it is; less "
              "makes it rise, and more makes it sink\n");
  }
}

TEST_F(Running, AKeyWithoutEffectGetsOneWarningUnlessAVariantUsesIt) {
  folder.write("w.toml", "reproduction.min_age = 1\n[organisms]");
  const std::string world = "w.toml --ticks 1 ";
  const std::string warning =
      "loam: warning: reproduction.min_age has no effect unless reproduction.enabled is true\n";
  EXPECT_EQ(sh("loam run " + world + "--checkpoint a.loam").err, warning);
  EXPECT_EQ(sh("loam run a.loam --ticks 2; loam run a.loam --ticks 2 --fork --seed 2").err, "");
  EXPECT_EQ(sh("loam sweep " + world + "--vary timestep=0.1,0.2 --out a").err, warning);
  for (const char* words : {"run default", "show default", "run a.loam --fork", "soak default --out c"})
    EXPECT_THAT(sh(fmt::format("loam {} --set reproduction.min_age=2", words)).err,
                HasSubstr("changes nothing"))
        << words;
  EXPECT_EQ(sh("loam sweep " + world + "--vary reproduction.enabled=false,true --out b").err, "");
  EXPECT_EQ(sh("loam run wolf-sheep --ticks 1 --size 2").err, "");
}

TEST_F(Running, BadInputIsRefusedWithStatus2BeforeAnythingIsWritten) {
  folder.write("bad.toml", "[organisms]\nradios = 1");
  folder.write("mine.toml", "[organisms]");
  output(
      "loam run default --ticks 9 --checkpoint c.loam; head -c 200 c.loam >cut.loam; cp mine.toml text.loam; "
      "truncate -s 17M big.toml");
  const std::vector<std::pair<std::string, std::string>> cases{
      {"run bad.toml", "bad.toml:2: organisms.radios: unknown key; did you mean organisms.radius?"},
      {"run terarium", "did you mean terrarium?"},
      {"run default --tick 5", "did you mean --ticks?"},
      {"run default --ticks -1", "--ticks"},
      {"run default --threads 5000", "--threads"},
      {"run default --isa mmx", "no instruction set"},
      {"run default --hash-every 5", "needs --hashes"},
      {"run default --image nowhere/a.png", "there is no folder nowhere"},
      {"run mine.toml --snapshot mine.toml", "would overwrite"},
      {"run default --events c.loam", "would overwrite a checkpoint"},
      {"run big.toml", "larger than the limit"},
      {"run .", "cannot be read"},
      {"run cut.loam", "is cut short"},
      {"run text.loam", "is not a Loam checkpoint"},
      {"run c.loam --seed 5", "only --ticks may change"},
      {"run c.loam --ticks 3", "already reads 9"},
      {"run rain --set world.width=1e6 --set world.height=1e6", "needs about 1.4 TB"},
  };
  for (const auto& [words, message] : cases) {
    const Outcome outcome = sh(fmt::format("loam {} --metrics m.csv", words));
    EXPECT_EQ(outcome.status, 2) << words;
    EXPECT_THAT(outcome.err, HasSubstr(message)) << words;
    EXPECT_FALSE(exists(folder / "m.csv")) << words;
  }
  EXPECT_EQ(folder.read("mine.toml"), "[organisms]");
}

TEST_F(Running, WhatIsWithinTheLimitsRunsUnderACapAndWhatIsNotIsRefused) {
#ifdef __SANITIZE_ADDRESS__
  GTEST_SKIP() << "AddressSanitizer needs terabytes of addresses";
#endif
  EXPECT_EQ(json("ulimit -v 2000000 -t 60; loam run default --set world.width=1e7 --set world.height=1e7 "
                 "--threads 2 --json")["tick"],
            1000);
  EXPECT_EQ(json("ulimit -t 60; loam run rain --threads 1000 --ticks 3 --json")["threads"], 1000);
  const Outcome outcome = sh("ulimit -v 2000000 -t 5; loam run meadow --size 100");
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, HasSubstr("of memory, and this process may use 2.05 GB"));
}

TEST_F(Running, MemoryThatRunsOutIsAFailureAndNoCrash) {
#ifdef __SANITIZE_ADDRESS__
  GTEST_SKIP() << "AddressSanitizer cannot start under a limit on address space";
#endif
  const Outcome grown =
      sh("ulimit -v 400000; loam run default --threads 1 --set resources.max_count=1e9 --set "
         "resources.spawn_rate=5e6");
  EXPECT_EQ(grown.status, 1);
  EXPECT_EQ(grown.err, "loam: out of memory\n");
  const Outcome unsaveable = sh("ulimit -v 400000; loam run rain --size 200 --checkpoint a.loam");
  EXPECT_EQ(unsaveable.status, 2);
  EXPECT_THAT(unsaveable.err, HasSubstr("running and saving this world needs about"));
}

TEST_F(Running, AFullDiskIsAFailureThatNamesTheFile) {
  const Outcome outcome = sh("loam run default --metrics /dev/full");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("/dev/full: cannot be written"));
}

}  // namespace
}  // namespace loam::test
