#include "jobs/chunk_graph.hpp"

#include <gmock/gmock.h>

#include <atomic>
#include <set>
#include <stdexcept>

#include "core/dice.hpp"
#include "jobs/cores.hpp"

namespace loam::jobs {
namespace {

using Order = Stage::Order;

constexpr int columns = 9;
constexpr int rows = 150;

// Counts the stages that each chunk has been through.
class Passes {
 public:
  std::atomic<int>& operator[](ChunkCoord chunk) { return counts_[chunk.x * rows + chunk.y]; }

 private:
  std::vector<std::atomic<int>> counts_ = std::vector<std::atomic<int>>(std::size_t{columns} * rows);
};

bool is_inside(ChunkCoord chunk) {
  return chunk.x >= 0 && chunk.y >= 0 && chunk.x < columns && chunk.y < rows;
}

std::vector<ChunkCoord> around(ChunkCoord chunk) {
  std::vector<ChunkCoord> found;
  for (int i = 0; i < 9; ++i) {
    if (const ChunkCoord it = chunk + Offset{i % 3 - 1, i / 3 - 1}; is_inside(it)) found.push_back(it);
  }
  return found;
}

class ChunkGraphs : public testing::TestWithParam<Schedule> {
 protected:
  void run(Pipeline pipeline) {
    ChunkGraph graph(executor_, awake_, std::move(pipeline));
    graph.plan();
    graph.run(true);
  }

  ThreadAllowance allowance_{4};
  Executor executor_{{4, GetParam(), 7}};
  ChunkSet awake_{columns, rows};
  Passes passes_;
};

TEST_P(ChunkGraphs, AStageFindsItsNeighborsPastTheLastAndNotInTheNext) {
  for (int i = 0; i < 300; ++i) awake_.insert({Dice(i).between(0, 6), Dice(i).with(1).between(0, rows - 1)});
  const auto is_visited = [&](ChunkCoord chunk) {
    return std::ranges::any_of(around(chunk), [&](ChunkCoord it) { return awake_.contains(it); });
  };
  std::atomic<int> faults = 0;
  const auto stage = [&](int number, Order order, int earlier_dy) {
    return Stage{"", order, [&, number, earlier_dy](const Visit& visit) {
                   for (const ChunkCoord other : around(visit.chunk)) {
                     const int least = earlier_dy != 0 && other == visit.chunk + Offset{0, earlier_dy}
                                           ? number + 1
                                           : number;
                     if (is_visited(other) && (passes_[other] < least || passes_[other] > number + 1))
                       ++faults;
                   }
                   ++passes_[visit.chunk];
                   return false;
                 }};
  };
  run({{stage(0, Order::any, 0), stage(1, Order::upward, -1), stage(2, Order::downward, 1),
        stage(3, Order::any, 0)}});
  EXPECT_EQ(faults, 0);
  for (int i = 0; i < columns * rows; ++i) {
    const ChunkCoord chunk{i / rows, i % rows};
    ASSERT_EQ(passes_[chunk], is_visited(chunk) ? 4 : 0) << chunk.x << ' ' << chunk.y;
  }
}

TEST_P(ChunkGraphs, AChunkThatWakesPassesTheStageOnToTheTopOfItsColumn) {
  for (int y = 0; y < 40; ++y) awake_.insert({4, y});
  run({{{"", Order::upward, [&](const Visit& visit) {
           if (visit.chunk.x != 4) return false;
           awake_.insert(visit.chunk);
           ++passes_[visit.chunk];
           return true;
         }}}});
  for (int y = 0; y < rows; ++y) ASSERT_EQ((passes_[{4, y}]), 1) << y;
}

TEST_P(ChunkGraphs, AnExceptionReachesTheCallerAndLeavesNobodyWaiting) {
  for (int i = 0; i < 100; ++i) awake_.insert({i % columns, i});
  const auto fail_once = [](const Visit& visit) {
    return visit.chunk == ChunkCoord{4, 4} ? throw std::runtime_error("no") : false;
  };
  EXPECT_THROW(run({{{"", Order::any, fail_once}, {"", Order::any, fail_once}}}), std::runtime_error);
}

INSTANTIATE_TEST_SUITE_P(Under, ChunkGraphs,
                         testing::Values(Schedule::eager, Schedule::shuffled, Schedule::delayed));

// Three columns in a row: the left may be a stage ahead of the right, which no barrier would allow.
TEST(ChunkGraph, TheShuffledScheduleReachesEveryOrderThatTheGraphAllows) {
  std::set<std::string> orders;
  for (std::uint64_t seed = 0; seed < 3000; ++seed) {
    Executor executor({1, Schedule::shuffled, seed});
    ChunkSet awake(3, 1);
    awake.insert({1, 0});
    std::string order;
    const auto stage = [&](char first) {
      return Stage{"", Order::any, [&order, first](const Visit& visit) {
                     order += static_cast<char>(first + visit.chunk.x);
                     return false;
                   }};
    };
    ChunkGraph graph(executor, awake, {{stage('a'), stage('A')}});
    graph.plan();
    graph.run(true);
    orders.insert(order);
  }
  std::set<std::string> allowed;
  std::string order = "ABCabc";
  do {
    const auto after = [&](char job, std::string_view awaited) {
      return order.find(job) > order.find_last_of(awaited);
    };
    if (after('A', "ab") && after('B', "abc") && after('C', "bc")) allowed.insert(order);
  } while (std::ranges::next_permutation(order).found);
  EXPECT_EQ(orders, allowed);
  EXPECT_THAT(orders, testing::Contains("abAcBC"));
}

TEST(ChunkGraph, SegmentsGrowWithACrowd) {
  Executor executor({.threads = 1});
  ChunkSet awake(3, 120);
  for (int y = 0; y < 120; ++y) awake.insert({1, y});
  const auto jobs_with = [&](std::size_t enough_segments) {
    const Stage stage{"", Order::any, [](const Visit& /*visit*/) { return false; }};
    return ChunkGraph(executor, awake, {{stage}, 1, 8, enough_segments}).plan();
  };
  EXPECT_EQ(jobs_with(100), 1 + 15 + 1U);
  EXPECT_EQ(jobs_with(4), 1 + 4 + 1U);
}

TEST(ChunkSet, ListsItsColumnsWithTheirHaloAndForgetsEmptyOnes) {
  ChunkSet set(200, 130);
  for (const ChunkCoord chunk :
       {ChunkCoord{0, 129}, ChunkCoord{70, 3}, ChunkCoord{72, 64}, ChunkCoord{150, 0}})
    set.insert(chunk);
  set.erase({150, 0});
  std::vector<int> listed;
  set.list_columns(1, listed);
  EXPECT_THAT(listed, testing::ElementsAre(0, 1, 69, 70, 71, 72, 73));
  EXPECT_EQ(set.size(), 3U);
  EXPECT_EQ(set.word_with_halo(73, 0), std::uint64_t{1} << 63);
  const std::uint64_t version = set.version();
  set.clear();
  EXPECT_GT(set.version(), version);
  EXPECT_EQ(set.size(), 0U);
  set.list_columns(1, listed);
  EXPECT_THAT(listed, testing::IsEmpty());
  EXPECT_FALSE(set.contains({70, 3}));
}

}  // namespace
}  // namespace loam::jobs
