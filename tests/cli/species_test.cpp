#include <fmt/format.h>

#include "core/text.hpp"
#include "tests/support/shell.hpp"

namespace loam::test {
namespace {

class SpeciesOutputs : public Shell {
 protected:
  const std::string wildlife = LOAM_SOURCE_DIR "/tests/data/wildlife.toml";
  const std::string fox = R"(sly "fox")";
};

TEST_F(SpeciesOutputs, NameEachSpeciesAndAgreeWithEachOther) {
  const auto run =
      json(fmt::format("loam run {} --ticks 300 --json --snapshot s.json --events e.jsonl --metrics m.csv",
                       shell_word(wildlife)));
  const auto& moles = run["species"]["mole"];
  EXPECT_EQ(moles["population"],
            moles["founders"].get<int>() + moles["births"].get<int>() - moles["deaths"].get<int>());
  EXPECT_GT(moles["census"]["generation_max"], 0);
  EXPECT_EQ(run["species"][fox]["metrics"]["prey_consumed"], run["metrics"]["deaths_by_predation"]);

  int living_moles = 0;
  const auto snapshot = json("cat s.json");
  for (const auto& it : snapshot["organisms"]) {
    living_moles += it["species"] == "mole" ? 1 : 0;
    EXPECT_EQ(it["genes"].size(), 18U);
  }
  EXPECT_EQ(moles["population"], living_moles);

  const auto death = json("grep -m1 predation e.jsonl");
  const auto meal = json("grep -m1 prey-consumed e.jsonl");
  EXPECT_EQ(death["species"], "mole");
  EXPECT_EQ(meal["species"], fox);
  EXPECT_EQ(death["hunter"], meal["organism"]);
  EXPECT_EQ(death["organism"], meal["prey"]);
  EXPECT_EQ(json("grep -c predation e.jsonl"), run["metrics"]["deaths_by_predation"]);
  EXPECT_EQ(json("grep -c cell-consumed e.jsonl"), run["metrics"]["cells_consumed"]);

  EXPECT_THAT(output("head -1 m.csv"),
              testing::AllOf(testing::HasSubstr(",population_of_mole,"),
                             testing::HasSubstr(R"(,"population_of_sly ""fox""",)")));
}

TEST_F(SpeciesOutputs, OfAResumedRunAreThoseOfAWholeOne) {
  output(
      fmt::format("loam run {0} --ticks 200 --events a.jsonl --metrics a.csv && "
                  "loam run {0} --ticks 90 --events b.jsonl --metrics b.csv --checkpoint b.loam && "
                  "loam run b.loam --ticks 200 --events b.jsonl --metrics b.csv",
                  shell_word(wildlife)));
  EXPECT_EQ(folder.read("a.jsonl"), folder.read("b.jsonl"));
  EXPECT_EQ(folder.read("a.csv"), folder.read("b.csv"));
}

TEST_F(SpeciesOutputs, PicturesAreColoredBySpeciesUnlessToldOtherwise) {
  const auto picture = [&](const std::string& flags) {
    output("loam run wolf-sheep --ticks 1 --image a.png " + flags);
    return folder.read("a.png");
  };
  const std::string usual = picture("");
  EXPECT_TRUE(picture("--pixels 60") == picture("--pixels 60 --color-by species"))
      << "too small for a legend";
  EXPECT_FALSE(usual == picture("--color-by energy"));
  EXPECT_FALSE(usual == picture("--set species.wolf.color=#0000ff"));
}

TEST_F(SpeciesOutputs, ASweepLeavesOutTheCensusOfAnExtinctSpecies) {
  output("loam sweep wolf-sheep --ticks 300 --vary species.wolf.catch_chance=0 --seeds 1 --out out");
  const auto value = [&](const std::string& column) {
    return output(fmt::format(
        "awk -F, 'NR == 1 {{ while ($(++i) != \"{}\" && i < NF); }} NR == 2 {{ print $i }}' out/runs.csv",
        column));
  };
  EXPECT_EQ(value("population_of_wolf"), "0\n");
  EXPECT_EQ(value("speed_mean_of_sheep"), "4\n");
  EXPECT_EQ(output("grep -c speed_mean_of_wolf out/runs.csv || true"), "0\n");
}

TEST_F(SpeciesOutputs, ASoakPlotsEachSpecies) {
  output("loam soak wolf-sheep --ticks 300 --set species.wolf.catch_chance=0 --out out");
  EXPECT_THAT(folder.read("out/population.svg"),
              testing::AllOf(testing::HasSubstr("wolf"), testing::HasSubstr("sheep")));
  EXPECT_THAT(folder.read("out/report.html"), testing::HasSubstr("none of wolf"));
}

}  // namespace
}  // namespace loam::test
