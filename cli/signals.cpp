#include "cli/signals.hpp"

#include <atomic>
#include <csignal>
#include <initializer_list>

namespace loam::cli {
namespace {

std::atomic<int> caught_signal = 0;

}  // namespace

void catch_stop_signals() {
  for (const int number : {SIGINT, SIGTERM}) std::signal(number, [](int caught) { caught_signal = caught; });
}

bool stop_requested() { return caught_signal.load(std::memory_order_relaxed) != 0; }

int stopped_status() { return 128 + caught_signal; }

}  // namespace loam::cli
