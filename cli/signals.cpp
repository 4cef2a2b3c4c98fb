#include "cli/signals.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <initializer_list>
#include <thread>

#include "outputs/output_file.hpp"

namespace loam::cli {
namespace {

using Clock = std::chrono::steady_clock;

std::atomic<Clock::time_point> first_caught_at = Clock::time_point();
std::atomic<int> caught_signal = 0;
std::atomic<bool> was_ctrl_c = false;

void end_by(int number) {
  std::signal(number, SIG_DFL);
  std::raise(number);
}

// One cause often sends two signals: timeout(1) signals the process and then its group, and a hang-up comes
// from the shell and again when that has exited.
Clock::duration echo_time(int number) { return std::chrono::milliseconds(number == SIGHUP ? 1000 : 100); }

// Writing to a terminal that has gone would fail the run before it has saved.
void silence_lost_terminal() {
  for (const int stream : {STDOUT_FILENO, STDERR_FILENO}) {
    if (isatty(stream) == 0 && errno == EIO) dup2(open("/dev/null", O_WRONLY), stream);
  }
}

void on_stop_signal(int number, siginfo_t* sender, void* /*context*/) {
  const int interrupted_errno = errno;
  const Clock::time_point now = Clock::now();
  forgive_broken_pipes();  // The signal may have ended a reader too.
  if (Clock::time_point first; first_caught_at.compare_exchange_strong(first, now)) {
    was_ctrl_c = number == SIGINT && sender->si_code == SI_KERNEL;
    caught_signal = number;
  } else if (now - first > echo_time(number)) {
    end_by(number);
  }
  silence_lost_terminal();
  errno = interrupted_errno;
}

// A signal to a whole pipeline may end the reader before it has been heard here.
void on_broken_pipe(int /*number*/) {
  const int interrupted_errno = errno;
  if (!stop_requested()) std::this_thread::sleep_for(echo_time(SIGPIPE));
  if (!stop_requested()) end_by(SIGPIPE);
  errno = interrupted_errno;
}

// UCX, which Open MPI may link, takes SIGHUP over as it loads. So this runs before any library's constructor.
bool is_under_nohup = false;
void look_for_nohup() {
  struct sigaction inherited{};
  sigaction(SIGHUP, nullptr, &inherited);
  is_under_nohup = inherited.sa_handler == SIG_IGN;
}
[[gnu::used, gnu::section(".preinit_array")]] void (*const before_libraries)() = look_for_nohup;

}  // namespace

void catch_stop_signals() {
  struct sigaction action{};
  action.sa_sigaction = on_stop_signal;
  action.sa_flags = SA_SIGINFO | SA_RESTART;
  sigaction(SIGINT, &action, nullptr);
  sigaction(SIGTERM, &action, nullptr);
  if (std::signal(SIGPIPE, on_broken_pipe) == SIG_IGN) std::signal(SIGPIPE, SIG_IGN);
  if (is_under_nohup) {
    std::signal(SIGHUP, SIG_IGN);
  } else {
    sigaction(SIGHUP, &action, nullptr);
  }
}

bool stop_requested() { return caught_signal.load(std::memory_order_relaxed) != 0; }

int stopped_status() { return 128 + caught_signal; }

void pass_on_ctrl_c() {
  if (was_ctrl_c) end_by(SIGINT);
}

}  // namespace loam::cli
