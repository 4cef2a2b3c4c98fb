#include "jobs/task_graph.hpp"

#include <oneapi/tbb/flow_graph.h>

#include <algorithm>
#include <cassert>
#include <deque>
#include <utility>

namespace loam::jobs {

namespace flow = tbb::flow;

struct TaskGraph::Phase {
  PhaseTime time;
  std::vector<std::size_t> after;
  std::function<std::size_t()> count;  // Empty for a serial phase.
  std::function<void(std::size_t)> job;
};

// Must be made inside the executor's arena: a flow graph belongs to the arena that it was made in.
struct TaskGraph::Flow {
  explicit Flow(TaskGraph& owner) {
    for (Phase& phase : owner.phases_) {
      auto& node =
          nodes.emplace_back(graph, [&owner, &phase](flow::continue_msg) { owner.run_phase(phase, true); });
      if (phase.after.empty()) flow::make_edge(start, node);
      for (const std::size_t earlier : phase.after) flow::make_edge(nodes[earlier], node);
    }
  }

  void run() {
    start.try_put({});
    try {
      graph.wait_for_all();
    } catch (...) {
      graph.reset();  // Or the joins would fire early in the next run.
      throw;
    }
  }

  flow::graph graph;
  flow::broadcast_node<flow::continue_msg> start{graph};
  std::deque<flow::continue_node<flow::continue_msg>> nodes;
};

TaskGraph::TaskGraph(Executor& executor) : executor_(executor) {}
TaskGraph::~TaskGraph() = default;

TaskGraph::Node TaskGraph::serial(std::string name, const Node& after, std::function<void()> work) {
  return parallel(std::move(name), after, nullptr,
                  [work = std::move(work)](std::size_t /*only*/) { work(); });
}

TaskGraph::Node TaskGraph::parallel(std::string name, const Node& after, std::function<std::size_t()> count,
                                    std::function<void(std::size_t)> job) {
  assert(!flow_ && "a graph is complete before it first runs");
  Phase& phase = phases_.emplace_back();
  phase.time.name = std::move(name);
  phase.time.parallel = count != nullptr;
  phase.after = after.phases;
  phase.count = std::move(count);
  phase.job = std::move(job);
  return {{phases_.size() - 1}};
}

void TaskGraph::run(bool worth_sharing) {
  const Schedule schedule = executor_.schedule();
  if (schedule == Schedule::shuffled) {
    run_shuffled();
  } else if (executor_.threads() > 1 && (worth_sharing || schedule == Schedule::delayed)) {
    executor_.enter([this] {
      if (!flow_) flow_ = std::make_unique<Flow>(*this);
      flow_->run();
    });
  } else {
    // A phase can only wait for earlier ones, so the order of creation is a valid order.
    for (Phase& phase : phases_) run_phase(phase, false);
  }
}

void TaskGraph::run_phase(Phase& phase, bool shared) {
  const auto run_jobs = [&] {
    const std::size_t count = phase.count ? phase.count() : 1;
    if (shared) {
      executor_.for_each(count, phase.job);
    } else {
      for (std::size_t index = 0; index < count; ++index) phase.job(index);
    }
    return count;
  };
  if (timing_) {
    const Stopwatch stopwatch;
    phase.time.jobs += run_jobs();
    phase.time.seconds += stopwatch.seconds();
  } else {
    run_jobs();
  }
}

void TaskGraph::run_shuffled() {
  std::vector<bool> done(phases_.size());
  const auto is_done = [&](std::size_t phase) -> bool { return done[phase]; };
  for (std::size_t left = phases_.size(); left > 0; --left) {
    std::vector<std::size_t> ready;
    for (std::size_t phase = 0; phase < phases_.size(); ++phase) {
      if (!done[phase] && std::ranges::all_of(phases_[phase].after, is_done)) ready.push_back(phase);
    }
    const std::size_t chosen = ready[executor_.pick(ready.size())];
    run_phase(phases_[chosen], true);
    done[chosen] = true;
  }
}

void TaskGraph::start_timing() {
  timing_ = true;
  for (Phase& phase : phases_) phase.time = {.name = phase.time.name, .parallel = phase.time.parallel};
}

std::vector<PhaseTime> TaskGraph::times() const {
  std::vector<PhaseTime> times(phases_.size());
  std::ranges::transform(phases_, times.begin(), &Phase::time);
  return times;
}

}  // namespace loam::jobs
