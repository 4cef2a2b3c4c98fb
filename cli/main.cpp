#include <alloca.h>
#include <fmt/format.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <mutex>
#include <new>
#include <string_view>
#include <system_error>

#include "cli/cluster.hpp"
#include "cli/parser.hpp"
#include "cli/signals.hpp"
#include "loam/error.hpp"

namespace loam::cli {
namespace {

int dispatch(int argc, const char* const* argv) {
  const std::array commands{
      run_command(),   view_command(), show_command(),  verify_command(), diff_command(),
      bench_command(), soak_command(), scale_command(), sweep_command(),
  };
  Command* command = parse(commands, argc, argv);
  if (command && !command->shares_out_its_work() && is_one_of_several_tasks()) {
    throw InputError(fmt::format(
        "only loam sweep shares its work among ranks, so each would do the whole of this; start loam {0} "
        "without mpirun or srun, or as env -i loam {0} if each task has work and files of its own",
        command->help().name));
  }
  const int status = command ? command->run() : exit_success;
  // As for any output, closing may be the first to hear of a failure.
  if ((std::fflush(stdout) != 0 || close(STDOUT_FILENO) != 0) && (errno != EPIPE || !stop_requested()))
    throw std::system_error(errno, std::generic_category(), "standard output");
  return status;
}

constexpr const char* fewer_threads =
    "; ask for fewer threads with --threads, or raise the limits of ulimit -v and -u";

int complain(const char* message, int status, const char* advice = "") {
  std::fprintf(stderr, "loam: %s%s\n", message, advice);
  return status;
}

const char* advice_on(const std::exception& error) {
  if (std::string_view(error.what()).starts_with("pthread_create")) return fewer_threads;
  const auto* of_system = dynamic_cast<const std::system_error*>(&error);
  return of_system && of_system->code() == std::errc::file_too_large ? "; see the limit of ulimit -f" : "";
}

// Each thread reserves tens of megabytes of addresses, so under a limit they may be what used them up.
bool threads_share_limited_addresses() {
  rlimit addresses{};
  struct stat threads{};  // The folder has two links, and one more for each thread.
  return getrlimit(RLIMIT_AS, &addresses) == 0 && addresses.rlim_cur != RLIM_INFINITY &&
         stat("/proc/self/task", &threads) == 0 && threads.st_nlink > 3;
}

// The main thread's stack is mapped as it grows, which is a crash once other threads have taken all
// addresses.
[[gnu::noinline]] void map_stack_in_advance() {
  constexpr rlim_t enough_for_any_job = 1 << 20;
  rlimit stack{};
  if (getrlimit(RLIMIT_STACK, &stack) == 0)
    *static_cast<volatile char*>(alloca(std::min(enough_for_any_job, stack.rlim_cur / 2))) = 0;
}

// Says what the exception in flight is, and returns the exit status for it.
int explain_exception() {
  try {
    throw;
  } catch (const InputError& error) {
    return complain(error.what(), exit_bad_input);
  } catch (const std::bad_alloc&) {
    return complain("out of memory", exit_failure, threads_share_limited_addresses() ? fewer_threads : "");
  } catch (const std::exception& error) {
    return complain(error.what(), exit_failure, advice_on(error));
  }
}

// Only one thread says how the process ends. Any other waits here for that.
void claim_the_last_word() {
  static std::recursive_mutex word;
  word.lock();
}

// oneTBB's workers start each other, so when one cannot, the exception is on a thread that catches nothing.
[[noreturn]] void end_with_the_cause() {
  claim_the_last_word();
  if (!std::current_exception()) std::abort();
  std::_Exit(explain_exception());
}

}  // namespace
}  // namespace loam::cli

int main(int argc, char** argv) {
  using namespace loam::cli;
  std::set_terminate(end_with_the_cause);
  std::signal(SIGXFSZ, SIG_IGN);  // So that the write fails instead, and its file is named.
  map_stack_in_advance();
  try {
    const int status = dispatch(argc, argv);
    claim_the_last_word();
    pass_on_ctrl_c();
    return status;
  } catch (const std::exception&) {
    claim_the_last_word();
    return explain_exception();
  }
}
