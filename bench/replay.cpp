#include "bench/replay.hpp"

#include <algorithm>
#include <bit>
#include <functional>
#include <queue>
#include <set>
#include <span>
#include <utility>

#include "jobs/timing.hpp"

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

}  // namespace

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
