// Two jobs take turns at a counter. Threads that share a core would time the system's scheduler instead, a
// thousand times as long. So neither job yields its core, and a sample counts only if it is done long before
// the system would have swapped them.

#include "bench/overheads.hpp"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <thread>

#include "bench/threads.hpp"
#include "jobs/executor.hpp"
#include "jobs/timing.hpp"
#include "jobs/work_queue.hpp"

namespace loam::bench {
namespace {

// Of a phase in which the jobs take so many turns.
std::optional<double> seconds_for_turns(jobs::Executor& executor, std::size_t turns) {
  constexpr double patience = 250e-6;
  alignas(128) std::atomic<std::size_t> turn = 0;
  const jobs::Stopwatch watch;
  executor.for_each(2, [&](std::size_t job) {
    for (std::size_t own = job; own < turns; own += 2) {
      for (jobs::Backoff backoff; turn.load(std::memory_order_acquire) != own; backoff.wait()) {
        if (backoff.is_spinning()) continue;
        if (watch.seconds() > patience) return;
        backoff = {};
      }
      turn.store(own + 1, std::memory_order_release);
    }
  });
  const double seconds = watch.seconds();
  return turn == turns && seconds < patience ? std::optional(seconds) : std::nullopt;
}

// The medians of some samples in a row, if enough count within a few milliseconds.
std::optional<Overheads> try_overheads(jobs::Executor& executor) {
  constexpr std::size_t many_turns = 100;
  constexpr std::size_t few_turns = 3;  // The fewest that one thread cannot take alone.
  constexpr std::size_t samples = 25;
  std::vector<Overheads> counted;
  executor.enter([&] {
    for (const jobs::Stopwatch watch; counted.size() < samples && watch.seconds() < 0.01;) {
      const auto many = seconds_for_turns(executor, many_turns);
      const auto few = seconds_for_turns(executor, few_turns);
      if (many && few) counted.push_back({*many / many_turns, *few});
    }
  });
  return counted.size() == samples ? std::optional(median_of(counted)) : std::nullopt;
}

}  // namespace

std::optional<Overheads> measure_overheads(const std::vector<int>& cpus) {
  constexpr std::size_t wanted_tries = 9;
  constexpr int most_tries = 30;
  if (jobs::usable_cores() < 2) return std::nullopt;
  jobs::Executor executor({.threads = 2, .cpus = cpus});
  return with_caller_pinned(cpus, [&]() -> std::optional<Overheads> {
    std::vector<Overheads> counted;
    for (int tries = 0; tries < most_tries; ++tries) {
      if (const auto found = try_overheads(executor)) counted.push_back(*found);
      if (counted.size() == wanted_tries) return median_of(counted);
      std::this_thread::sleep_for(std::chrono::milliseconds(5));  // The system places the threads anew.
    }
    return std::nullopt;
  });
}

Overheads median_of(std::vector<Overheads> measured) {
  const auto median = [&](double Overheads::* cost) {
    std::ranges::sort(measured, {}, cost);
    return measured[measured.size() / 2].*cost;
  };
  return {median(&Overheads::hand_over), median(&Overheads::barrier)};
}

}  // namespace loam::bench
