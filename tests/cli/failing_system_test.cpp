// Whatever the system refuses, Loam says so, and keeps what it had.

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>

#include "core/text.hpp"
#include "outputs/output_file.hpp"
#include "studies/study_folder.hpp"
#include "tests/support/shell.hpp"

namespace loam::test {
namespace {

using testing::HasSubstr;

class FailingSystem : public Shell {
 protected:
  static constexpr const char* sweep = "loam sweep default --ticks 50 --seeds 1..3 --metrics-every 1 --out";

  Outcome with(const std::string& fault, const std::string& command) const {
    return sh(fmt::format("ASAN_OPTIONS=verify_asan_link_order=0:detect_leaks=0 LD_PRELOAD={} {} {}",
                          shell_word(LOAM_FAILING_SYSTEM), fault, command));
  }

  void expect_the_sweep_to_go_on() const {
    output(fmt::format("{0} a; {0} b; cmp a/runs.csv b/runs.csv; cmp a/metrics.csv b/metrics.csv", sweep));
  }
};

TEST_F(FailingSystem, ASnapshotOfFieldsThatCannotFitIsRefusedBeforeAnyFileChanges) {
  folder.write("m.csv", "kept");
  const std::string run = "loam run life --ticks 1 --metrics m.csv --snapshot ";
  const Outcome outcome = with("DISK_ROOM=500000", run + "s.json");
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, HasSubstr("the fields take at least 1.64 MB as text"));
  EXPECT_EQ(folder.read("m.csv"), "kept");
  EXPECT_EQ(with("DISK_ROOM=500000", run + "/dev/null").status, 0);
}

TEST_F(FailingSystem, NoOutputCountsUntilItIsClosed) {
  for (const char* words : {"--metrics out.csv", "--organisms out.csv", "--hashes out.csv",
                            "--lineage out.csv", "--events out.jsonl", "--snapshot out.json",
                            "--trace out.json", "--image out.png", "--video out.webp", "--json >out.json"}) {
    const Outcome outcome = with(
        "FAIL_CLOSE=/out.", fmt::format("loam run default --ticks 3 --pixels 16 --image a.png {}", words));
    EXPECT_EQ(outcome.status, 1) << words;
    EXPECT_THAT(outcome.err, HasSubstr("quota exceeded")) << words;
  }
}

TEST_F(FailingSystem, ACheckpointIsNotReplacedByOneThatFailsOrIsAheadOfItsFiles) {
  output("loam run default --ticks 5 --checkpoint c.loam; cp c.loam before");
  for (const char* fault : {"FAIL_CLOSE=deleted", "FAIL_CLOSE=m.csv"}) {
    EXPECT_EQ(with(fault, "loam run default --ticks 9 --checkpoint c.loam --metrics m.csv").status, 1);
    output("cmp c.loam before; rm m.csv");
  }
}

TEST_F(FailingSystem, ASweepKeepsItsPartsUntilTheWholeIsSafe) {
  for (const char* fault : {"FAIL_CLOSE=1-metrics", "FAIL_CLOSE=journal", "FAIL_READ=1-metrics"}) {
    const Outcome outcome = with(fault, fmt::format("{} a", sweep));
    EXPECT_EQ(outcome.status, 1) << fault;
    EXPECT_TRUE(exists(folder / "a/table-parts/0-metrics.csv")) << fault;
    expect_the_sweep_to_go_on();
    output("rm -r a");
  }
}

TEST_F(FailingSystem, AStudyWhoseLabelIsLostLeavesItsFolderFree) {
  EXPECT_EQ(with("FAIL_CLOSE=study.txt", fmt::format("{} a", sweep)).status, 1);
  expect_the_sweep_to_go_on();
}

TEST_F(FailingSystem, AReadErrorIsNotTheEndOfAJournal) {
  output(fmt::format("{} a; cp a/journal.jsonl before", sweep));
  const Outcome outcome = with("FAIL_READ=journal", fmt::format("{} a", sweep));
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("cannot read a/journal.jsonl: Input/output error"));
  output("cmp a/journal.jsonl before");
}

TEST_F(FailingSystem, ALimitOnTheSizeOfFilesIsNamed) {
  for (const char* words : {"run default --metrics m.csv", "run default --checkpoint c.loam",
                            "run default --video v.webp", "soak cascade --out a", "show cascade >s.toml"}) {
    const Outcome outcome = sh(fmt::format("ulimit -f 1; loam {}", words));
    EXPECT_EQ(outcome.status, 1) << words;
    EXPECT_THAT(outcome.err, HasSubstr("File too large; see the limit of ulimit -f")) << words;
  }
}

TEST_F(FailingSystem, AnMpiWithoutThreadsIsRefused) {
  const Outcome outcome = with("MPI_GRANTS=1 PMI_RANK=1 PMI_SIZE=4", fmt::format("{} a", sweep));
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("does not grant MPI_THREAD_SERIALIZED"));
  EXPECT_FALSE(exists(folder / "a"));
}

// SMB would let no second descriptor read those bytes.
TEST_F(FailingSystem, NoLockCoversTheBytesOfAFile) {
  const OutputFile table(folder / "m.csv");
  const studies::StudyFolder study(folder / "a", "sweep", "", {});
  for (const char* name : {"m.csv", "a/study.txt"}) {
    EXPECT_TRUE(is_being_written(folder / name)) << name;
    const int second = open((folder / name).c_str(), O_RDWR);
    struct flock bytes{.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = 0, .l_len = off_t{1} << 60};
    EXPECT_EQ(fcntl(second, F_OFD_SETLK, &bytes), 0) << name;
    EXPECT_EQ(flock(second, LOCK_EX | LOCK_NB), 0) << name;
    close(second);
  }
}

}  // namespace
}  // namespace loam::test
