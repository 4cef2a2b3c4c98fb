#include "jobs/task_graph.hpp"

#include <oneapi/tbb/flow_graph.h>

#include <algorithm>
#include <cassert>
#include <deque>
#include <tuple>
#include <utility>

namespace loam::jobs {

namespace flow = tbb::flow;

struct TaskGraph::Phase {
  std::vector<std::size_t> after;
  std::function<void()> work;  // A serial phase has this, a parallel one the next two, or else the last.
  std::function<std::size_t()> count;
  WorkerJob job;
  std::unique_ptr<ChunkGraph> chunks;
};

// Must be made inside the executor's arena: a flow graph belongs to the arena that it was made in.
struct TaskGraph::Flow {
  explicit Flow(TaskGraph& owner) {
    for (const Phase& phase : owner.phases_) {
      auto& node = nodes.emplace_back(
          graph, [&owner, index = nodes.size()](flow::continue_msg) { owner.run_phase(index, true); });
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

TaskGraph::~TaskGraph() {
  if (Executor::has_lost_its_workers()) std::ignore = flow_.release();
}

TaskGraph::Node TaskGraph::serial(std::string name, const Node& after, std::function<void()> work) {
  return add({after.phases, std::move(work)}, {std::move(name)});
}

TaskGraph::Node TaskGraph::parallel(std::string name, const Node& after, std::function<std::size_t()> count,
                                    WorkerJob job) {
  return add({after.phases, nullptr, std::move(count), std::move(job)}, {std::move(name), true});
}

TaskGraph::Node TaskGraph::chunks(std::string name, const Node& after, ChunkSet& awake, Pipeline pipeline) {
  return add(
      {.after = after.phases, .chunks = std::make_unique<ChunkGraph>(executor_, awake, std::move(pipeline))},
      {std::move(name), true});
}

TaskGraph::Node TaskGraph::add(Phase phase, PhaseTime time) {
  assert(!flow_ && "a graph is complete before it first runs");
  phases_.push_back(std::move(phase));
  times_.push_back(std::move(time));
  return {{phases_.size() - 1}};
}

void TaskGraph::run(bool shared) {
  const Schedule schedule = executor_.schedule();
  if (schedule == Schedule::shuffled) {
    run_shuffled();
  } else if (executor_.can_share() && (shared || schedule != Schedule::normal)) {
    executor_.enter([this] {
      if (!flow_) flow_ = std::make_unique<Flow>(*this);
      flow_->run();
    });
  } else {
    run_in_order();
  }
}

// A phase can only wait for earlier ones, so the order of creation is a valid order.
void TaskGraph::run_in_order() {
  for (std::size_t index = 0; index < phases_.size(); ++index) run_phase(index, false);
}

void TaskGraph::run_jobs(std::size_t count, const auto& job, bool shared) {
  if (shared) {
    executor_.for_each(count, [&](std::size_t index) { job(index, executor_.this_worker()); });
  } else {
    for (std::size_t index = 0; index < count; ++index) job(index, 0);
  }
}

// The tick of a tiny world is little more than a loop over this.
[[gnu::always_inline]] inline void TaskGraph::run_phase(std::size_t index, bool shared) {
  const Phase& phase = phases_[index];
  if (timing_ != Timing::off) {
    run_timed(phase, shared, times_[index]);
    if (observer_) observer_(index);
  } else if (phase.work) {
    phase.work();
  } else if (phase.chunks) {
    phase.chunks->plan();
    phase.chunks->run(shared);
  } else {
    run_jobs(phase.count(), phase.job, shared);
  }
}

void TaskGraph::run_timed(const Phase& phase, bool shared, PhaseTime& time) {
  const auto timed = [&](Interval& interval, const auto& work) {
    interval = {shared ? Executor::this_thread() : 0, watch_.seconds()};
    work();
    interval.end = watch_.seconds();
  };
  if (phase.work) {
    timed(time.whole, phase.work);
    return;
  }
  const bool times_jobs = timing_ >= Timing::jobs;
  const auto timed_job = [&](std::size_t job, std::size_t worker) {
    timed(time.jobs[job], [&] { phase.job(job, worker); });
  };
  timed(time.whole, [&] {
    time.job_count = phase.chunks ? phase.chunks->plan() : phase.count();
    time.planning = watch_.seconds() - time.whole.start;
    time.jobs.resize(times_jobs ? time.job_count : 0);
    if (!phase.chunks && times_jobs) {
      run_jobs(time.job_count, timed_job, shared);
    } else if (!phase.chunks) {
      run_jobs(time.job_count, phase.job, shared);
    } else if (times_jobs) {
      phase.chunks->run_timed(shared, timing_, watch_, time);
    } else {
      phase.chunks->run(shared);
    }
  });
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
    run_phase(chosen, true);
    done[chosen] = true;
  }
}

}  // namespace loam::jobs
