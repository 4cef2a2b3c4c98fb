#include "bench/replay.hpp"

#include <gmock/gmock.h>

#include <algorithm>

#include "core/dice.hpp"
#include "jobs/task_graph.hpp"

namespace loam::bench {
namespace {

struct PlantedJob {
  double seconds;
  std::vector<std::uint32_t> awaited;
  double place = 0;
};

jobs::PhaseTime unlinked(const std::vector<double>& seconds) {
  jobs::PhaseTime phase{.parallel = true};
  for (const double it : seconds) phase.jobs.push_back({0, 0, it});
  return phase;
}

jobs::PhaseTime linked(const std::vector<PlantedJob>& planted) {
  jobs::PhaseTime phase{.parallel = true};
  auto& [links, awaited] = phase.links;
  for (const PlantedJob& it : planted) {
    awaited.insert(awaited.end(), it.awaited.begin(), it.awaited.end());
    links.push_back(
        {static_cast<std::uint32_t>(links.size()), static_cast<std::uint32_t>(awaited.size()), it.place});
    phase.jobs.push_back({0, 0, it.seconds});
  }
  return phase;
}

TEST(Replay, EqualJobsTakeWholeRounds) {
  const jobs::PhaseTime phase = unlinked(std::vector(65, 1.0));
  EXPECT_EQ(replay(phase, 1, {}), 65);
  EXPECT_EQ(replay(phase, 2, {}), 33);
  EXPECT_EQ(replay(phase, 64, {}), 2);
  EXPECT_EQ(replay(phase, 65, {}), 1);
}

TEST(Replay, DoesNotKnowToStartALongJobFirst) { EXPECT_EQ(replay(unlinked({1, 1, 1, 1, 1, 5}), 2, {}), 7); }

TEST(Replay, AnIdleCoreTakesFromTheBackOfAnotherHome) {
  EXPECT_EQ(replay(unlinked({1, 1, 1, 4, 1, 3}), 2, {}), 6);
}

TEST(Replay, SerialWorkIsNeverShared) {
  jobs::PhaseTime phase = unlinked({2, 2});
  phase.planning = 3;
  EXPECT_EQ(replay(phase, 64, {}), 5);
  EXPECT_EQ(replay({.whole = {0, 1, 8}}, 64, {1, 1}), 7);
}

TEST(Replay, ChargesAHandOverForEachJobAndABarrierForEachDoubling) {
  const Overheads overheads{.hand_over = 0.25, .barrier = 10};
  const jobs::PhaseTime phase = unlinked(std::vector(64, 1.0));
  EXPECT_EQ(replay(phase, 1, overheads), 64);
  EXPECT_EQ(replay(phase, 2, overheads), 50);
  EXPECT_EQ(replay(phase, 64, overheads), 61.25);
  EXPECT_EQ(replay(unlinked({3}), 64, overheads), 3) << "one job stays with the caller";
}

TEST(Replay, AChainGainsNothing) { EXPECT_EQ(replay(linked({{1}, {2, {0}}, {3, {1}}}), 64, {}), 6); }

TEST(Replay, AResultFromAnotherCoreComesAHandOverLater) {
  const jobs::PhaseTime diamond = linked({{1}, {4, {0}}, {4, {0}, 0.5}, {1, {1, 2}}});
  EXPECT_EQ(replay(diamond, 2, {}), 6);
  EXPECT_EQ(replay(diamond, 2, {.hand_over = 0.5}), 8.5);
}

// Each job waits for the one to its left and the one beneath.
TEST(Replay, AWavefrontTakesItsDiagonals) {
  constexpr std::uint32_t side = 8;
  std::vector<PlantedJob> grid;
  for (std::uint32_t i = 0; i < side * side; ++i) {
    PlantedJob& job = grid.emplace_back(PlantedJob{1, {}, static_cast<double>(i % side) / side});
    if (i % side > 0) job.awaited.push_back(i - 1);
    if (i >= side) job.awaited.push_back(i - side);
  }
  EXPECT_EQ(replay(linked(grid), 64, {}), 15);
}

// No schedule beats the lower bound, and none that keeps its cores busy passes Graham's upper one.
TEST(Replay, LiesBetweenTheBoundsOfAnyGreedySchedule) {
  for (int seed = 0; seed < 200; ++seed) {
    const Dice dice(seed);
    std::vector<PlantedJob> planted;
    std::vector<double> ends;
    double work = 0;
    for (int i = 0, count = dice.between(2, 80); i < count; ++i) {
      PlantedJob job{static_cast<double>(dice.with(i, 0).between(1, 20)), {}, dice.with(i, 1).unit()};
      double start = 0;
      for (int link = 0; i > 0 && link < seed % 4; ++link)
        start = std::max(start, ends[job.awaited.emplace_back(dice.with(i, 2 + link).between(0, i - 1))]);
      ends.push_back(start + job.seconds);
      work += job.seconds;
      planted.push_back(job);
    }
    for (const unsigned cores : {2, 3, 16, 64}) {
      const double seconds = replay(linked(planted), cores, {});
      ASSERT_GE(seconds, std::max(work / cores, std::ranges::max(ends))) << seed;
      ASSERT_LE(seconds, work / cores + std::ranges::max(ends)) << seed;
    }
  }
}

TEST(Replay, FollowsTheLinksThatAGraphOfChunksRecords) {
  const auto predicted_for = [](jobs::Stage::Order order) {
    jobs::Executor executor({.threads = 1});
    jobs::TaskGraph graph(executor);
    jobs::ChunkSet awake(1, 80);
    for (int y = 0; y < 80; ++y) awake.insert({0, y});
    graph.chunks("column", {}, awake, {{{"", order, [](const jobs::Visit& /*visit*/) { return false; }}}});
    graph.set_timing(jobs::Timing::jobs);
    graph.run(false);
    jobs::PhaseTime phase = graph.times().front();
    phase.planning = 0;
    std::ranges::fill(phase.jobs, jobs::Interval{0, 0, 1});
    return replay(phase, 64, {});
  };
  EXPECT_EQ(predicted_for(jobs::Stage::Order::any), 1);
  EXPECT_EQ(predicted_for(jobs::Stage::Order::upward), 10);
}

}  // namespace
}  // namespace loam::bench
