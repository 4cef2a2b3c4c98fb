#include <fmt/format.h>

#include <map>

#include "core/text.hpp"
#include "tests/support/shell.hpp"

namespace loam::test {
namespace {

using Row = std::map<std::string, std::string>;

class Tables : public Shell {
 protected:
  static constexpr const char* breeding =
      "default --set reproduction.enabled=true --set organisms.max_age=40";
  static constexpr const char* wildlife = LOAM_SOURCE_DIR "/tests/data/wildlife.toml";

  static std::string files(const std::string& name) {
    return fmt::format("--organisms {0}.org --organisms-every 50 --lineage {0}.lin --checkpoint {0}.loam",
                       name);
  }

  std::vector<Row> rows_of(const std::string& name) const {
    const std::vector<std::string> lines = split(trimmed(folder.read(name)), '\n');
    const std::vector<std::string> header = split(lines[0], ',');
    std::vector<Row> rows(lines.size() - 1);
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const std::vector<std::string> fields = split(lines[i + 1], ',');
      EXPECT_EQ(fields.size(), header.size());
      for (std::size_t column = 0; column < header.size(); ++column)
        rows[i][header[column]] = fields.at(column);
    }
    return rows;
  }
};

TEST_F(Tables, OrganismsHaveTheRowsOfTheSnapshotAtEachSampledTick) {
  output(fmt::format("loam run {} --ticks 120 {} --snapshot a.json", wildlife, files("a")));
  std::map<std::string, std::vector<Row>> by_tick;
  for (const Row& row : rows_of("a.org")) by_tick[row.at("tick")].push_back(row);
  EXPECT_THAT(by_tick, testing::ElementsAre(testing::Key("0"), testing::Key("100"), testing::Key("120"),
                                            testing::Key("50")));
  const nlohmann::json living = json("cat a.json")["organisms"];
  ASSERT_EQ(by_tick["120"].size(), living.size());
  for (std::size_t i = 0; i < living.size(); ++i) {
    for (const auto& [name, text] : by_tick["120"][i]) {
      if (name == "tick" || name == "species" || !living[i].contains(name)) continue;
      EXPECT_EQ(std::stod(text), living[i][name].get<double>()) << name;
    }
  }
  EXPECT_EQ(by_tick["0"].back()["species"], R"("sly ""fox""")");
}

TEST_F(Tables, TheLineageHasEverybodyOnceAsTheEventsTell) {
  for (const char* world : {breeding, wildlife}) {
    output(fmt::format("loam run {} --ticks 900 --lineage a.lin --events a.jsonl", world));
    std::map<std::string, Row> told;
    for (const std::string& line : split(trimmed(output("grep organism-[bd] a.jsonl")), '\n')) {
      const auto event = nlohmann::json::parse(line);
      const std::string id = event["organism"].dump();
      if (event["type"] == "organism-died") {
        told[id]["died"] = event["tick"].dump();
        told[id]["cause"] = event["cause"];
        continue;
      }
      const std::string parent = event["parents"].empty() ? "" : event["parents"][0].dump();
      told[id] = {{"parent", parent},
                  {"founder", parent.empty() ? id : told[parent]["founder"]},
                  {"born", event["tick"].dump()},
                  {"died", ""},
                  {"cause", ""}};
    }
    for (const Row& row : rows_of("a.lin")) {
      ASSERT_TRUE(told.contains(row.at("id")));
      EXPECT_THAT(row, testing::IsSupersetOf(told.extract(row.at("id")).mapped()));
    }
    EXPECT_THAT(told, testing::IsEmpty());
  }
}

TEST_F(Tables, AResumedRunEndsWithTheFilesOfAnUnbrokenOne) {
  for (const std::string world :
       {breeding, wildlife, "famine",
        "default --set reproduction.enabled=true --set organisms.max_age=40 --set events.capacity=0"}) {
    output(fmt::format("loam run {} --ticks 1210 {}; loam run {} --ticks 0 {}", world, files("b"), world,
                       files("a")));
    for (const int tick : {50, 137, 420, 1000, 1210})
      output(fmt::format("loam run a.loam --ticks {} {}", tick, files("a")));
    output("cmp a.org b.org; cmp a.lin b.lin");
    // From an older checkpoint, as after a kill, and with half a line at the end.
    output(
        fmt::format("loam run {} --ticks 433 --checkpoint a.loam; truncate -s -9 a.org a.lin; loam run "
                    "a.loam --ticks 1210 {}",
                    world, files("a")));
    output("cmp a.org b.org; cmp a.lin b.lin");
  }
}

TEST_F(Tables, AlsoAfterAKill) {
  const std::string world = "wolf-sheep --set resources.max_count=3000";
  for (const char* delay : {"0", "0.013", "0.05"}) {
    output("rm -f a.*");
    interrupt(fmt::format("loam run {} --ticks 1e9 --checkpoint-every 30 {}", world, files("a")),
              fmt::format("[ -f a.loam ] && sleep {}", delay), "KILL");
    const int end = json("loam diff a.loam a.loam --json")["tick"].get<int>() + 70;
    output(fmt::format(
        "loam run a.loam --ticks {0} {1}; loam run {2} --ticks {0} {3}; cmp a.org b.org; cmp a.lin b.lin",
        end, files("a"), world, files("b")));
  }
}

TEST_F(Tables, ThoseOfAnotherRunOrWithAGapAreRefusedAndKept) {
  for (const std::string retained : {"", " --set events.capacity=0"}) {
    output(fmt::format("loam run {}{} --ticks 600 {}", breeding, retained,
                       retained.empty() ? "--checkpoint a.loam" : files("a")));
    for (const std::string other :
         {"--seed 2 --ticks 600", "--seed 2 --ticks 900", "--ticks 450", "--ticks 30"}) {
      for (const std::string flag : {"--organisms", "--lineage"}) {
        output(fmt::format("loam run {} {} {} other; cp other before", breeding, other, flag));
        const Outcome refused = sh(fmt::format("loam run a.loam --ticks 610 {} other", flag));
        EXPECT_EQ(refused.status, 2) << other << flag << retained;
        output("cmp other before");
      }
    }
  }
}

TEST_F(Tables, AForkBeginsThemAnewKnowsItsFoundersAndCanBeResumed) {
  const std::string more = "--metrics {0}.csv --events {0}.jsonl ";
  const auto all = [&](const std::string& name) {
    return fmt::format(fmt::runtime(more), name) + files(name);
  };
  const auto parent =
      json(fmt::format("loam run {} --set events.capacity=0 --ticks 510 {} --json; mv p.loam parent.loam",
                       breeding, all("p")));
  const auto fork = json("loam run parent.loam --fork --seed 5 --ticks 700 --json " + all("a"));
  EXPECT_EQ(fork["forked_from"], parent["hash"]);
  EXPECT_FALSE(parent.contains("forked_from"));
  EXPECT_EQ(rows_of("a.csv")[0]["tick"], "510");
  EXPECT_EQ(rows_of("a.org")[0]["tick"], "510") << "although it is not due";
  for (const Row& row : rows_of("a.lin"))
    EXPECT_THAT(std::stoi(row.at("founder")), testing::AllOf(testing::Ge(100), testing::Lt(120)));
  EXPECT_EQ(json("loam run a.loam --ticks 1000 --json " + all("a"))["forked_from"], parent["hash"]);
  output("loam run parent.loam --fork --seed 5 --ticks 1000 " + all("b") +
         "; for kind in csv jsonl org lin; do cmp a.$kind b.$kind; done");
}

TEST_F(Tables, ThoseBegunFromTheFirstReleaseGoOnWhenItsOrphansAreGone) {
  const std::string old = "loam run " LOAM_SOURCE_DIR "/tests/data/0.1.0/breeders.loam";
  output(
      fmt::format("{0} --ticks 600 {1}; loam run a.loam --ticks 1000 {1}; {0} --ticks 1000 {2}; cmp a.org "
                  "b.org; cmp a.lin b.lin",
                  old, files("a"), files("b")));
  EXPECT_THAT(rows_of("a.lin"), testing::Contains(testing::Contains(testing::Pair("founder", ""))));
}

TEST_F(Tables, AFloodAfterTheEndOfItsForkIsAWarning) {
  output("loam run dam-break --ticks 9 --checkpoint a.loam");
  EXPECT_THAT(sh("loam run a.loam --fork --ticks 20 --set "
                 "'terrain.fill[+]={material=\"oil\",x=0,y=0,width=1,height=1,at=21}'")
                  .err,
              testing::HasSubstr("first applies at tick 21, and this run ends at 20"));
}

TEST_F(Tables, AForkNeedsItsFlagAndACheckpointThatItKeeps) {
  output("loam run default --ticks 9 --checkpoint a.loam");
  for (const auto& [command, words] : {std::pair("a.loam --seed 2", "unless you --fork it"),
                                       {"default --fork", "needs a checkpoint"},
                                       {"a.loam --fork --checkpoint a.loam", "would overwrite the world"},
                                       {"a.loam --fork --size 2", "keeps the world's size"}}) {
    const Outcome refused = sh(std::string("loam run ") + command);
    EXPECT_EQ(refused.status, 2);
    EXPECT_THAT(refused.err, testing::HasSubstr(words));
  }
}

TEST_F(Tables, ANameThatLooksLikeAFormulaStaysText) {
  output("loam run default --set 'species.@sum(a1)={}' --ticks 1 --lineage a.lin");
  EXPECT_EQ(rows_of("a.lin")[0]["species"], "'@sum(a1)");
}

}  // namespace
}  // namespace loam::test
