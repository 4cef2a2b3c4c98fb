#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "core/function_ref.hpp"
#include "jobs/work_queue.hpp"

namespace loam::jobs {

// Two cores and short jobs show few interleavings. The test schedules make more of them.
enum class Schedule : std::uint8_t {
  normal,
  eager,     // Shares even the smallest tick.
  shuffled,  // One thread runs whatever is ready in a seeded random order.
  delayed,   // Jobs sleep for a seeded moment, so that every thread gets a turn.
};

// How finely a small world's work is cut. Many threads need many jobs, and for a few those are a waste.
enum class Grain : std::uint8_t { coarse, fine };

constexpr Grain grain_for(unsigned threads) { return threads > 4 ? Grain::fine : Grain::coarse; }

struct ExecutorOptions {
  unsigned threads = 0;  // 0 means usable_cores().
  Schedule schedule = Schedule::normal;
  std::uint64_t schedule_seed = 0;
  std::vector<int> cpus;  // If there are any, worker i is pinned to cpus[i] for good. The caller is thread 0.
  std::optional<Grain> grain;  // If not that of its threads.
};

// A world's own threads.
class Executor {
 public:
  explicit Executor(const ExecutorOptions& options = {});
  ~Executor();

  unsigned threads() const { return threads_; }
  // Not with one thread, nor in a process that was forked from one with workers.
  bool can_share() const { return threads_ > 1 && !has_lost_its_workers(); }
  // oneTBB cannot be used after that: it would wait for threads that the process no longer has.
  static bool has_lost_its_workers();
  Schedule schedule() const { return schedule_; }
  bool cuts_finely() const { return grain_ == Grain::fine; }
  // How many threads have really run a job.
  unsigned threads_used() const;
  // Within a job, which of the executor's threads runs it.
  static unsigned this_thread();
  // The same, but below threads() also in a shuffled run inside another executor's job.
  unsigned this_worker() const { return std::min(this_thread(), threads_ - 1); }

  // Runs job(0) to job(count - 1) in any order and on any threads, and returns when all are done.
  void for_each(std::size_t count, Job job);

  // The same for jobs that are the first to write so many bytes, which then lie near their threads. Each
  // stays with the thread whose home it is in, unless that does not turn up. A few bytes are not worth waking
  // one.
  void touch_first(std::size_t bytes, std::size_t count, Job job);
  // For memory that holds nothing yet: each thread takes its share of the pages.
  void touch_first(std::span<std::byte> memory);

  // Runs `work` on the calling thread, inside this executor's arena.
  void enter(FunctionRef<void()> work);

  // A number below `count`, from the test schedules' seeded sequence.
  std::size_t pick(std::size_t count);
  // Under the delayed schedule, sleeps for a seeded moment.
  void random_delay();

 private:
  struct Pool;

  void run_shuffled(std::size_t count, Job job);

  unsigned threads_;
  Schedule schedule_;
  Grain grain_;
  std::unique_ptr<Pool> pool_;
};

}  // namespace loam::jobs
