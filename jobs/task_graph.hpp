#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "jobs/executor.hpp"
#include "jobs/phase_time.hpp"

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

  explicit TaskGraph(Executor& executor);
  ~TaskGraph();

  Node serial(std::string name, const Node& after, std::function<void()> work);
  // Each tick, `count` says how many jobs there are. They then run in any order, on any threads.
  Node parallel(std::string name, const Node& after, std::function<std::size_t()> count,
                std::function<void(std::size_t)> job);

  // Runs every phase once. A tick that is not worth sharing stays on the calling thread and skips oneTBB,
  // except under a test schedule. After an exception, phases may be half done.
  void run(bool worth_sharing);

  // Timing is off until asked for, since reading the clock would dominate a small world's tick.
  void start_timing();
  std::vector<PhaseTime> times() const;

 private:
  struct Phase;
  struct Flow;

  void run_phase(Phase& phase, bool shared);
  void run_shuffled();

  Executor& executor_;
  std::vector<Phase> phases_;
  std::unique_ptr<Flow> flow_;
  bool timing_ = false;
};

}  // namespace loam::jobs
