// What the commands make of a world with rules.

#include <fmt/format.h>

#include <map>
#include <set>

#include "core/text.hpp"
#include "loam/error.hpp"
#include "loam/scenario.hpp"
#include "outputs/pictures/coloring.hpp"
#include "tests/support/shell.hpp"

namespace loam::test {
namespace {

using testing::HasSubstr;

class RuleOutputs : public Shell {
 protected:
  using Row = std::map<std::string, std::string>;

  void SetUp() override { output("cp " + shell_word(LOAM_SOURCE_DIR "/tests/data/outbreak.toml") + " ."); }

  // Its fields may hold commas in quotes, and no line ends.
  std::vector<Row> rows_of(const std::string& file) const {
    const auto fields_of = [](const std::string& line) {
      std::vector<std::string> fields(1);
      for (bool is_quoted = false; const char letter : line) {
        if (letter == '"') {
          is_quoted = !is_quoted;
        } else if (letter == ',' && !is_quoted) {
          fields.emplace_back();
        } else {
          fields.back() += letter;
        }
      }
      return fields;
    };
    const std::vector<std::string> lines = split(trimmed(folder.read(file)), '\n');
    const std::vector<std::string> names = fields_of(lines.front());
    std::vector<Row> rows;
    for (const std::string& line : std::span(lines).subspan(1)) {
      const std::vector<std::string> fields = fields_of(line);
      EXPECT_EQ(fields.size(), names.size()) << line;
      Row& row = rows.emplace_back();
      for (std::size_t i = 0; i < names.size(); ++i) row[names[i]] = fields.at(i);
    }
    return rows;
  }

  // Returns how many have none.
  std::size_t expect_a_row_for_each_ancestor(const std::string& file) const {
    const std::vector<Row> rows = rows_of(file);
    std::set<std::string> ids{"NONE"};
    for (const Row& it : rows) ids.insert(it.at("id"));
    for (const Row& it : rows) {
      const std::string& list = it.at("ancestor_list");
      for (const std::string& id : split(list.substr(1, list.size() - 2), ','))
        EXPECT_TRUE(ids.contains(id)) << id;
    }
    return std::ranges::count(rows, "[NONE]", [](const Row& it) { return it.at("ancestor_list"); });
  }
};

TEST_F(RuleOutputs, AgreeOnMeasuresAndState) {
  const auto run =
      json("loam run outbreak.toml --ticks 5 --json --metrics m.csv --organisms o.csv --snapshot s.json");
  const int infected = run["measures"]["infected"];
  ASSERT_GT(infected, 0);
  const std::vector<Row> metrics = rows_of("m.csv");
  EXPECT_EQ(metrics.front().at("infected"), "5");
  EXPECT_EQ(metrics.front().at("child_age"), "");
  EXPECT_EQ(std::stod(metrics.back().at("child_age")), run["measures"]["child_age"]);
  EXPECT_NE(metrics.back().at("generation_max_of_person"), "0");

  std::map<std::string, int> in_table;
  for (const Row& it : rows_of("o.csv")) {
    if (it.at("tick") == "5") ++in_table[it.at("sick")];
    EXPECT_EQ(it.at("mate").empty(), it.at("parent").empty());
  }
  const int people = run["species"]["person"]["population"];
  EXPECT_EQ(in_table,
            (std::map<std::string, int>{{"", 3}, {"true", infected}, {"false", people - infected}}));

  int in_snapshot = 0;
  const auto snapshot = json("cat s.json");
  for (const auto& it : snapshot["organisms"]) {
    EXPECT_EQ(it.contains("Days"), it["species"] == "person");
    in_snapshot += it.value("sick", false) ? 1 : 0;
  }
  EXPECT_EQ(in_snapshot, infected);
}

TEST_F(RuleOutputs, AMeasureOfNobodyIsNull) {
  EXPECT_TRUE(json("loam run outbreak.toml --ticks 0 --json")["measures"].at("child_age").is_null());
  const std::string summary = output("loam run outbreak.toml --ticks 0");
  EXPECT_THAT(summary, HasSubstr("  measures   child_age = none\n             infected = 5\n"));
  EXPECT_THAT(summary, testing::Not(HasSubstr("food")));
}

TEST_F(RuleOutputs, OfOtherWorldsHaveNoTraceOfThem) {
  EXPECT_FALSE(
      json("loam run wolf-sheep --ticks 1 --json --lineage l.csv --organisms o.csv").contains("measures"));
  EXPECT_EQ(output("head -qn1 l.csv o.csv | grep -o '[a-z]*$'"), "wander\nborn\n");
}

TEST_F(RuleOutputs, ALineageHasTheStateAtDeathAndAPhylogenyBothParents) {
  output("loam run outbreak.toml --lineage l.csv --phylogeny p.csv");
  const std::vector<Row> lineage = rows_of("l.csv");
  const std::vector<Row> phylogeny = rows_of("p.csv");
  ASSERT_EQ(lineage.size(), phylogeny.size());
  EXPECT_EQ(lineage.front().at("cause"), "rule");
  for (std::size_t i = 0; i < lineage.size(); ++i) {
    const Row& it = lineage[i];
    if (!it.at("died").empty()) {
      EXPECT_EQ(it.at("sick") + ' ' + it.at("Days"), "true 4");
    }
    const std::string parents = it.at("parent").empty() ? "NONE" : it.at("parent") + ',' + it.at("mate");
    EXPECT_EQ(phylogeny[i], (Row{{"id", it.at("id")},
                                 {"ancestor_list", '[' + parents + ']'},
                                 {"origin_time", it.at("born")},
                                 {"destruction_time", it.at("died")}}));
  }
  EXPECT_EQ(expect_a_row_for_each_ancestor("p.csv"), 63U);
  EXPECT_GT(phylogeny.size(), 70U);
}

TEST_F(RuleOutputs, AChildThatDiesInTheTickOfItsBirthHasARow) {
  folder.write("brief.toml", R"toml(
    species.cell = { initial_count = 1, behavior = "rules", state = { mark = 1 }, rules = [
      "spawn(mark=7)", "for_now = nearest(near(cell, 1))\nif for_now is not None: kill(for_now)"] })toml");
  const auto run = json("loam run brief.toml --ticks 3 --json --lineage l.csv");
  const std::vector<Row> rows = rows_of("l.csv");
  EXPECT_EQ(rows.size(), run["metrics"]["organisms_born"]);
  for (const Row& it : rows) EXPECT_EQ(it.at("mark"), it.at("parent").empty() ? "1" : "7");
  EXPECT_TRUE(std::ranges::any_of(rows, [](const Row& it) { return it.at("born") == it.at("died"); }));
}

TEST_F(RuleOutputs, OfAResumedRunAreThoseOfAWholeOne) {
  const auto files = [](char run) {
    return fmt::format("--metrics {0}-m.csv --organisms {0}-o.csv --lineage {0}-l.csv --phylogeny {0}-p.csv",
                       run);
  };
  output("loam run outbreak.toml " + files('a'));
  output(fmt::format(
      "loam run outbreak.toml --ticks 18 --checkpoint b.loam {0} && loam run b.loam --ticks 30 {0}",
      files('b')));
  // This checkpoint has no digests of the files, so they are held against the world.
  output(fmt::format(
      "loam run outbreak.toml --ticks 18 {0} && loam run outbreak.toml --ticks 18 --checkpoint c.loam "
      "&& loam run c.loam --ticks 30 {0}",
      files('c')));
  for (const std::string table : {"-m.csv", "-o.csv", "-l.csv", "-p.csv"}) {
    EXPECT_EQ(folder.read('a' + table), folder.read('b' + table));
    EXPECT_EQ(folder.read('a' + table), folder.read('c' + table));
  }
  output("loam run outbreak.toml --seed 2 --ticks 18 --phylogeny other.csv");
  EXPECT_THAT(sh("loam run c.loam --ticks 30 --phylogeny other.csv").err, HasSubstr("cannot be continued"));
}

TEST_F(RuleOutputs, AForksPhylogenyNamesOnlyAncestorsThatItHolds) {
  output(
      "loam run default --set reproduction.enabled=true --set organisms.max_age=40 --ticks 600 --checkpoint "
      "p.loam &&"
      "loam run p.loam --fork --ticks 1200 --phylogeny a.csv --lineage l.csv &&"
      "loam run p.loam --fork --ticks 900 --phylogeny b.csv --checkpoint b.loam &&"
      "loam run b.loam --ticks 1200 --phylogeny b.csv");
  const std::size_t roots = expect_a_row_for_each_ancestor("a.csv");
  const std::vector<Row> lineage = rows_of("l.csv");
  EXPECT_GT(roots, std::ranges::count(lineage, "", [](const Row& it) { return it.at("parent"); }));
  EXPECT_LT(roots, lineage.size());
  EXPECT_EQ(folder.read("a.csv"), folder.read("b.csv"));
}

TEST_F(RuleOutputs, AWrongNameOfStateListsTheRightOnes) {
  const Outcome refused = sh("loam run outbreak.toml --image a.png --color-by days");
  EXPECT_EQ(refused.status, 2);
  EXPECT_THAT(refused.err, HasSubstr("--color-by: the colors must be by sick, Days, energy"));
}

TEST_F(RuleOutputs, ASweepPlotsMeasuresFirstHoweverItIsShared) {
  const std::string sweep =
      "loam sweep outbreak.toml --ticks 6 --seeds 1..2 --vary params.contagion=0..1:1 --vary "
      "species.person.max_count=60,150 --metrics-every 3 --lineage --out ";
  const auto report = json(sweep + "whole --json");
  EXPECT_EQ(report["summary"][0]["outcome"], "child_age");
  const std::vector<Row> runs = rows_of("whole/runs.csv");
  ASSERT_EQ(runs.size(), 8U);
  EXPECT_EQ(runs.front().at("infected"), "0");
  EXPECT_EQ(std::stod(runs.back().at("infected")),
            json("loam run outbreak.toml --ticks 6 --seed 2 --set params.contagion=1 --json")["measures"]
                                                                                             ["infected"]);

  output(fmt::format("{0} parts --shard 1/2 && {0} parts", sweep));
  for (const std::string table : {"/runs.csv", "/metrics.csv", "/lineage.csv"})
    EXPECT_EQ(folder.read("whole" + table), folder.read("parts" + table));

  output("loam sweep outbreak.toml --ticks 0 --out nobody");
  EXPECT_EQ(rows_of("nobody/runs.csv").at(0).at("child_age"), "");
}

TEST_F(RuleOutputs, ASweepShowsAMistakeWithItsCaretInPlace) {
  const std::string change = "'species.crow.rules=speed = 1 + contagon'";
  const std::string alone = sh("loam run outbreak.toml --set " + change).err;
  const Outcome swept = sh("loam sweep outbreak.toml --out out --vary params.contagion=0,1 --set " + change);
  EXPECT_EQ(swept.status, 2);
  ASSERT_THAT(alone, HasSubstr("^"));
  EXPECT_EQ(swept.err.substr(swept.err.find('\n')), alone.substr(alone.find('\n')));
}

TEST_F(RuleOutputs, ASoakFollowsMeasuresThroughAResume) {
  const std::string soak =
      "loam soak outbreak.toml --set species.person.max_count=60 --set params.contagion=0 --ticks 40 --json "
      "--out soak";
  const auto report = json(soak);
  EXPECT_NE(report["verdict"], "fail") << "its epidemic has ended";
  EXPECT_EQ(report["samples"][0]["infected"], 5);
  EXPECT_TRUE(report["samples"][0].at("child_age").is_null());
  EXPECT_EQ(report["samples"].back()["infected"], 0);
  EXPECT_EQ(json(soak)["samples"], report["samples"]);
  const std::string page = folder.read("soak/report.html");
  EXPECT_LT(page.find("<title>infected"), page.find("<title>Tick time"));
  EXPECT_THAT(folder.read("soak/measure-infected.svg"), HasSubstr("<path"));
}

TEST_F(RuleOutputs, ASoakReportsARuleThatFails) {
  const Outcome soak =
      sh("loam soak outbreak.toml --set 'species.crow.rules=speed = 1 / (tick != 7)' --ticks 40 --json --out "
         "soak");
  EXPECT_EQ(soak.status, 1);
  const auto report = nlohmann::json::parse(soak.out);
  EXPECT_EQ(report["verdict"], "fail");
  EXPECT_EQ(report["checks"][0]["check"], "rules");
  const Outcome replay = sh(report["replay"]);
  EXPECT_EQ(replay.status, 1);
  EXPECT_THAT(replay.err, HasSubstr("zero"));
}

TEST_F(RuleOutputs, NoStateOrMeasureCanTakeTheNameOfAColumn) {
  const std::string world = R"toml(
    ticks = 2
    world = { width = 64, height = 64 }
    terrain = {}
    [species.ant]
    genes = 1
    start = "pass"
    reproduction.enabled = true
  )toml";
  folder.write("all.toml", world);
  output(
      "loam run all.toml --snapshot s.json && loam sweep all.toml --vary timestep=0.1 --vary ticks=2 --vary "
      "model=fair "
      "--metrics-every 1 --organisms-every 1 --lineage --out sweep");
  const auto refuses = [&](const std::string& table, const std::string& name) {
    const std::string key =
        table == "measures" ? fmt::format("[measures]\n{} = '1'", name) : fmt::format("state.{} = 1", name);
    try {
      parse_scenario(world + key);
      return false;
    } catch (const InputError& error) {
      return std::string_view(error.what()).find("needs another name") != std::string_view::npos;
    }
  };
  const auto expect_refused = [&](const std::string& table, const nlohmann::json& row) {
    for (const auto& it : row.items()) EXPECT_TRUE(refuses(table, it.key())) << table << '.' << it.key();
  };
  for (const char* table : {"state", "measures"}) EXPECT_FALSE(refuses(table, "mood"));
  for (const char* file : {"sweep/organisms.csv", "sweep/lineage.csv"})
    expect_refused("state", rows_of(file).at(0));
  expect_refused("state", json("cat s.json")["organisms"].at(0));
  for (const std::string_view name : color_by_names) EXPECT_TRUE(refuses("state", std::string(name))) << name;
  for (const char* file : {"sweep/metrics.csv", "sweep/runs.csv"})
    expect_refused("measures", rows_of(file).at(0));
  expect_refused("measures", json("loam soak all.toml --ticks 1 --json --out soak")["samples"].at(0));
}

TEST_F(RuleOutputs, VerifyAndScaleAgree) {
  const auto verified = json("loam verify outbreak.toml --ticks 10 --threads 2 --json");
  EXPECT_EQ(verified["agree"], true);
  output("loam scale outbreak.toml --ticks 10 --threads 1,2 --repeats 1 --out scale");
  EXPECT_EQ(verified["hash"], rows_of("scale/scaling.csv").at(0).at("hash"));
}

}  // namespace
}  // namespace loam::test
