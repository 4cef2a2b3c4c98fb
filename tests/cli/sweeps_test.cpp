#include <fmt/format.h>

#include "core/text.hpp"
#include "tests/support/shell.hpp"

namespace loam::test {
namespace {

class Sweeps : public Shell {
 protected:
  static constexpr const char* with_tables =
      "loam sweep default --set organisms.max_age=20 --ticks 330 --seeds 1..4 --vary "
      "reproduction.enabled=false,true "
      "--metrics-every 100 --organisms-every 50 --lineage";

  void expect_equal_folders() const {
    output(
        "for name in runs metrics organisms lineage; do cmp a/$name.csv b/$name.csv; done; test ! -e "
        "a/table-parts");
  }

  std::string values_of(const std::string& typed) const {
    return output(
        fmt::format("rm -rf v; loam sweep default --ticks 0 --vary resources.spawn_rate={} --out v "
                    ">/dev/null; cut -d, -f2 v/runs.csv | tail +2 | xargs",
                    typed));
  }
};

TEST_F(Sweeps, ARangeHasBothEndsInExactDecimals) {
  EXPECT_EQ(values_of("0..0.7:0.1"), "0 0.1 0.2 0.3 0.4 0.5 0.6 0.7\n");
  EXPECT_EQ(values_of("1..3,1k..2k:500,7"), "1 2 3 1000 1500 2000 7\n");
  EXPECT_EQ(values_of("1.15..1.45:.15"), "1.15 1.3 1.45\n");
  EXPECT_EQ(values_of("1e-7..2e-7:1e-7"), "1e-07 2e-07\n");
  EXPECT_THAT(sh("loam sweep default --ticks 0 --vary timestep=1..2:0.3 --out w").err,
              testing::HasSubstr("its last value is 1.9"));
  for (const char* range :
       {"2..1", "1..2:0", "1..2:-1", "1..x", "1...2", "0..1e9", "1e-20..1e20:1e19", "1..inf", "1:2:0.5"})
    EXPECT_EQ(sh(fmt::format("loam sweep default --vary timestep={} --out x", range)).status, 2) << range;
}

TEST_F(Sweeps, TheirTablesHoldThoseOfEachLoneRunWithItsSeedAndValues) {
  output(std::string(with_tables) + " --out a");
  output(
      "loam run default --set organisms.max_age=20 --ticks 330 --seed 3 --set reproduction.enabled=true "
      "--metrics metrics.csv "
      "--metrics-every 100 --organisms organisms.csv --organisms-every 50 --lineage lineage.csv");
  output(
      "for name in metrics organisms lineage; do grep -E '^(seed,reproduction.enabled|3,true),' a/$name.csv "
      "| cut -d, -f3- | cmp - $name.csv; done");
  EXPECT_EQ(output("awk -F, '{ print NF }' a/metrics.csv | uniq | wc -l"), "1\n")
      << "a variant that has no census leaves it empty";
  output("cp -r a b");
  EXPECT_THAT(output(std::string(with_tables) + " --out a"), testing::HasSubstr("8 had been done before"));
  output(std::string("rm a/lineage.csv; ") + with_tables + " --out a");
  expect_equal_folders();
}

TEST_F(Sweeps, ShardsRunAtOnceAndAreGatheredIntoTheSameFiles) {
  output(
      fmt::format("{0} --out b; for i in 0 1 2; do {0} --out a --shard $i/3 & done; wait -n; wait -n; wait "
                  "-n; test ! -e a/runs.csv",
                  with_tables));
  EXPECT_EQ(json(fmt::format("{} --out a --shard 3/3 --json", with_tables))["done"], 2);
  EXPECT_THAT(output(std::string(with_tables) + " --out a"), testing::HasSubstr("8 had been done before"));
  expect_equal_folders();
  EXPECT_EQ(sh(fmt::format("{} --out a --shard 4/3", with_tables)).status, 2);
  EXPECT_THAT(sh("loam sweep famine --out a --shard 1/3").err, testing::HasSubstr("a different study"));
}

TEST_F(Sweeps, GatheringDoesWhatShardsHaveLeftUndoneOrCutShort) {
  output(fmt::format("{0} --out b; {0} --out a --shard 1/2; truncate -s -1 a/table-parts/2-organisms.csv",
                     with_tables));
  EXPECT_THAT(output(std::string(with_tables) + " --out a"), testing::HasSubstr("3 had been done before"));
  expect_equal_folders();
}

TEST_F(Sweeps, OfACheckpointAreItsForks) {
  const auto parent = json("loam run default --ticks 200 --checkpoint p.loam --json");
  EXPECT_THAT(sh("loam sweep p.loam --out a").err, testing::HasSubstr("a larger --ticks"));
  const std::string sweep =
      "loam sweep p.loam --ticks 300 --seeds 1..2 --vary resources.spawn_rate=0,2 --json --out a";
  EXPECT_EQ(json(sweep)["forked_from"], parent["hash"]);
  std::string hashes;
  for (const char* flags : {"--fork --set resources.spawn_rate=0",
                            "--fork --set resources.spawn_rate=0 --seed 2", "", "--fork --seed 2"})
    hashes +=
        json(fmt::format("loam run p.loam --ticks 300 --json {}", flags))["hash"].get<std::string>() + '\n';
  EXPECT_EQ(output("cut -d, -f3 a/runs.csv | tail +2"), hashes);
  EXPECT_EQ(sh("loam sweep p.loam --ticks 300 --vary world.width=500,600 --out c").status, 2);
  output("loam run default --ticks 200 --set resources.initial_count=99 --checkpoint p.loam");
  EXPECT_THAT(sh(sweep).err, testing::HasSubstr("a different study"));
}

TEST_F(Sweeps, AndSoaksGoOnWithoutTheirPicture) {
  folder.write("maps/cave.toml", "terrain.image = 'cave.png'\n");
  output("loam run cascade --ticks 0 --pixels 40 --image maps/cave.png");
  const Outcome refused = sh("loam run maps/cave.toml --image maps/cave.png");
  EXPECT_THAT(refused.err, testing::HasSubstr("would overwrite the world"));
  const std::string studies =
      "loam sweep maps/cave.toml --ticks 5 --seeds 1..2 --out a {}; loam soak maps/cave.toml --ticks 5 "
      "--allow-idle --out b";
  output(fmt::format(fmt::runtime(studies), "--shard 1/2") + "; rm maps/cave.png");
  EXPECT_THAT(output(fmt::format(fmt::runtime(studies), "")), testing::HasSubstr("1 had been done before"));
  EXPECT_EQ(sh("loam run maps/cave.toml").status, 2);
}

TEST_F(Sweeps, AFolderTakesMoreSeedsAndEndsAsOneThatHadThemAll) {
  const auto with_seeds = [](const char* seeds, const char* rest) {
    return fmt::format("{} --seeds {} --out {} 2>&1", with_tables, seeds, rest);
  };
  output(with_seeds("0..6", "b"));
  output(with_seeds("2,4", "a"));
  EXPECT_THAT(output(with_seeds("1..4", "a")), testing::HasSubstr("8 runs finished (4 had"));
  output(with_seeds("0..5", "a --shard 1/2"));
  for (const auto& [fewer, seed] : {std::pair("0,1,3..6", "seed 2"), {"2..4", "seed 1"}})
    EXPECT_THAT(sh(with_seeds(fewer, "a")).out,
                testing::HasSubstr(seed + std::string(", which this sweep leaves out")));
  output(with_seeds("0..6", "a --shard 2/2"));
  EXPECT_THAT(output(with_seeds("0..6", "a")), testing::HasSubstr("14 runs finished (13 had"));
  expect_equal_folders();

  output("sed -i '/^3,true,100,/d' a/metrics.csv; cp a/metrics.csv before");
  EXPECT_THAT(sh(with_seeds("0..7", "a")).out, testing::HasSubstr("a/metrics.csv would lack rows of 1 run"));
  output("cmp a/metrics.csv before; " + with_seeds("0..7", "b"));
  EXPECT_THAT(output(with_seeds("0..7", "a")), testing::HasSubstr("(15 had been done before)"));
  expect_equal_folders();
}

TEST_F(Sweeps, AKeyThatChangesNothingIsRefusedBeforeAnyRun) {
  output("loam run default --ticks 1 --checkpoint p.loam");
  for (const auto& [words, key] :
       {std::pair("wolf-sheep --vary organisms.max_speed=1,50", "species.sheep.max_speed"),
        {"wolf-sheep --vary timestep=0.1,0.2 --set organisms.max_speed=1", "species.sheep.max_speed"},
        {"default --vary reproduction.mutation=0.1,0.2", "reproduction.enabled"},
        {"default --vary reproduction.mutation=0.1,0.2 --set reproduction.enabled=false",
         "reproduction.enabled"},
        {"p.loam --vary reproduction.neutral=false,true", "reproduction.enabled"},
        {"flock --vary species.bird.wander_jitter=1,2", "behavior"}}) {
    const Outcome outcome = sh(fmt::format("loam sweep {} --ticks 2 --out a", words));
    EXPECT_EQ(outcome.status, 2) << words;
    EXPECT_THAT(outcome.err, testing::AllOf(testing::HasSubstr("changes nothing"), testing::HasSubstr(key)));
    EXPECT_FALSE(exists(folder / "a"));
  }
  output(
      "loam sweep default --ticks 2 --vary reproduction.mutation=0,0.2 --vary "
      "reproduction.enabled=false,true --out a");
}

TEST_F(Sweeps, AKeyThatTurnsOutToChangeNothingIsNamed) {
  const Outcome outcome =
      sh("loam sweep default --ticks 50 --seeds 1..2 --vary organisms.max_count=100,200 --vary "
         "organisms.max_speed=1,2 --out a");
  const std::string words = "every value of organisms.max_count ended in the same hashes";
  EXPECT_EQ(outcome.err, "loam: warning: " + words + '\n');
  EXPECT_THAT(folder.read("a/report.html"), testing::HasSubstr(words));
}

TEST_F(Sweeps, OfAShownWorldDifferAsThoseOfTheWorldDo) {
  output(
      "loam show brains >mine.toml; loam run brains --ticks 0 --checkpoint c.loam; loam show c.loam "
      ">saved.toml");
  const auto hashes = [&](const char* world) {
    return output(fmt::format(
        "loam sweep {0} --ticks 600 --vary reproduction.neutral=false,true --out {0}- >/dev/null\n"
        "cut -d, -f3 {0}-/runs.csv | uniq",
        world));
  };
  EXPECT_EQ(std::ranges::count(hashes("brains"), '\n'), 3);
  EXPECT_EQ(hashes("mine.toml"), hashes("brains"));
  EXPECT_EQ(hashes("saved.toml"), hashes("brains"));
}

}  // namespace
}  // namespace loam::test
