#include "bench/bandwidth.hpp"

#include <algorithm>
#include <array>
#include <numeric>

#include "bench/caches.hpp"
#include "bench/threads.hpp"
#include "core/pages.hpp"
#include "jobs/executor.hpp"
#include "jobs/timing.hpp"
#include "sim/settings/memory.hpp"

namespace loam::bench {
namespace {

// One job's part of the three arrays.
struct Triad {
  static constexpr std::size_t length = 80'000;

  void fill() {
    a.fill(0);
    b.fill(1);
    c.fill(2);
  }

  void run() {
    for (std::size_t i = 0; i < length; ++i) a[i] = b[i] + 3 * c[i];
  }

  std::array<double, length> a;
  std::array<double, length> b;
  std::array<double, length> c;
};

// A pass in which a thread was kept from its core would pass for slow memory.
std::optional<double> rate_of_a_pass(jobs::Executor& executor, HugeVector<Triad>& parts) {
  constexpr double least_busy_share = 0.8;
  std::vector<double> busy(parts.size());
  const jobs::Stopwatch watch;
  executor.for_each(parts.size(), [&](std::size_t job) {
    const CpuStopwatch on_the_core;
    parts[job].run();
    busy[job] = on_the_core.seconds();
  });
  const double seconds = watch.seconds();
  if (std::accumulate(busy.begin(), busy.end(), 0.0) < least_busy_share * executor.threads() * seconds)
    return std::nullopt;
  return static_cast<double>(parts.size() * sizeof(Triad)) / seconds;
}

}  // namespace

std::optional<double> measure_bandwidth(unsigned threads, const std::vector<int>& cpus) {
  constexpr int wanted_passes = 5;
  constexpr int most_passes = 15;
  const auto cached = static_cast<double>(last_level_bytes(jobs::cpus_in_mask()));
  const double bytes = std::min(std::max({8 * cached, 128e6, 32e6 * threads}), memory_available() / 4);
  if (threads > jobs::usable_cores() || bytes < 2 * cached) return std::nullopt;

  jobs::Executor executor({.threads = threads, .cpus = cpus});
  return with_caller_pinned(cpus, [&] {
    HugeVector<Triad> parts(static_cast<std::size_t>(bytes) / sizeof(Triad));
    executor.touch_first(parts.size() * sizeof(Triad), parts.size(),
                         [&](std::size_t job) { parts[job].fill(); });
    std::optional<double> best;
    for (int pass = 0, counted = 0; pass < most_passes && counted < wanted_passes; ++pass) {
      const auto rate = rate_of_a_pass(executor, parts);
      counted += rate ? 1 : 0;
      best = std::max(best, rate);
    }
    return best;
  });
}

}  // namespace loam::bench
