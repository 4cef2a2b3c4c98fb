#include "studies/bench/bench.hpp"

#include <gmock/gmock.h>

#include <array>
#include <cmath>
#include <nlohmann/json.hpp>
#include <random>

#include "loam/scenario.hpp"
#include "studies/bench/compare.hpp"
#include "tests/support/scratch_folder.hpp"

namespace loam::studies {
namespace {

using testing::HasSubstr;

constexpr auto never_stop = [](double /*share*/) { return true; };

SuiteWorld tiny_world(const char* scenario, bool is_large, WorkUnit unit) {
  SuiteWorld tiny{scenario, is_large, load_scenario(scenario), unit, 1, 3, 2};
  World world(tiny.settings);
  while (world.tick() < 7) world.step();
  tiny.hash = world.state_hash();
  return tiny;
}

BenchPlan tiny_plan() {
  return {.suite = {7,
                    0,
                    {tiny_world("default", false, WorkUnit::organism),
                     tiny_world("cascade", true, WorkUnit::cell)}},
          .threads = {1, 2},
          .fewest_repeats = 3};
}

nlohmann::json report_json(const BenchPlan& plan, const BenchRows& rows) {
  return nlohmann::json::parse(to_json(bench_report(plan, rows)));
}

TEST(Bench, EveryWorldOfTheSuiteEndsInItsKnownHash) {
  const BenchPlan plan{.suite = standard_suite(), .threads = {2}, .fewest_repeats = 1};
  const BenchRows rows = *run_bench(plan, never_stop);
  ASSERT_EQ(rows.size(), 10U);
  for (const BenchRow& row : rows) {
    EXPECT_EQ(row.repeats.at(0).hash, row.world->hash)
        << row.world->name() << ": a suite whose results change needs a new number";
  }
}

TEST(Bench, TheScoreIsTheGeometricMeanOfWorkThatTheSuiteFixes) {
  const BenchPlan plan = tiny_plan();
  const auto report = report_json(plan, *run_bench(plan, never_stop));
  const auto of_row = [&](int row, const char* key) { return report["rows"][row][key].get<double>(); };
  EXPECT_NEAR(of_row(0, "throughput") * of_row(0, "seconds"), 6 * 20 / 1e6, 1e-12);
  EXPECT_NEAR(of_row(3, "throughput") * of_row(3, "seconds"), 6 * 256 * 256 / 1e6, 1e-12);
  const double on_one = std::sqrt(of_row(0, "throughput") * of_row(2, "throughput"));
  const double on_two = std::sqrt(of_row(1, "throughput") * of_row(3, "throughput"));
  EXPECT_NEAR(report["scores"][0]["score"].get<double>() / on_one, 1, 1e-12);
  EXPECT_NEAR(report["scores"][1]["score"].get<double>() / on_two, 1, 1e-12);
  EXPECT_NEAR(report["score"].get<double>() / std::sqrt(on_one * on_two), 1, 1e-12);
  EXPECT_EQ(report["repeats"].size(), 12U);
  EXPECT_GT(report["repeats"][11]["slice_3"], 0);
  EXPECT_TRUE(report["machine"].contains("cpu"));
}

TEST(Bench, RowsTakeTurnsAndPinningIsUndone) {
  BenchPlan plan = tiny_plan();
  plan.threads = {1};
  plan.pinning = jobs::Pinning::compact;
  const std::vector<int> mask = jobs::cpus_in_mask();
  const BenchRows rows = *run_bench(plan, never_stop);
  EXPECT_LT(rows[1].repeats[0].start, rows[0].repeats[0].start);
  EXPECT_LT(rows[0].repeats[0].start, rows[1].repeats[1].start);
  EXPECT_EQ(jobs::cpus_in_mask(), mask);
}

TEST(Bench, AStopLeavesNoResult) {
  int ticks = 0;
  EXPECT_FALSE(run_bench(tiny_plan(), [&](double /*share*/) { return ++ticks < 10; }));
  EXPECT_EQ(ticks, 10);
}

TEST(Bench, OneWrongHashLeavesNoScore) {
  const BenchPlan plan = tiny_plan();
  BenchRows rows = *run_bench(plan, never_stop);
  rows[3].repeats[1].hash = "bad";
  const auto report = report_json(plan, rows);
  EXPECT_TRUE(report["score"].is_null());
  EXPECT_TRUE(report["scores"][0]["score"].is_null());
  EXPECT_TRUE(report["rows"][3]["throughput"].is_null());
  EXPECT_EQ(report["rows"][3]["hash"], "bad");
  EXPECT_THAT(bench_report(plan, rows).headline, testing::EndsWith("wrong for cascade/large on 2 threads"));
  const auto entry = nlohmann::json::parse(google_benchmark_json(plan, rows))["benchmarks"][3];
  EXPECT_EQ(entry["error_occurred"], true);
  EXPECT_FALSE(entry.contains("real_time"));
}

TEST(Bench, TakesTheBestOfEachSliceAndItsNoiseFromTheThirdBest) {
  const SuiteWorld world{.slices = 2};
  BenchRow row{&world, 1, {{0, {1, 9}}, {0, {5, 3}}, {0, {2, 4}}, {0, {3, 5}}}};
  EXPECT_DOUBLE_EQ(best_seconds(row).value, 1 + 3);
  EXPECT_DOUBLE_EQ(best_seconds(row).high(), 3 + 5);
  row.repeats[2].lost_seconds = 4;  // Alone, it might have taken 2, which is half of the best.
  EXPECT_DOUBLE_EQ(best_seconds(row).noise, 2 * 4);
}

TEST(Bench, GooglesJsonHasTheTimeOfATick) {
  const BenchPlan plan = tiny_plan();
  const BenchRows rows{{plan.suite.worlds.data(), 2, {{0, {1, 2, 3}, 9, 0, plan.suite.worlds[0].hash}}}};
  const auto root = nlohmann::json::parse(google_benchmark_json(plan, rows));
  const auto& entry = root["benchmarks"][0];
  EXPECT_EQ(entry["name"], "suite7/default/small/threads:2");
  EXPECT_EQ(entry["iterations"], 6);
  EXPECT_EQ(entry["time_unit"], "ns");
  EXPECT_DOUBLE_EQ(entry["real_time"], 1e9);
  EXPECT_DOUBLE_EQ(entry["cpu_time"], 1.5e9);
  EXPECT_DOUBLE_EQ(entry["items_per_second"], 20);
  EXPECT_GE(root["context"]["num_cpus"], 1);
}

// Quick runs of the suite on a made-up host, which is 10 to 40% slower in half of the rounds, but never in
// all.
class BenchVerdict : public testing::Test {
 protected:
  BenchRows simulated(FunctionRef<double(const BenchRow&)> slowdown) {
    std::array<double, 5> spells{};
    for (double& it : spells) it = draw() < 0.5 ? 1 : 1.1 + 0.3 * draw();
    spells[random_() % spells.size()] = 1;
    BenchRows rows;
    for (const SuiteWorld& world : plan.suite.worlds) {
      for (const unsigned threads : plan.threads) {
        BenchRow& row = rows.emplace_back(BenchRow{&world, threads});
        row.repeats.resize(world.is_large ? 5 : 25, {.hash = world.hash});
        for (std::size_t i = 0; i < row.repeats.size() * world.slices; ++i) {
          const std::size_t repeat = i / world.slices;
          row.repeats[repeat].slices.push_back(slowdown(row) * spells[repeat % 5] * (1 + 0.05 * draw()));
        }
      }
    }
    return rows;
  }

  SavedBench saved(FunctionRef<double(const BenchRow&)> slowdown) {
    const BenchRows rows = simulated(slowdown);
    SavedBench result{.suite = 1, .usable_cores = plan.threads.back()};
    for (const SuiteWorld& world : plan.suite.worlds) result.worlds.push_back(world.name());
    for (const BenchRow& row : rows) result.throughputs[row.threads][row.world->name()] = throughput(row);
    return result;
  }

  SavedBench saved() {
    return saved([](const BenchRow&) { return 1.0; });
  }

  int failures_of_twenty(FunctionRef<double(const BenchRow&)> slowdown,
                         double threshold = default_threshold_percent) {
    int failures = 0;
    for (int trial = 0; trial < 20; ++trial) {
      SavedBench before = saved();
      if (compare_benches(std::move(before), saved(slowdown), threshold).is_slower()) ++failures;
    }
    return failures;
  }

  BenchPlan plan{.suite = standard_suite(), .threads = {1, 2}};

 private:
  double draw() { return static_cast<double>(random_()) / 0x1p32; }

  std::mt19937 random_{1};  // NOLINT(bugprone-random-generator-seed): the test must repeat.
};

TEST_F(BenchVerdict, TheSameBuildPassesAndSoDoesAFasterOne) {
  EXPECT_EQ(failures_of_twenty([](const BenchRow&) { return 1.0; }), 0);
  EXPECT_EQ(failures_of_twenty([](const BenchRow&) { return 0.5; }), 0);
}

TEST_F(BenchVerdict, ABuildThatIsSlowerByAFifthFailsUnlessTheThresholdAllowsIt) {
  const auto by_a_fifth = [](const BenchRow&) { return 1.2; };
  EXPECT_EQ(failures_of_twenty(by_a_fifth), 20);
  EXPECT_EQ(failures_of_twenty(by_a_fifth, 30), 0);
}

TEST_F(BenchVerdict, OneMuchSlowerRowFails) {
  const auto in_one_row = [](const BenchRow& row) {
    return row.world->name() == "rules/large" && row.threads == 2 ? 3.0 : 1.0;
  };
  EXPECT_EQ(failures_of_twenty(in_one_row), 20);
  const auto on_one_thread = [](const BenchRow& row) {
    return row.world->name() == "rules/large" && row.threads == 1 ? 2.0 : 1.0;
  };
  EXPECT_EQ(failures_of_twenty(on_one_thread), 20);
}

TEST_F(BenchVerdict, CoresThatAreFarApartForAWholeRunPass) {
  const auto when_shared = [](const BenchRow& row) {
    return !row.world->is_large && row.threads > 1 ? 1.5 : 1.0;
  };
  EXPECT_EQ(failures_of_twenty(when_shared), 0);
  const auto in_a_large_world = [](const BenchRow& row) {
    return row.world->name() == "world/large" && row.threads > 1 ? 1.5 : 1.0;
  };
  EXPECT_EQ(failures_of_twenty(in_a_large_world), 0);
}

TEST_F(BenchVerdict, ASlowdownWithinTheNoisePassesAsUnsure) {
  const SavedBench before = saved();
  SavedBench after = before;
  Noisy& row = after.throughputs[1]["matter/large"];
  row = {row.value / 1.75, 2};
  const BenchComparison comparison = compare_benches(before, after, 10);
  EXPECT_FALSE(comparison.is_slower());
  EXPECT_DOUBLE_EQ(comparison.rows[2].ratio.value, 1.75);
  EXPECT_THAT(comparison_report(comparison).headline,
              testing::AllOf(HasSubstr("too noisy"), HasSubstr("matter/large")));
}

TEST_F(BenchVerdict, AllCoresOfOneMachineMeetAllOfAnother) {
  const SavedBench laptop = saved();
  plan.threads = {1, 16, 64};
  SavedBench server = saved();
  const BenchComparison comparison = compare_benches(laptop, server, 10);
  ASSERT_EQ(comparison.rows.size(), 20U);
  EXPECT_EQ(comparison.rows[1].threads_a, 2U);
  EXPECT_EQ(comparison.rows[1].threads_b, 64U);
  server.usable_cores = 128;
  EXPECT_EQ(compare_benches(laptop, server, 10).rows.size(), 10U);
  server.throughputs.erase(1);
  EXPECT_THROW(compare_benches(laptop, server, 10), InputError);
}

TEST(BenchFile, ReadsWhatWasWrittenAndRefusesTheRest) {
  const test::ScratchFolder folder;
  const BenchPlan plan = tiny_plan();
  const BenchRows rows = *run_bench(plan, never_stop);
  const auto whole = report_json(plan, rows);
  folder.write("a/report.json", whole.dump());
  const SavedBench read = read_bench(folder / "a");
  EXPECT_EQ(read.throughputs.at(2).at("cascade/large").value, throughput(rows[3]).value);
  EXPECT_DOUBLE_EQ(read.throughputs.at(2).at("cascade/large").noise, throughput(rows[3]).noise);

  const auto fault_of = [&](const std::string& text) -> std::string {
    try {
      compare_benches(read, read_bench(folder.write("b.json", text)), 10);
      return "none";
    } catch (const InputError& fault) {
      return fault.what();
    }
  };
  const auto fault_with = [&](const char* pointer, const nlohmann::json& value) {
    auto changed = whole;
    changed[nlohmann::json::json_pointer(pointer)] = value;
    return fault_of(changed.dump());
  };
  EXPECT_EQ(fault_with("/machine/cpu", "another"), "none");
  EXPECT_THAT(fault_with("/suite", 8), HasSubstr("different suites"));
  EXPECT_THAT(fault_with("/suite", -1), HasSubstr("damaged"));
  EXPECT_THAT(fault_with("/study", "soak"), HasSubstr("not the report.json"));
  EXPECT_THAT(fault_with("/hashes_are_right", false), HasSubstr("a hash was wrong"));
  EXPECT_THAT(fault_with("/rows/0/throughput", 0), HasSubstr("impossible"));
  EXPECT_THAT(fault_with("/rows/0/hash", "other"), HasSubstr("two hashes"));
  EXPECT_THAT(fault_with("/rows/0/threads", 2), HasSubstr("twice"));
  EXPECT_THAT(fault_with("/rows/0/threads", 3), HasSubstr("rows are missing"));
  EXPECT_THAT(fault_with("/rows/0", 3), HasSubstr("damaged"));
  EXPECT_THAT(fault_with("/rows", nlohmann::json::array()), HasSubstr("rows are missing"));
  EXPECT_THAT(fault_with("/rows", {whole["rows"][0], whole["rows"][1]}),
              HasSubstr("worlds or hashes differ"));
  EXPECT_THAT(fault_of(whole.dump().substr(0, 500)), HasSubstr("cut short"));
  EXPECT_THAT(fault_of(std::string(100'000, '[') + std::string(100'000, ']')),
              HasSubstr("not the report.json"));
}

}  // namespace
}  // namespace loam::studies
