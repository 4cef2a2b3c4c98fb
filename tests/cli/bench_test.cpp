#include "tests/support/shell.hpp"

namespace loam::test {
namespace {

using testing::HasSubstr;

class BenchCommand : public Shell {
 protected:
  void write_result(const std::string& name, double throughput, const std::string& cpu, int suite = 1) const {
    const nlohmann::json row{{"world", "matter/small"},
                             {"threads", 1},
                             {"throughput", throughput},
                             {"throughput_low", throughput / 1.01},
                             {"hash", "abc"}};
    const nlohmann::json report{{"study", "bench"},
                                {"suite", suite},
                                {"hashes_are_right", true},
                                {"rows", nlohmann::json::array({row})},
                                {"options", {{"usable_cores", 1}}},
                                {"machine", {{"cpu", cpu}}}};
    folder.write(name + "/report.json", report.dump());
  }

  void expect_refusal(const std::string& command, const std::string& words) const {
    const Outcome outcome = sh(command);
    EXPECT_EQ(outcome.status, 2) << command;
    EXPECT_THAT(outcome.err, HasSubstr(words)) << command;
  }
};

TEST_F(BenchCommand, AComparisonFailsIfBIsSlowerAndSaysWhatDiffers) {
  write_result("a", 120, "old");
  write_result("b", 100, "<b>new");
  const Outcome outcome = sh("loam bench --compare a b/report.json --out c");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.out,
              testing::AllOf(HasSubstr("It takes 1.20 x"), HasSubstr("CPU: old in A, <b>new in B")));
  EXPECT_THAT(folder.read("c/report.html"), testing::AllOf(HasSubstr("&lt;b&gt;new"), HasSubstr("<svg")));
  EXPECT_EQ(json("loam bench --compare b a --json")["verdict"], "pass");
  EXPECT_NEAR(json("loam bench --compare a b --threshold 25 --json")["rows"][0]["ratio"], 1.2, 1e-9);
}

TEST_F(BenchCommand, RefusesBadInputAndKeepsOthersFiles) {
  write_result("a", 100, "");
  write_result("later", 100, "", 2);
  folder.write("mine/benchmark.json", "mine");
  expect_refusal("loam bench --compare a later", "different suites");
  expect_refusal("loam bench --compare a nowhere", "cannot be read");
  expect_refusal("loam bench --compare a", "needs two results");
  expect_refusal("loam bench --compare a a --quick", "takes no --quick");
  expect_refusal("loam bench --compare a a --out a", "did not write");
  expect_refusal("loam bench --out mine", "did not write");
  expect_refusal("loam bench", "--out is required");
  expect_refusal("loam bench meadow --out b", "fixed suite");
  expect_refusal("loam bench --isa z80 --out b", "z80");
  EXPECT_EQ(folder.read("mine/benchmark.json"), "mine");
  EXPECT_FALSE(exists(folder / "b"));
}

TEST_F(BenchCommand, ASignalLeavesNoResult) {
  const Outcome outcome = interrupt("loam bench --out a", "[ -s a/study.txt ]", "TERM");
  EXPECT_EQ(outcome.status, 143);
  EXPECT_FALSE(exists(folder / "a/report.json"));
}

}  // namespace
}  // namespace loam::test
