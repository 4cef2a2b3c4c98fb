// Loam changes only a file that it can show to be the run's own, or that was named as a fresh output.

#include <fmt/format.h>

#include "core/text.hpp"
#include "tests/support/shell.hpp"

namespace loam::test {
namespace {

using testing::HasSubstr;

class OwnFiles : public Shell {
 protected:
  static constexpr const char* short_soak = "--ticks 600 --checkpoint-every 100 --out .";
};

TEST_F(OwnFiles, ASoakLeavesOtherCheckpointsAloneWhateverTheirNames) {
  output(
      "loam run foraging --ticks 100 --checkpoint checkpoint-100.loam; mkdir copies\n"
      "for name in best 7 300 600; do loam run famine --checkpoint checkpoint-$name.loam; done\n"
      "echo mine | tee failed.loam checkpoint-200.loam.partial; cp *.loam* copies");
  for (int repeat = 0; repeat < 2; ++repeat)
    output(fmt::format("loam soak checkpoint-100.loam {}", short_soak));
  EXPECT_EQ(output("for file in *.loam*; do cmp -s $file copies/$file || echo $file; done"),
            "checkpoint-500.loam\ncheckpoint-600-2.loam\n");
  output("for file in copies/*; do cmp $file ${file#*/}; done");
}

TEST_F(OwnFiles, ASoakNeitherResumesNorRemovesACheckpointThatReplacedItsOwn) {
  const std::string soak = fmt::format("loam soak foraging {} --json", short_soak);
  const auto hash = json(soak)["hash"];
  output(
      "loam run foraging --seed 2 --ticks 600 --checkpoint checkpoint-600.loam; cp checkpoint-600.loam copy");
  EXPECT_EQ(json(soak)["hash"], hash);
  output("cmp checkpoint-600.loam copy");
}

TEST_F(OwnFiles, AStudyRefusesAFolderWithAForeignFileOfAnyNameThatItWrites) {
  for (const char* study :
       {"soak terrarium --ticks 2", "sweep default --ticks 2", "scale default --ticks 2"}) {
    const std::string names =
        output(fmt::format("rm -rf a; loam {} --out a >/dev/null; ls a | grep -v loam$", study));
    for (const std::string& name : split(trimmed(names), '\n')) {
      output(fmt::format("rm -rf b; mkdir b; echo mine >b/{}", name));
      EXPECT_EQ(sh(fmt::format("loam {} --out b", study)).status, 2) << study << name;
      EXPECT_EQ(output("ls b; cat b/*"), name + "\nmine\n");
    }
  }
}

TEST_F(OwnFiles, ASweepKeepsAForeignJournalInItsOwnFolderToo) {
  output(R"(loam sweep default --ticks 2 --out a; echo '{"run":"5 km"}' >a/journal.jsonl)");
  EXPECT_THAT(sh("loam sweep default --ticks 2 --out a").err, HasSubstr("this sweep did not write the line"));
  EXPECT_EQ(folder.read("a/journal.jsonl"), "{\"run\":\"5 km\"}\n");
}

TEST_F(OwnFiles, AStudyIsLockedByAFile) {
  output("loam sweep default --ticks 2 --out a");
  EXPECT_THAT(sh("flock a/study.txt loam sweep default --ticks 2 --out a").err,
              HasSubstr("another process is using it"));
}

TEST_F(OwnFiles, TwoRunsThatSaveToOneNameLeaveItWhole) {
  output(
      "for seed in 1 2; do loam run cascade --seed $seed --ticks 200 --checkpoint c.loam --checkpoint-every "
      "1 & done\n"
      "wait %1; wait %2; loam diff c.loam c.loam");
  EXPECT_EQ(output("ls -A"), "c.loam\n");
}

TEST_F(OwnFiles, AFileThatAnotherRunIsWritingIsRefused) {
  const Outcome outcome =
      interrupt("loam run foraging --ticks 1e12 --metrics m.csv --metrics-every 1e9",
                "[ -s m.csv ] && { loam run famine --metrics m.csv 2>refusal || true; }", "TERM");
  EXPECT_EQ(outcome.status, 143);
  EXPECT_THAT(folder.read("refusal"), HasSubstr("another process is writing it"));
  EXPECT_EQ(output("wc -l <m.csv"), "3\n");
}

TEST_F(OwnFiles, SavingKeepsPermissionsAndLinks) {
  EXPECT_EQ(
      output(
          "umask 022; ln -s c.loam link.loam; save() { loam run famine --checkpoint link.loam >/dev/null; }\n"
          "save; stat -c %a c.loam; for mode in 600 664; do chmod $mode c.loam; save; stat -c %a c.loam; "
          "done\n"
          "readlink link.loam"),
      "644\n600\n664\nc.loam\n");
}

TEST_F(OwnFiles, TwoOutputsCannotMeet) {
  output("mkdir sub; ln -s ../m.csv sub/link; ln -s sub/link chain");
  for (const char* words : {"--metrics m.csv --events chain", "--metrics chain --checkpoint m.csv"}) {
    EXPECT_THAT(sh(fmt::format("loam run famine {}", words)).err, HasSubstr("is also the file of"));
    EXPECT_FALSE(exists(folder / "m.csv"));
  }
  output(
      "loam run famine --checkpoint c.loam --checkpoint-every 100 --metrics c.loam.partial; loam diff c.loam "
      "c.loam");
  output("loam run famine --metrics m.csv; cmp m.csv c.loam.partial");
}

TEST_F(OwnFiles, RowsOnStandardOutputComeWholeBeforeTheSummary) {
  output("loam run famine --metrics m.csv --metrics-every 7");
  const std::string run =
      "loam run famine --metrics-every 7 --checkpoint c.loam --checkpoint-every 400 --metrics";
  for (const char* words :
       {"/dev/stdout >out", "out >out", "/dev/stdout | cat >out", "/dev/stderr >out 2>&1"}) {
    output(fmt::format("{} {}", run, words));
    EXPECT_THAT(folder.read("out"), testing::StartsWith(folder.read("m.csv") + "famine: ")) << words;
  }
  output(fmt::format("echo before >out; {} /dev/stdout >>out", run));
  EXPECT_EQ(sh("loam run famine --checkpoint /dev/stdout >>out").status, 2);
  EXPECT_THAT(folder.read("out"), testing::StartsWith("before\n" + folder.read("m.csv")));
}

}  // namespace
}  // namespace loam::test
