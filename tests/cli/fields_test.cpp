// What the commands make of a world with fields or cell rules.

#include "core/text.hpp"
#include "tests/support/shell.hpp"

namespace loam::test {
namespace {

using testing::HasSubstr;
using testing::Not;

class FieldOutputs : public Shell {
 protected:
  void SetUp() override {
    folder.write("ramp.toml", R"toml(
      world = { width = 3, height = 2 }
      fields = { ramp = {}, tenth = { start = 0.1 } }
      cells = { start = "ramp = x + 10 * y", rules = "ramp = max(ramp - 1, -2)" })toml");
    // Its matter is at rest all along.
    folder.write("stove.toml", R"(
      timestep = 1
      world = { width = 130, height = 8 }
      terrain.fill = [{ material = "stone", x = 0, y = 0, width = 1, height = 8 }]
      fields.heat = { diffusion = 0.2, decay = 0.002 }
      cells.rules = "if material == stone: heat = 1000")");
    folder.write("weathering.toml", R"(
      world = { width = 8, height = 8 }
      terrain.fill = [{ material = "stone", x = 0, y = 0, width = 8, height = 1 }]
      cells.rules = "if material == stone and chance(1e-9): material = sand")");
  }

  std::vector<std::string> lines_of(const std::string& file) const {
    return split(trimmed(folder.read(file)), '\n');
  }
};

TEST_F(FieldOutputs, AgreeOnEachField) {
  const auto run = json("loam run ramp.toml --ticks 1 --json --metrics m.csv --snapshot s.json");
  EXPECT_EQ(run["field_summaries"]["ramp"], R"({"least": -1, "mean": 5, "most": 11})"_json);
  EXPECT_EQ(run["cell_updates"], 6);
  EXPECT_EQ(run["awake_field_chunks"], 1);

  const auto snapshot = json("cat s.json");
  EXPECT_EQ(snapshot["fields"],
            R"({"ramp": [[9, 10, 11], [-1, 0, 1]], "tenth": [[0.1, 0.1, 0.1], [0.1, 0.1, 0.1]]})"_json);
  EXPECT_EQ(snapshot["field_summaries"], run["field_summaries"]);

  const std::vector<std::string> metrics = lines_of("m.csv");
  EXPECT_EQ(metrics[0],
            "tick,time,least_of_ramp,mean_of_ramp,most_of_ramp,least_of_tenth,mean_of_tenth,most_of_tenth");
  EXPECT_THAT(metrics[2], testing::StartsWith("1,0.1,-1,5,11,"));

  const std::string text = output("loam run ramp.toml --ticks 100");
  EXPECT_THAT(text, HasSubstr("at rest; 90 cell updates\n"));
  EXPECT_THAT(text, HasSubstr("ramp: least -2, mean -2, most -2\n"));
  EXPECT_THAT(text, HasSubstr("cell updates/s"));
  EXPECT_THAT(output("loam run weathering.toml --ticks 5"), HasSubstr("cell rules 1 chunk awake; 320 cell"));
  EXPECT_THAT(output("loam run dam-break --ticks 1 --json"), Not(HasSubstr("cell_updates")));
}

TEST_F(FieldOutputs, KeepTheirColumnsFromMeasures) {
  for (const std::string name : {"mean_of_ramp", "awake_field_chunks"}) {
    EXPECT_THAT(sh("loam show ramp.toml --set measures." + name + "=tick").err,
                HasSubstr("needs another name"));
    output("loam show default --set measures." + name + "=tick");
  }
  output("loam show default --set measures.mean_of_energy=tick");
}

TEST_F(FieldOutputs, ThoseThatNeverChangeHaveAnEmptyTraceAndNothingToScale) {
  folder.write("still.toml", "fields.depth.start = 1");
  output("loam run still.toml --ticks 2 --threads 1 --trace t.json");
  EXPECT_EQ(json("cat t.json")["traceEvents"].size(), 3U) << "the names of the process and two tracks";
  const Outcome outcome = sh("loam scale still.toml --ticks 2 --out still");
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, HasSubstr("nothing to time"));
}

TEST_F(FieldOutputs, VerifyAlsoRunsThemWithoutSleep) {
  EXPECT_THAT(output("loam verify ramp.toml --ticks 20 --threads 2"), HasSubstr("no sleep"));
}

TEST_F(FieldOutputs, ASweepTellsWhetherTheyRestAndPlotsTheirMeans) {
  const auto report = json("loam sweep ramp.toml --vary ticks=1,100 --out ramps --json");
  const std::vector<std::string> runs = lines_of("ramps/runs.csv");
  EXPECT_THAT(runs[1], HasSubstr(",moving,1,-1,5,11,"));
  EXPECT_THAT(runs[2], HasSubstr(",at rest,100,-2,-2,-2,"));
  EXPECT_EQ(report["summary"][0]["outcome"], "mean_of_ramp");
  EXPECT_EQ(json("loam sweep ramp.toml --ticks 1 --out one --json")["summary"][0]["mean"], 5);

  output("loam sweep stove.toml --ticks 20 --vary fields.heat.diffusion=0,0.2 --out stoves");
  EXPECT_THAT(lines_of("stoves/runs.csv")[1], HasSubstr(",at rest,"));
  EXPECT_THAT(lines_of("stoves/runs.csv")[2], HasSubstr(",moving,"));
}

TEST_F(FieldOutputs, ASoakIsIdleOnlyOnceNothingCanWakeThem) {
  for (int repeat = 0; repeat < 2; ++repeat) {
    const Outcome idle = sh("loam soak ramp.toml --ticks 40 --checkpoint-every 1k --out idle");
    EXPECT_EQ(idle.status, 1);
    EXPECT_THAT(idle.out, HasSubstr("wholly asleep by tick 15"));
  }
  const std::string soak = " --ticks 40 --checkpoint-every 1k --json";
  const auto last = json("loam soak stove.toml --out warm" + soak)["samples"].back();
  EXPECT_EQ(last["awake_chunks"], 0);
  EXPECT_EQ(last["awake_field_chunks"], 1);
  EXPECT_THAT(folder.read("warm/awake-chunks.svg"), HasSubstr("Fields and cell rules"));
  EXPECT_EQ(json("loam soak weathering.toml --out slow" + soak)["tick"], 40);
  EXPECT_EQ(json("loam soak ramp.toml --set 'measures.night=tick // 30' --set 'measures.day=not night' "
                 "--set 'cells.rules=ramp = day' --out days" +
                 soak)["tick"],
            40);
}

TEST_F(FieldOutputs, ScaleCountsCellUpdatesAndListsAllSubstepsAsOnePhase) {
  folder.write("mist.toml",
               "timestep = 1\nworld = { width = 64, height = 64 }\n"
               "fields.mist.diffusion = 1\ncells.start = 'mist = x'");
  const auto report = json("loam scale mist.toml --ticks 4 --threads 1,2 --repeats 1 --out mist --json");
  const auto& row = report["rows"][0];
  EXPECT_NEAR(row["cell_updates_per_second"].get<double>() / row["ticks_per_second"].get<double>(), 5 * 4096,
              0.1);
  std::vector<double> jobs;
  for (const auto& it : report["phases"]) {
    if (it["phase"] == "diffuse mist") jobs.push_back(it["jobs_per_tick"]);
  }
  EXPECT_THAT(jobs, testing::ElementsAre(4, 4, 4, 8));
  EXPECT_THAT(output("loam scale ramp.toml --ticks 20 --threads 1 --repeats 1 --out ramp"),
              HasSubstr("ends idle"));
}

}  // namespace
}  // namespace loam::test
