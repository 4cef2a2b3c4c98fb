#include "bench/replay.hpp"

#include <algorithm>
#include <atomic>
#include <bit>
#include <functional>
#include <queue>
#include <set>
#include <span>
#include <utility>

#include "jobs/cores.hpp"
#include "jobs/executor.hpp"
#include "jobs/timing.hpp"
#include "jobs/work_queue.hpp"

namespace loam::bench {
namespace {

class Replay {
 public:
  Replay(const jobs::PhaseTime& phase, unsigned cores, double hand_over)
      : hand_over_(hand_over), tasks_(phase.jobs.size()) {
    for (std::uint32_t job = 0; job < tasks_.size(); ++job)
      tasks_[job] = {phase.jobs[job].seconds(),
                     static_cast<unsigned>(std::size_t{job} * cores / tasks_.size()), job};
    std::uint32_t first = 0;
    for (std::uint32_t rank = 0; const auto [job, end, place] : phase.links.jobs) {
      Task& task = tasks_[job];
      task.home = static_cast<unsigned>(place * cores);
      task.rank = rank++;
      task.awaited = std::span(phase.links.awaited).subspan(first, end - first);
      task.unfinished = end - std::exchange(first, end);
      for (const std::uint32_t awaited : task.awaited) tasks_[awaited].followers.push_back(job);
    }
    for (std::uint32_t job = 0; job < tasks_.size(); ++job) {
      if (tasks_[job].unfinished == 0) make_ready(job);
    }
    for (unsigned core = 0; core < cores; ++core) idle_.insert(core);
  }

  double seconds() {
    for (employ_idle_cores(); !running_.empty(); employ_idle_cores()) {
      const auto [end, job] = running_.top();
      running_.pop();
      now_ = end;
      idle_.insert(tasks_[job].core);
      for (const std::uint32_t follower : tasks_[job].followers) {
        if (--tasks_[follower].unfinished == 0) make_ready(follower);
      }
    }
    return now_;
  }

 private:
  struct Task {
    double seconds;
    unsigned home;
    std::uint32_t rank;
    std::span<const std::uint32_t> awaited;
    std::vector<std::uint32_t> followers;
    std::size_t unfinished;  // Of the awaited.
    unsigned core;
    double end;
  };

  struct Ready {
    unsigned home;
    std::uint32_t rank;
    std::uint32_t job;

    friend auto operator<=>(const Ready&, const Ready&) = default;
  };

  using Running = std::pair<double, std::uint32_t>;

  void make_ready(std::uint32_t job) { ready_.insert({tasks_[job].home, tasks_[job].rank, job}); }

  // Those with work at home choose first.
  void employ_idle_cores() {
    for (auto core = idle_.begin(); core != idle_.end() && !ready_.empty();) {
      const auto own = ready_.lower_bound({*core});
      const bool has_own = own != ready_.end() && own->home == *core;
      if (has_own) start(own, *core);
      core = has_own ? idle_.erase(core) : std::next(core);
    }
    for (; !idle_.empty() && !ready_.empty(); idle_.erase(idle_.begin())) {
      const auto next = ready_.lower_bound({*idle_.begin()});
      const unsigned victim = (next == ready_.end() ? ready_.begin() : next)->home;
      start(std::prev(ready_.lower_bound({victim + 1})), *idle_.begin());
    }
  }

  void start(std::set<Ready>::iterator chosen, unsigned core) {
    Task& task = tasks_[chosen->job];
    double begin = now_;
    for (const std::uint32_t awaited : task.awaited) {
      if (tasks_[awaited].core != core) begin = std::max(begin, tasks_[awaited].end + hand_over_);
    }
    task.core = core;
    task.end = begin + hand_over_ + task.seconds;
    running_.emplace(task.end, chosen->job);
    ready_.erase(chosen);
  }

  double hand_over_;
  std::vector<Task> tasks_;
  std::set<Ready> ready_;
  std::set<unsigned> idle_;
  std::priority_queue<Running, std::vector<Running>, std::greater<>> running_;
  double now_ = 0;
};

// The median seconds of a phase in which two jobs take so many turns. They give up on a thread that does not
// come, so a machine that cannot run both gets a high figure.
double seconds_for_turns(jobs::Executor& executor, std::size_t turns) {
  constexpr double patience = 1e-3;
  std::vector<double> times;
  executor.enter([&] {
    for (const jobs::Stopwatch whole; times.size() < 1000 && whole.seconds() < 0.1;) {
      alignas(128) std::atomic<std::size_t> turn = 0;
      const jobs::Stopwatch watch;
      executor.for_each(2, [&](std::size_t job) {
        jobs::Backoff backoff;
        for (std::size_t own = job; own < turns; own += 2) {
          while (turn.load(std::memory_order_acquire) != own) {
            backoff.wait();
            if (!backoff.is_spinning() && watch.seconds() > patience) return;
          }
          turn.store(own + 1, std::memory_order_release);
          backoff = {};
        }
      });
      times.push_back(watch.seconds());
    }
  });
  std::ranges::sort(times);
  return times[times.size() / 2];
}

}  // namespace

// Three turns are the fewest that one thread cannot take alone.
Overheads measure_overheads(const std::vector<int>& cpus) {
  constexpr std::size_t many_turns = 100;
  const std::vector<int> mask = jobs::cpus_in_mask();
  jobs::Executor executor({.threads = 2, .cpus = cpus});
  if (!cpus.empty()) jobs::set_cpu_mask(std::span(cpus).first(1));
  const Overheads overheads{seconds_for_turns(executor, many_turns) / many_turns,
                            seconds_for_turns(executor, 3)};
  if (!cpus.empty()) jobs::set_cpu_mask(mask);
  return overheads;
}

double replay(const jobs::PhaseTime& phase, unsigned cores, Overheads overheads) {
  double seconds = serial_seconds(phase);
  if (cores > 1 && phase.jobs.size() > 1)
    return seconds + overheads.barrier * std::bit_width(cores - 1) +
           Replay(phase, cores, overheads.hand_over).seconds();
  // The gaps between jobs are the clock's own cost.
  for (const jobs::Interval& job : phase.jobs) seconds += job.seconds();
  return seconds;
}

}  // namespace loam::bench
