#include "jobs/task_graph.hpp"

#include <gmock/gmock.h>

#include <atomic>
#include <set>
#include <thread>

namespace loam::jobs {
namespace {

// start, then `left` beside `right`, then join.
struct Diamond {
  explicit Diamond(const ExecutorOptions& options) : executor(options) {
    const auto start = graph.serial("start", {}, [this] { left = right = 0; });
    const auto wide =
        graph.parallel("left", start, [this] { return width; }, [this](std::size_t /*job*/) { ++left; });
    const auto narrow = graph.serial("right", start, [this] {
      if (failing) throw std::out_of_range("right");
      right = 100;
    });
    graph.serial("join", wide & narrow, [this] { totals.push_back(left + right); });
  }

  Executor executor;
  TaskGraph graph{executor};
  std::size_t width = 20;
  bool failing = false;
  std::atomic<int> left = 0;
  int right = 0;
  std::vector<int> totals;
};

TEST(TaskGraph, APhaseWaitsForAllThatItNames) {
  for (const Schedule schedule : {Schedule::normal, Schedule::shuffled, Schedule::delayed}) {
    Diamond diamond({.threads = 4, .schedule = schedule});
    for (const std::size_t width : {20, 0, 7}) {
      diamond.width = width;
      diamond.graph.run(true);
    }
    EXPECT_THAT(diamond.totals, testing::ElementsAre(120, 100, 107));
  }
}

TEST(TaskGraph, ATickThatIsNotSharedStaysOnTheCallingThread) {
  Executor executor({.threads = 4});
  TaskGraph graph(executor);
  std::vector<std::thread::id> threads(50);
  graph.parallel(
      "note", {}, [&] { return threads.size(); },
      [&](std::size_t job) {
        std::this_thread::sleep_for(std::chrono::microseconds(100));
        threads[job] = std::this_thread::get_id();
      });
  graph.run(false);
  EXPECT_THAT(threads, testing::Each(std::this_thread::get_id()));
}

TEST(TaskGraph, NoTwoRunningJobsHaveOneWorker) {
  Executor executor({.threads = 4, .schedule = Schedule::delayed});
  TaskGraph graph(executor);
  std::vector<std::atomic<int>> holders(4);
  std::atomic<int> faults = 0;
  const auto hold = [&](std::size_t /*job*/, std::size_t worker) {
    faults += holders.at(worker)++;
    std::this_thread::yield();
    --holders.at(worker);
  };
  for (const char* name : {"one", "its sibling"}) graph.parallel(name, {}, [] { return 200; }, hold);
  graph.run(true);
  EXPECT_EQ(faults, 0);
}

TEST(TaskGraph, ShufflingTriesBothOrdersOfIndependentPhases) {
  Executor executor({.schedule = Schedule::shuffled});
  TaskGraph graph(executor);
  std::string order;
  const auto a = graph.serial("a", {}, [&] { order += 'a'; });
  const auto b = graph.serial("b", {}, [&] { order += 'b'; });
  graph.serial("c", a & b, [&] { order += 'c'; });
  std::set<std::string> orders;
  for (int tick = 0; tick < 20; ++tick) {
    graph.run(true);
    orders.insert(std::exchange(order, ""));
  }
  EXPECT_THAT(orders, testing::ElementsAre("abc", "bac"));
}

TEST(TaskGraph, AfterAnExceptionNoJoinFiresEarly) {
  Diamond diamond({.threads = 4, .schedule = Schedule::delayed});
  diamond.failing = true;
  EXPECT_THROW(diamond.graph.run(true), std::out_of_range);
  diamond.failing = false;
  diamond.graph.run(true);
  diamond.graph.run(true);
  EXPECT_THAT(diamond.totals, testing::ElementsAre(120, 120));
}

TEST(TaskGraph, TimesPhasesAndJobsOnlyWhenAsked) {
  Diamond diamond({.threads = 2});
  const PhaseTime& left = diamond.graph.times()[1];
  diamond.graph.run(true);
  EXPECT_EQ(left.name, "left");
  EXPECT_EQ(left.whole.seconds(), 0);

  diamond.graph.set_timing(Timing::phases);
  diamond.graph.run(false);
  EXPECT_EQ(left.job_count, 20U);
  EXPECT_GT(left.whole.seconds(), 0);
  EXPECT_TRUE(left.jobs.empty());

  diamond.graph.set_timing(Timing::jobs);
  diamond.graph.run(true);
  ASSERT_EQ(left.jobs.size(), 20U);
  for (const Interval& job : left.jobs) {
    EXPECT_TRUE(job.start >= left.whole.start && job.end <= left.whole.end && job.thread < 2);
  }
  EXPECT_TRUE(left.parallel);
  EXPECT_FALSE(diamond.graph.times()[3].parallel);
}

}  // namespace
}  // namespace loam::jobs
