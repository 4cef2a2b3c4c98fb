// oneTBB takes microseconds to pass a task to a worker, and many phases are no longer than that. So a worker
// that has been woken spins on the work queue for as long as jobs keep coming.

#include "jobs/executor.hpp"

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/task_arena.h>
#include <oneapi/tbb/task_group.h>
#include <oneapi/tbb/task_scheduler_observer.h>
#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <numeric>
#include <optional>
#include <thread>
#include <tuple>
#include <utility>
#include <vector>

#include "core/dice.hpp"
#include "core/float_mode.hpp"
#include "jobs/cores.hpp"
#include "jobs/timing.hpp"
#include "jobs/work_queue.hpp"

namespace loam::jobs {

namespace {

std::atomic<bool> is_orphaned = false;

// oneTBB prints a warning about an arena that is larger than the process may fill.
int allowed_by_host(unsigned threads) {
  const std::size_t most = tbb::global_control::active_value(tbb::global_control::max_allowed_parallelism);
  return static_cast<int>(std::min<std::size_t>(threads, most));
}

class Pinner : public tbb::task_scheduler_observer {
 public:
  Pinner(tbb::task_arena& arena, std::vector<int> cpus)
      : task_scheduler_observer(arena), cpus_(std::move(cpus)) {
    observe(true);
  }
  ~Pinner() override { observe(false); }

  // Workers come and go between ticks, and mostly come back to the same slot of the arena.
  void on_scheduler_entry(bool is_worker) override {
    static thread_local int pinned_to = -1;
    const int cpu = cpus_[Executor::this_thread() % cpus_.size()];
    if (is_worker && std::exchange(pinned_to, cpu) != cpu) set_cpu_mask({&cpu, 1});
  }

 private:
  std::vector<int> cpus_;
};

}  // namespace

struct Executor::Pool {
  Pool(int threads, std::uint64_t seed) : arena(threads), queue(threads), dice(seed) {}

  ~Pool() {
    is_stopping = true;
    if (has_woken) arena.execute([&] { helpers.wait(); });
  }

  void run_on_all(std::size_t count, Job job,
                  WorkQueue::Stealing stealing = WorkQueue::Stealing::immediately) {
    if (!queue.submit(count, job, stealing)) {
      for (std::size_t index = 0; index < count; ++index) job(index);  // A sibling phase has the others.
      return;
    }
    queue.finish(this_thread(), [&] { wake(); });
  }

  void wake() {
    while (woken.load(std::memory_order_relaxed) + 1 < queue.worker_count()) {
      ++woken;
      has_woken = true;
      arena.enqueue(helpers.defer([this] {
        stay_and_help(this_thread());
        --woken;
      }));
    }
  }

  // The caller's thread only comes here while a worker runs the graph, and is wanted back at its end.
  void stay_and_help(std::size_t worker) {
    const double timeout = worker == 0 ? 0 : 200e-6;
    const DefaultFloatMode mode;
    while (!is_stopping.load(std::memory_order_relaxed) && help_within(timeout, worker)) {
    }
  }

  // Returns whether a round came. Most come before it is worth reading a clock.
  bool help_within(double timeout, std::size_t worker) {
    Backoff backoff;
    for (; backoff.is_spinning(); backoff.wait()) {
      if (queue.help(worker)) return true;
    }
    for (const Stopwatch idle; idle.seconds() < timeout && !is_stopping.load(std::memory_order_relaxed);
         backoff.wait()) {
      if (queue.help(worker)) return true;
    }
    return false;
  }

  tbb::task_arena arena;
  std::optional<Pinner> pinner;
  tbb::task_group_context beyond_any_graph{tbb::task_group_context::isolated};
  tbb::task_group helpers{beyond_any_graph};
  WorkQueue queue;
  std::atomic<std::size_t> woken = 0;
  std::atomic<bool> has_woken = false;
  std::atomic<bool> is_stopping = false;
  Dice dice;
  std::atomic<std::uint64_t> picks = 0;
};

Executor::Executor(const ExecutorOptions& options)
    : threads_(options.threads == 0 ? usable_cores() : options.threads),
      schedule_(options.schedule),
      grain_(options.grain.value_or(grain_for(threads_))),
      pool_(std::make_unique<Pool>(allowed_by_host(threads_), options.schedule_seed)) {
  if (!options.cpus.empty()) pool_->pinner.emplace(pool_->arena, options.cpus);
}

Executor::~Executor() {
  if (has_lost_its_workers()) std::ignore = pool_.release();
}

bool Executor::has_lost_its_workers() { return is_orphaned.load(std::memory_order_relaxed); }

unsigned Executor::threads_used() const {
  return std::max(1U, static_cast<unsigned>(pool_->queue.workers_used()));
}

unsigned Executor::this_thread() { return std::max(tbb::this_task_arena::current_thread_index(), 0); }

void Executor::for_each(std::size_t count, Job job) {
  if (schedule_ == Schedule::shuffled) {
    run_shuffled(count, job);
  } else if (count <= 1 || !can_share()) {
    for (std::size_t index = 0; index < count; ++index) job(index);
  } else if (schedule_ == Schedule::delayed) {
    const auto late_job = [&](std::size_t index) {
      random_delay();
      job(index);
    };
    enter([&] { pool_->run_on_all(count, late_job); });
  } else {
    enter([&] { pool_->run_on_all(count, job); });
  }
}

void Executor::touch_first(std::size_t bytes, std::size_t count, Job job) {
  constexpr std::size_t bytes_worth_spreading = 2'000'000;
  if (bytes < bytes_worth_spreading || !can_share()) {
    for (std::size_t index = 0; index < count; ++index) job(index);
  } else {
    enter([&] { pool_->run_on_all(count, job, WorkQueue::Stealing::after_timeout); });
  }
}

void Executor::touch_first(std::span<std::byte> memory) {
  constexpr std::size_t page = 4096;
  if (!can_share()) return;
  touch_first(memory.size(), (memory.size() + page - 1) / page,
              [&](std::size_t job) { memory[job * page] = {}; });
}

void Executor::enter(FunctionRef<void()> work) {
  [[maybe_unused]] static const int watches_for_forks =
      pthread_atfork(nullptr, nullptr, [] { is_orphaned = true; });
  pool_->arena.execute(work);
}

std::size_t Executor::pick(std::size_t count) { return pool_->dice.with(pool_->picks++).bits() % count; }

void Executor::run_shuffled(std::size_t count, Job job) {
  std::vector<std::size_t> waiting(count);
  std::iota(waiting.begin(), waiting.end(), 0);
  for (; !waiting.empty(); waiting.pop_back()) {
    std::swap(waiting[pick(waiting.size())], waiting.back());
    job(waiting.back());
  }
}

void Executor::random_delay() {
  constexpr std::size_t longest_delay_us = 50;
  if (schedule_ == Schedule::delayed)
    std::this_thread::sleep_for(std::chrono::microseconds(1 + pick(longest_delay_us)));
}

}  // namespace loam::jobs
