// A parallel for with static partitioning and work stealing.
//
// A tick visits the same memory in phase after phase, and a phase lasts microseconds. What counts is that a
// job runs where its data is already cached. So each worker has a *home* range of the job numbers, the same
// in every phase. It takes its own from the front, and then steals those of others from the back.
//
//   jobs    0 1 2 3  | 4 5 6 7  | 8 9 10 11
//   home    worker 0   worker 1   worker 2
//
// The submitter can finish all alone, so it does not matter how many threads turn up.

#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <optional>
#include <thread>
#include <vector>

#include "core/function_ref.hpp"

namespace loam::jobs {

// For a loop that waits for another thread. Most waits are shorter than a system call, so it spins at first.
// Then it gives up the core, which that thread may need.
class Backoff {
 public:
  void wait() {
    if (is_spinning()) {
      ++spins_;
      pause();
    } else {
      std::this_thread::yield();
    }
  }

  bool is_spinning() const { return spins_ < 1000; }

 private:
  static void pause() {
#ifdef __x86_64__
    __builtin_ia32_pause();
#endif
  }

  int spins_ = 0;
};

using Job = FunctionRef<void(std::size_t)>;

// Of `count` jobs, the first in the home range of this worker.
constexpr std::size_t home_start(std::size_t worker, std::size_t workers, std::size_t count) {
  return (count * worker + workers - 1) / workers;
}

class WorkQueue {
 public:
  enum class Stealing : std::uint8_t { immediately, after_timeout };

  explicit WorkQueue(std::size_t workers) : workers_(workers), open_ranges_((workers + 63) / 64) {}

  std::size_t worker_count() const { return workers_.size(); }
  std::size_t workers_used() const;

  // The submitter's steps. Submitting fails while another thread's jobs are up.
  bool submit(std::size_t count, const Job& job, Stealing stealing);
  // Wakes the others, and returns when all jobs are done. The first exception ends the rest, and is thrown
  // here.
  void finish(std::size_t worker, FunctionRef<void()> wake);

  // Any other thread's step. Returns whether there was a round that it had not seen.
  bool help(std::size_t worker);

 private:
  struct alignas(128) Worker {
    std::atomic<std::uint64_t> range = 0;  // The first job that is left, times 2^32, plus their end.
    std::atomic<bool> is_working = false;
    std::atomic<bool> was_used = false;
    std::uint64_t last_round = 0;
  };

  struct alignas(128) Word : std::atomic<std::uint64_t> {};

  std::optional<std::size_t> next_open_range(std::size_t from) const;
  void drain(std::size_t range, std::size_t worker);
  void work(std::size_t range, std::size_t worker);
  void steal_after_timeout(std::size_t worker, FunctionRef<void()> wake);
  void attempt(auto step);

  std::vector<Worker> workers_;
  std::vector<Word> open_ranges_;  // A bit for each range that may have jobs left, so that none is probed.
  alignas(128) std::atomic<std::uint64_t> round_ = 0;  // Odd while jobs are up.
  std::optional<Job> job_;
  Stealing stealing_ = Stealing::immediately;
  std::atomic<bool> has_failed_ = false;
  std::exception_ptr failure_;
  alignas(128) std::atomic<bool> is_taken_ = false;
};

}  // namespace loam::jobs
