#include "tests/support/shell.hpp"

#include <fmt/format.h>
#include <sys/wait.h>

#include "core/text.hpp"

namespace loam::test {

Outcome Shell::sh(const std::string& script) const {
  const ScratchFolder streams;
  const std::string command =
      fmt::format("cd {} && PATH={}:\"$PATH\" bash {} >{} 2>{} </dev/null", shell_word(folder.path()),
                  shell_word(LOAM_BINARY_DIR), shell_word(streams.write("script", script)),
                  shell_word(streams / "out"), shell_word(streams / "err"));
  const int status = std::system(command.c_str());  // NOLINT(concurrency-mt-unsafe): a test has one thread.
  return {WEXITSTATUS(status), streams.read("out"), streams.read("err")};
}

std::string Shell::output(const std::string& script) const {
  const Outcome outcome = sh("set -e -o pipefail\n" + script);
  EXPECT_EQ(outcome.status, 0) << script << '\n' << outcome.out << outcome.err;
  return outcome.out;
}

Outcome Shell::interrupt(const std::string& command, const std::string& ready,
                         const std::string& signal) const {
  return sh(
      fmt::format("{} &\nuntil {} || ! kill -0 $!; do sleep 0.01; done 2>/dev/null\nkill -{} $!\nwait $!",
                  command, ready, signal));
}

}  // namespace loam::test
