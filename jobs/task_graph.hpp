#pragma once

#include <concepts>
#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "jobs/chunk_graph.hpp"
#include "jobs/executor.hpp"
#include "jobs/timing.hpp"

namespace loam::jobs {

// The phases of a tick and the order between them: built once, run every tick as a oneTBB flow graph.
//
//   const Node looked = graph.parallel("look", start, count_blocks, look_from_block);
//   const Node eaten = graph.serial("eat", looked, settle_meals);
class TaskGraph {
 public:
  // What a phase waits for: nothing, one earlier phase, or `a & b`.
  struct Node {
    std::vector<std::size_t> phases;

    friend Node operator&(Node a, const Node& b) {
      a.phases.insert(a.phases.end(), b.phases.begin(), b.phases.end());
      return a;
    }
  };

  using WorkerJob = std::function<void(std::size_t job, std::size_t worker)>;

  explicit TaskGraph(Executor& executor);
  ~TaskGraph();

  Node serial(std::string name, const Node& after, std::function<void()> work);
  // Each tick, `count` says how many jobs there are. They then run in any order, on any threads.
  Node parallel(std::string name, const Node& after, std::function<std::size_t()> count,
                std::invocable<std::size_t> auto job) {
    return parallel(std::move(name), after, std::move(count),
                    WorkerJob([job](std::size_t number, std::size_t /*worker*/) { job(number); }));
  }
  // The same for jobs that need scratch. No two that run at once have the same worker, which is below the
  // number of threads.
  Node parallel(std::string name, const Node& after, std::function<std::size_t()> count, WorkerJob job);
  // A phase whose jobs wait for each other. It is planned anew in each tick.
  Node chunks(std::string name, const Node& after, ChunkSet& awake, Pipeline pipeline);

  // Runs every phase once. A tick that is not shared stays on the calling thread and skips oneTBB,
  // except under a test schedule. After an exception, phases may be half done.
  void run(bool shared);

  void set_timing(Timing timing) { timing_ = timing; }
  // While timing is on, it hears the number of each phase that has ended, on the thread that ran it.
  void set_observer(std::function<void(std::size_t phase)> observer) { observer_ = std::move(observer); }
  // Every phase, with its times in the last run that was timed.
  std::span<const PhaseTime> times() const { return times_; }

 private:
  struct Phase;
  struct Flow;

  Node add(Phase phase, PhaseTime time);
  void run_in_order();
  void run_phase(std::size_t index, bool shared);
  void run_timed(const Phase& phase, bool shared, PhaseTime& time);
  void run_jobs(std::size_t count, const auto& job, bool shared);
  void run_shuffled();

  Executor& executor_;
  std::vector<Phase> phases_;
  std::unique_ptr<Flow> flow_;
  Timing timing_ = Timing::off;
  std::vector<PhaseTime> times_;
  Stopwatch watch_;
  std::function<void(std::size_t)> observer_;
};

}  // namespace loam::jobs
