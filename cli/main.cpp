#include <alloca.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <mutex>
#include <new>
#include <string_view>
#include <system_error>

#include "cli/parser.hpp"
#include "cli/signals.hpp"
#include "loam/error.hpp"

namespace loam::cli {
namespace {

int dispatch(int argc, const char* const* argv) {
  const std::array commands{
      run_command(),  view_command(), show_command(),  verify_command(),
      diff_command(), soak_command(), scale_command(), sweep_command(),
  };
  Command* command = parse(commands, argc, argv);
  const int status = command ? command->run() : exit_success;
  if (std::fflush(stdout) != 0 && (errno != EPIPE || !stop_requested()))
    throw std::system_error(errno, std::generic_category(), "standard output");
  return status;
}

int complain(const char* message, int status, bool blames_threads = false) {
  std::fprintf(stderr, "loam: %s%s\n", message,
               blames_threads
                   ? "; ask for fewer threads with --threads, or raise the limits of ulimit -v and -u"
                   : "");
  return status;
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
    return complain("out of memory", exit_failure, threads_share_limited_addresses());
  } catch (const std::exception& error) {
    return complain(error.what(), exit_failure, std::string_view(error.what()).starts_with("pthread_create"));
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
