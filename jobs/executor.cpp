// A tick visits the same memory in phase after phase, and a phase lasts tens of microseconds. What counts
// is that a job runs where its data is already cached. So each thread has a home share of the job numbers,
// the same in every phase, and takes from the other shares only when its own is done.
//
//   jobs    0 1 2 3 | 4 5 6 7 | 8 9 10 11
//   home    thread 0  thread 1  thread 2

#include "jobs/executor.hpp"

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>
#include <oneapi/tbb/task_scheduler_observer.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <memory_resource>
#include <numeric>
#include <optional>
#include <thread>
#include <utility>
#include <vector>

#include "core/dice.hpp"
#include "jobs/cores.hpp"
#include "jobs/pinning.hpp"

namespace loam::jobs {

namespace {

// oneTBB prints a warning about an arena that is larger than the process may fill.
int allowed_by_host(unsigned threads) {
  const std::size_t most = tbb::global_control::active_value(tbb::global_control::max_allowed_parallelism);
  return static_cast<int>(std::min<std::size_t>(threads, most));
}

}  // namespace

class Pinner : public tbb::task_scheduler_observer {
 public:
  Pinner(tbb::task_arena& arena, std::vector<int> cpus)
      : task_scheduler_observer(arena), cpus_(std::move(cpus)) {
    observe(true);
  }
  ~Pinner() override { observe(false); }

  // Workers come and go between ticks, and mostly come back to the same seat.
  void on_scheduler_entry(bool is_worker) override {
    static thread_local int pinned_to = -1;
    const int cpu = cpus_[Executor::this_thread() % cpus_.size()];
    if (is_worker && std::exchange(pinned_to, cpu) != cpu) set_cpu_mask({&cpu, 1});
  }

 private:
  std::vector<int> cpus_;
};

struct Executor::Crew {
  struct alignas(128) Share {
    std::atomic<std::size_t> next = 0;
    std::size_t end = 0;
  };

  struct alignas(128) Seat {
    std::atomic<bool> used = false;
  };

  Crew(unsigned threads, std::uint64_t seed) : arena(allowed_by_host(threads)), seats(threads), dice(seed) {}

  void share_out(std::size_t count, Job job) {
    // Sibling nodes of a graph may fan out at once, so each call has its own shares, on the stack if they
    // fit.
    std::array<std::byte, 65 * sizeof(Share)> stack;
    std::pmr::monotonic_buffer_resource memory(stack.data(), stack.size());
    const std::size_t hands = std::min(seats.size(), count);
    std::pmr::vector<Share> shares(hands, &memory);
    for (std::size_t i = 0; i < hands; ++i) {
      shares[i].next.store(count * i / hands, std::memory_order_relaxed);
      shares[i].end = count * (i + 1) / hands;
    }
    const auto work = [&](std::size_t /*hand*/) {
      const auto seat = static_cast<std::size_t>(tbb::this_task_arena::current_thread_index());
      for (std::size_t i = 0; i < hands; ++i) drain(shares[(seat + i) % hands], seats[seat], job);
    };
    tbb::parallel_for(std::size_t{0}, hands, work, tbb::simple_partitioner());
  }

  static void drain(Share& share, Seat& seat, Job job) {
    while (share.next.load(std::memory_order_relaxed) < share.end) {
      const std::size_t index = share.next.fetch_add(1, std::memory_order_relaxed);
      if (index >= share.end) return;
      seat.used.store(true, std::memory_order_relaxed);
      job(index);
    }
  }

  tbb::task_arena arena;
  std::optional<Pinner> pinner;
  std::vector<Seat> seats;
  Dice dice;
  std::atomic<std::uint64_t> picks = 0;
};

Executor::Executor(const ExecutorOptions& options)
    : threads_(options.threads == 0 ? usable_cores() : options.threads),
      schedule_(options.schedule),
      crew_(std::make_unique<Crew>(threads_, options.schedule_seed)) {
  if (!options.cpus.empty()) crew_->pinner.emplace(crew_->arena, options.cpus);
}

Executor::~Executor() = default;

unsigned Executor::threads_used() const {
  const auto used =
      std::ranges::count_if(crew_->seats, [](const Crew::Seat& seat) { return seat.used.load(); });
  return std::max(1U, static_cast<unsigned>(used));
}

unsigned Executor::this_thread() { return std::max(tbb::this_task_arena::current_thread_index(), 0); }

void Executor::for_each(std::size_t count, Job job) {
  if (schedule_ == Schedule::shuffled) {
    run_shuffled(count, job);
  } else if (count <= 1 || threads_ == 1) {
    for (std::size_t index = 0; index < count; ++index) job(index);
  } else if (schedule_ == Schedule::delayed) {
    const auto late_job = [&](std::size_t index) {
      dawdle();
      job(index);
    };
    enter([&] { crew_->share_out(count, late_job); });
  } else {
    enter([&] { crew_->share_out(count, job); });
  }
}

void Executor::enter(FunctionRef<void()> work) { crew_->arena.execute(work); }

std::size_t Executor::pick(std::size_t count) { return crew_->dice.with(crew_->picks++).bits() % count; }

void Executor::run_shuffled(std::size_t count, Job job) {
  std::vector<std::size_t> waiting(count);
  std::iota(waiting.begin(), waiting.end(), 0);
  for (; !waiting.empty(); waiting.pop_back()) {
    std::swap(waiting[pick(waiting.size())], waiting.back());
    job(waiting.back());
  }
}

void Executor::dawdle() {
  constexpr std::size_t longest_delay_us = 50;
  if (schedule_ == Schedule::delayed)
    std::this_thread::sleep_for(std::chrono::microseconds(1 + pick(longest_delay_us)));
}

}  // namespace loam::jobs
