#include "jobs/cores.hpp"
#include "studies/scale/analysis.hpp"
#include "studies/scale/profiles.hpp"
#include "tests/support/worlds.hpp"

namespace loam::studies {
namespace {

ScaleRow timed_row(bool weak, unsigned threads, const std::vector<double>& seconds, std::uint64_t work = 100,
                   std::uint64_t jobs = 1'000'000) {
  ScaleRow row{weak, threads};
  for (const double time : seconds)
    row.repeats.push_back({time, {.organism_ticks = work}, threads, "h", {{"all", true, jobs, time}}});
  return row;
}

TEST(Scaling, DerivesSpeedUpEfficiencyAndTheSerialFraction) {
  // Amdahl's law with a fifth of the work serial.
  const ScaleResult result{{timed_row(false, 1, {10, 9, 11}), timed_row(false, 4, {4, 4, 4}),
                            timed_row(true, 1, {10, 10, 10}), timed_row(true, 4, {16, 16, 16})}};
  for (const std::size_t row : {1, 3}) {
    const Gain gain = gain_of(result.rows[row], result);
    EXPECT_EQ(gain.speedup.value, 2.5);
    EXPECT_EQ(gain.efficiency, 0.625);
    EXPECT_DOUBLE_EQ(*gain.serial_fraction, 0.2);
  }
  EXPECT_EQ(gain_of(result.rows[1], result).speedup.low, 2.25);
  EXPECT_EQ(gain_of(result.rows[0], result).serial_fraction, std::nullopt);
}

TEST(Scaling, WarnsOfRowsThatCannotBeTrusted) {
  const auto warnings = [](const ScaleRow& row) {
    return warnings_for(row, {{timed_row(row.weak, 1, {1, 1}), row}}, 10);
  };
  EXPECT_EQ(warnings(timed_row(false, 1, {1, 1.05})), "");
  EXPECT_EQ(warnings(timed_row(false, 1, {1, 1.5})), "noisy");
  EXPECT_EQ(warnings(timed_row(false, jobs::usable_cores() + 1, {1, 1})), "oversubscribed");
  EXPECT_THAT(warnings(timed_row(false, 2, {1, 1}, 100, 70)), testing::EndsWith("short of jobs"));
  EXPECT_THAT(warnings(timed_row(true, 2, {1, 1}, 150)), testing::EndsWith("unequal work"));
  EXPECT_THAT(warnings(timed_row(true, 2, {1, 1}, 205)), testing::Not(testing::HasSubstr("unequal")));
}

TEST(Scaling, FailsIfTheHashesOfOneProblemDiffer) {
  ScaleResult result{{timed_row(false, 1, {1}), timed_row(false, 2, {1}), timed_row(true, 2, {1, 1})},
                     {.hash = "h"}};
  result.rows[2].repeats[0].hash = result.rows[2].repeats[1].hash = "larger";
  EXPECT_TRUE(result.hashes_agree());
  result.rows[1].repeats[0].hash = "wrong";
  EXPECT_FALSE(result.hashes_agree());
}

TEST(Scaling, AWorldOfOneJobIsPredictedNotToSpeedUp) {
  const auto profile = [](const std::string& name, const std::string& change) {
    return *bench::measure({load_scenario(name, {"ticks=10", change})}, {{.threads = 1}}, 2,
                           jobs::Timing::jobs, [] { return true; }, {{1, 2, 64}});
  };
  const bench::Measurement tiny = profile("default", "resources.spawn_rate=0");
  EXPECT_EQ(tiny.work.organism_ticks, 8U * 20);
  EXPECT_DOUBLE_EQ(predicted_speedup(tiny, 64), 1);
  const bench::Measurement large = profile("rain", "seed=1");
  EXPECT_THAT(predicted_speedup(large, 2), testing::AllOf(testing::Gt(1), testing::Le(2)));
}

}  // namespace
}  // namespace loam::studies
