#include <fmt/format.h>
#include <pty.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "tests/support/shell.hpp"

namespace loam::test {
namespace {

using testing::HasSubstr;

class Processes : public Shell {
 protected:
  static constexpr const char* endless = "loam run foraging --ticks 1e12 --checkpoint a.loam --metrics a.csv";

  // Runs bash at a terminal of its own, and returns that once the script has written rows to a.csv.
  int start_at_a_terminal(const std::string& script) {
    const std::string whole =
        fmt::format("cd {}; PATH={}:$PATH; {}", folder.path().string(), LOAM_BINARY_DIR, script);
    int terminal = -1;
    child_ = forkpty(&terminal, nullptr, nullptr, nullptr);
    if (child_ == 0) {
      std::signal(SIGINT, SIG_DFL);
      std::signal(SIGHUP, SIG_DFL);
      execlp("bash", "bash", "-c", whole.c_str(), nullptr);
      _exit(1);
    }
    output("timeout 60 bash -c 'until [ -s a.csv ]; do sleep 0.01; done'");
    return terminal;
  }

  int wait_status() const {
    int status = 0;
    waitpid(child_, &status, 0);
    return status;
  }

 private:
  pid_t child_ = 0;
};

TEST_F(Processes, ADroppedTerminalSavesTheRun) {
  close(start_at_a_terminal(fmt::format("exec {}", endless)));
  const int status = wait_status();
  ASSERT_TRUE(WIFEXITED(status));
  EXPECT_EQ(WEXITSTATUS(status), 129);
  EXPECT_EQ(json("loam diff a.loam a.loam --json")["tick"], json("tail -1 a.csv | cut -d, -f1"));
}

TEST_F(Processes, CtrlCSavesAndLeavesAShellLoop) {
  const int terminal =
      start_at_a_terminal(fmt::format("for i in 1 2; do [ $i = 1 ] || exit 0; {}; done", endless));
  ASSERT_EQ(write(terminal, "\003", 1), 1);
  const int status = wait_status();
  close(terminal);
  EXPECT_TRUE(WIFSIGNALED(status) && WTERMSIG(status) == SIGINT) << status;
  EXPECT_TRUE(exists(folder / "a.loam"));
}

TEST_F(Processes, CtrlCSavesAlsoWhenItEndsTheReaderOfAnOutput) {
  const int terminal = start_at_a_terminal(fmt::format("{} --events /dev/stdout | sleep 100", endless));
  ASSERT_EQ(write(terminal, "\003", 1), 1);
  wait_status();
  close(terminal);
  EXPECT_TRUE(exists(folder / "a.loam"));
}

TEST_F(Processes, ASignalSavesAlsoWhenTheReaderEndedOfItFirst) {
  output("mkfifo pipe");
  const std::string script = fmt::format(
      "env --default-signal=PIPE {} --events pipe & sleep 0.3 <pipe; sleep 0.01; kill $!; wait $!", endless);
  // A busy machine may delay the signal for longer than the run waits.
  int status = 141;
  for (int attempt = 0; attempt < 10 && status == 141; ++attempt) status = sh(script).status;
  EXPECT_EQ(status, 143);
  EXPECT_TRUE(exists(folder / "a.loam"));
}

TEST_F(Processes, AReaderThatLeavesEndsTheRunQuietly) {
  const Outcome outcome = sh(
      fmt::format("set -o pipefail; env --default-signal=PIPE {} --events /dev/stdout | head -1", endless));
  EXPECT_EQ(outcome.status, 141);
  EXPECT_EQ(outcome.err, "");
}

TEST_F(Processes, AProgramThatSendsSigintGetsAnExitStatus) {
  const int terminal = start_at_a_terminal(fmt::format("echo $$ >pid; exec {}", endless));
  output("kill -INT $(cat pid)");
  const int status = wait_status();
  close(terminal);
  EXPECT_TRUE(WIFEXITED(status) && WEXITSTATUS(status) == 130) << status;
}

TEST_F(Processes, UnderNohupAHangUpStopsNothing) {
  EXPECT_EQ(
      interrupt(fmt::format("nohup {}", endless), "[ -s a.csv ] && kill -HUP $! && sleep 0.2", "TERM").status,
      143);
}

TEST_F(Processes, ASecondSignalEndsABlockedProcess) {
  // Nobody reads the pipe, so opening it blocks once the first file is begun.
  for (const auto& [signal, status] : {std::pair("INT", 130), std::pair("TERM", 143)}) {
    output("rm -f a.csv pipe; mkfifo pipe");
    const Outcome outcome = interrupt(fmt::format("{} --events pipe", endless),
                                      "[ -s a.csv ] && kill $! && sleep 0.5 && touch waited", signal);
    EXPECT_EQ(outcome.status, status);
    EXPECT_TRUE(remove(folder / "waited"));
  }
}

TEST_F(Processes, TheTwoSignalsOfTimeoutCountAsOne) {
  const Outcome outcome = interrupt(fmt::format("timeout 100 {}", endless), "[ -s a.csv ]", "TERM");
  EXPECT_THAT(outcome.err, HasSubstr("go on with"));
  EXPECT_TRUE(exists(folder / "a.loam"));
}

TEST_F(Processes, ThreadsThatCannotBeCreatedAreAFailureWithItsCause) {
#ifdef __SANITIZE_ADDRESS__
  GTEST_SKIP() << "AddressSanitizer cannot start under a limit on address space";
#endif
  for (int attempt = 0; attempt < 5; ++attempt) {
    const Outcome outcome = sh("ulimit -v 1000000; loam run downpour --size 4 --ticks 2000 --threads 1000");
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.err, HasSubstr("ask for fewer threads"));
  }
}

// If it had to grow, it could find that the threads have left it no addresses.
TEST_F(Processes, TheStackIsMappedBeforeADeepJobNeedsIt) {
  const auto stack_kilobytes = [&](const char* world) {
    return std::stoi(output(fmt::format(
        "loam run {0} --ticks 1e12 --threads 1 --metrics {0}.csv >/dev/null 2>&1 &\n"
        "timeout 60 bash -c 'until [ $(cat {0}.csv 2>/dev/null | wc -l) -gt 3 ]; do sleep 0.01; done'\n"
        "awk '/^VmStk/ {{ print $2 }}' /proc/$!/status; kill $!; wait",
        world)));
  };
  const int shallow = stack_kilobytes("foraging");
  constexpr int random_offset = 16;
  for (const char* deep : {"brains", "waterworks"})
    EXPECT_NEAR(stack_kilobytes(deep), shallow, random_offset) << deep;
}

}  // namespace
}  // namespace loam::test
