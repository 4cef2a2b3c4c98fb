#include "jobs/executor.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <atomic>

#include "jobs/cores.hpp"
#include "jobs/job_buffers.hpp"
#include "tests/support/allocations.hpp"

namespace loam::jobs {
namespace {

TEST(Executor, RunsEveryJobExactlyOnce) {
  for (const Schedule schedule : {Schedule::normal, Schedule::shuffled, Schedule::delayed}) {
    for (const unsigned threads : {1, 2, 3, 8}) {
      Executor executor({.threads = threads, .schedule = schedule});
      for (const std::size_t count : {0, 1, 2, 7, 300}) {
        std::vector<std::atomic<int>> runs(count);
        executor.for_each(count, [&](std::size_t job) { ++runs.at(job); });
        EXPECT_TRUE(std::ranges::all_of(runs, [](const auto& times) { return times == 1; }))
            << count << " jobs on " << threads << " threads";
      }
    }
  }
}

// Its workers fill more than two words, and most or all of their threads never come.
TEST(WorkQueue, AFailedWakeIsThrownOnceTheRoundIsClosed) {
  WorkQueue queue(2);
  const auto job = [](std::size_t /*index*/) {};
  queue.submit(4, job, WorkQueue::Stealing::immediately);
  EXPECT_THROW(queue.finish(0, [] { throw std::runtime_error("no thread"); }), std::runtime_error);
  EXPECT_FALSE(queue.help(1));
  EXPECT_TRUE(queue.submit(4, job, WorkQueue::Stealing::immediately));
}

TEST(WorkQueue, TheSubmitterFindsEveryRangeAndAllocatesNothing) {
  WorkQueue queue(150);
  for (const std::size_t count : {1, 64, 149, 1000}) {
    for (const std::size_t worker : {0, 63, 64, 149}) {
      std::vector<int> runs(count);
      const auto job = [&](std::size_t index) { ++runs[index]; };
      const std::uint64_t allocations = test::allocation_count();
      queue.submit(count, job, WorkQueue::Stealing::immediately);
      queue.finish(worker, [] {});
      EXPECT_EQ(test::allocation_count(), allocations);
      EXPECT_THAT(runs, testing::Each(1));
    }
  }
}

TEST(WorkQueue, AThreadTakesItsOwnJobsFromTheFrontAndOthersFromTheBack) {
  WorkQueue queue(3);
  std::vector<std::size_t> order;
  const auto job = [&](std::size_t index) { order.push_back(index); };
  ASSERT_TRUE(queue.submit(7, job, WorkQueue::Stealing::immediately));
  EXPECT_FALSE(queue.submit(7, job, WorkQueue::Stealing::immediately));
  EXPECT_TRUE(queue.help(1));
  EXPECT_FALSE(queue.help(1));
  queue.finish(0, [] {});
  EXPECT_THAT(order, testing::ElementsAre(3, 4, 6, 5, 2, 1, 0));
}

TEST(WorkQueue, OnlyTheSubmitterStealsWhereJobsShouldStayAtHome) {
  WorkQueue queue(3);
  std::vector<std::size_t> order;
  const auto job = [&](std::size_t index) { order.push_back(index); };
  queue.submit(6, job, WorkQueue::Stealing::after_timeout);
  queue.help(1);
  EXPECT_THAT(order, testing::ElementsAre(2, 3));
  queue.finish(0, [] {});
  EXPECT_THAT(order, testing::ElementsAre(2, 3, 0, 1, 5, 4));
}

TEST(Executor, UsesTheUsableCoresByDefault) { EXPECT_EQ(Executor().threads(), usable_cores()); }

TEST(Executor, ShufflesJobsByItsSeed) {
  const auto order_for = [](std::uint64_t seed) {
    std::vector<std::size_t> order;
    Executor({.schedule = Schedule::shuffled, .schedule_seed = seed}).for_each(20, [&](std::size_t job) {
      order.push_back(job);
    });
    return order;
  };
  EXPECT_EQ(order_for(1), order_for(1));
  EXPECT_NE(order_for(1), order_for(2));
  EXPECT_FALSE(std::ranges::is_sorted(order_for(1)));
}

TEST(Executor, WithDelaysEveryThreadTakesPartWhateverTheCores) {
  Executor executor({.threads = 8, .schedule = Schedule::delayed});
  for (int round = 0; round < 2000 && executor.threads_used() < 8; ++round) {
    executor.for_each(256, [](std::size_t /*job*/) {});
  }
  EXPECT_EQ(executor.threads_used(), 8U);
}

TEST(Executor, PassesAJobsExceptionOnAndStaysUsable) {
  Executor executor({.threads = 3});
  const auto failing = [](std::size_t job) {
    if (job == 40) throw std::out_of_range("job 40");
  };
  EXPECT_THROW(executor.for_each(64, failing), std::out_of_range);
  std::atomic<std::size_t> sum = 0;
  executor.for_each(10, [&](std::size_t job) { sum += job; });
  EXPECT_EQ(sum, 45U);
}

TEST(JobBuffers, AreDrainedByJobWhateverOrderFilledThem) {
  JobBuffers<std::size_t> buffers;
  Executor executor({.schedule = Schedule::shuffled});
  const auto round = [&](std::size_t jobs) {
    buffers.prepare(jobs);
    executor.for_each(jobs, [&](std::size_t job) {
      buffers[job].push_back(10 * job + 1);
      buffers[job].push_back(10 * job);
    });
    std::vector<std::size_t> applied;
    buffers.drain([&](std::size_t request) { applied.push_back(request); });
    return applied;
  };
  EXPECT_THAT(round(4), testing::ElementsAre(1, 0, 11, 10, 21, 20, 31, 30));
  EXPECT_THAT(round(1), testing::ElementsAre(1, 0));
}

}  // namespace
}  // namespace loam::jobs
