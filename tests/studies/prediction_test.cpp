#include "studies/scale/prediction.hpp"

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "loam/scenario.hpp"
#include "studies/scale/profiles.hpp"

namespace loam::studies {
namespace {

using testing::HasSubstr;

// One second of work, which speeds up with the cores as far as `most`.
bench::Measurement profile_reaching(double most, double interrupted_seconds = 0) {
  bench::Measurement profile{.seconds = 1, .phases = {{"all", true, 1000, 1}}};
  for (unsigned cores = 1; cores <= most_predicted_cores; cores *= 2)
    profile.phases[0].predicted_seconds[cores] = 1 / std::min<double>(cores, most);
  profile.interrupted_seconds = interrupted_seconds;
  return profile;
}

// Its one phase shares perfectly and fetches 2 GB. One thread draws 10 GB/s, and two draw 16.
class Prediction : public testing::Test {
 protected:
  Prediction() {
    result.rows = {{false, 1, {profile_reaching(1)}}, {false, 2, {profile_reaching(1)}}};
    result.rows[1].repeats[0].seconds = result.rows[1].repeats[0].phases[0].seconds = 0.5;
  }

  Report report() const {
    return scale_report({.threads = {1, 2}, .strong = {load_scenario("default")}}, result);
  }
  nlohmann::json json() const { return nlohmann::json::parse(to_json(report())); }
  double on_64_cores() const { return json()["predicted"].back()["speedup"]; }

  ScaleResult result{.profile = profile_reaching(64),
                     .overheads = bench::Overheads{1e-7, 1e-6},
                     .memory = {bench::Traffic{100e6, {{"all", 2e9}}}, {32'000'000}, {{1, 10e9}, {2, 16e9}}},
                     .usable_cores = 2};
};

TEST_F(Prediction, TakesThisMachinesBandwidthAsACeiling) {
  EXPECT_DOUBLE_EQ(on_64_cores(), 8);
  EXPECT_EQ(json()["predicted"].back()["speedup_without_ceiling"], 64);
  EXPECT_EQ(json()["prediction"]["limited_by_bandwidth"], true);
  EXPECT_THAT(prediction_text(result),
              testing::AllOf(HasSubstr("8.0 x on 64 cores"), HasSubstr("16.0 GB/s (this"),
                             HasSubstr("would be 64.0 x")));
}

TEST_F(Prediction, TakesAGivenBandwidthAsFarAsTheCoresCanDrawIt) {
  result.memory.given_bandwidth = 80e9;
  EXPECT_DOUBLE_EQ(on_64_cores(), 40);
  EXPECT_EQ(result.memory.ceiling(4), 40e9);
  result.memory.given_bandwidth = 1000e9;
  EXPECT_DOUBLE_EQ(on_64_cores(), 64);
  EXPECT_EQ(json()["prediction"]["ceiling_gb_per_second"], 640);
  EXPECT_THAT(prediction_text(result), HasSubstr("hardly limits"));
}

TEST_F(Prediction, ChargesAPhaseNoMoreThanItHadTimeToFetch) {
  result.memory.traffic->bytes["all"] = 500e9;
  EXPECT_DOUBLE_EQ(on_64_cores(), 2) << "two threads took half a second";
  EXPECT_EQ(json()["phases"][0]["bandwidth_share"], nullptr);
}

TEST_F(Prediction, SetsEachPhaseAgainstTheBandwidthOfItsThreads) {
  const auto phases = json()["phases"];
  EXPECT_EQ(phases[0]["gb_per_second"], 2);
  EXPECT_EQ(phases[0]["bandwidth_share"], 0.2);
  EXPECT_EQ(phases[1]["gb_per_second"], 4);
  EXPECT_EQ(phases[1]["bandwidth_share"], 0.25);
  EXPECT_EQ(json()["rows"][1]["bandwidth_share"], 0.25);
}

TEST_F(Prediction, HasNoCeilingWhereTheCachesHoldATickOrItsBytesAreUnknown) {
  result.memory.caches = {64'000'000, 128'000'000};
  EXPECT_EQ(json()["phases"][0]["bandwidth_share"], 0.2);
  EXPECT_EQ(json()["phases"][1]["bandwidth_share"], nullptr);
  EXPECT_DOUBLE_EQ(on_64_cores(), 64);
  EXPECT_THAT(prediction_text(result), HasSubstr("fit in the last-level cache"));
  result.memory.traffic.reset();
  EXPECT_DOUBLE_EQ(on_64_cores(), 64);
  EXPECT_THAT(prediction_text(result), HasSubstr("ignores memory bandwidth"));
}

TEST_F(Prediction, IsWithheldWithItsReasonIfAFigureCannotBeTrusted) {
  const auto expect_withheld = [&](const char* reason) {
    auto facts = json()["prediction"];
    EXPECT_THAT(facts["withheld"].get<std::string>(), HasSubstr(reason));
    EXPECT_EQ(facts["limiting_phase"], nullptr);
    EXPECT_EQ(json()["predicted"], nlohmann::json::array());
    EXPECT_THAT(to_html(report()), testing::AllOf(HasSubstr(reason), testing::Not(HasSubstr("64 cores"))));
  };
  EXPECT_EQ(json()["prediction"]["withheld"], nullptr);
  result.memory.bandwidths.erase(2);
  expect_withheld("bandwidth to be measured");
  result.doubt_about_profiles = "a doubt";
  expect_withheld("a doubt");
  result.overheads.reset();
  expect_withheld("two threads at once");
  result.usable_cores = 1;
  expect_withheld("only one core");
}

TEST(Profiles, CountOnlyIfLittleWasLostBesideTheTimeOfTheMostCores) {
  const bench::Measurement quiet = profile_reaching(50, 0.001);
  const bench::Measurement interrupted = profile_reaching(25, 0.02);
  const Profiles mixed{{quiet}, {interrupted, quiet, interrupted}};
  EXPECT_EQ(mixed.doubt(), "");
  EXPECT_DOUBLE_EQ(predicted_speedup(Profiles{mixed.fine, mixed.fine}.merged(), 64), 50);
  EXPECT_THAT((Profiles{{quiet}, {interrupted, interrupted}}.doubt()), HasSubstr("too busy"));
  EXPECT_THAT((Profiles{{interrupted}, {quiet}}.doubt()), HasSubstr("too busy"));
}

TEST(Profiles, AreDoubtedUnlessTwoAgree) {
  const auto doubt = [](double a, double b, double c) {
    return Profiles{{profile_reaching(4)}, {profile_reaching(a), profile_reaching(b), profile_reaching(c)}}
        .doubt();
  };
  EXPECT_EQ(doubt(40, 10, 44), "");
  EXPECT_THAT(doubt(40, 10, 20), HasSubstr("factor of 4.0"));
}

}  // namespace
}  // namespace loam::studies
