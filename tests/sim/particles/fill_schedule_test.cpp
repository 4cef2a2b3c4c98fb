#include "sim/particles/generation/fill_schedule.hpp"

#include "core/dice.hpp"
#include "tests/support/worlds.hpp"

namespace loam::test {
namespace {

TEST(FillSchedule, ListsTheDueFillsInFileOrderFromAnyFirstTick) {
  for (int seed = 0; seed < 100; ++seed) {
    const Dice dice(seed);
    std::vector<Fill> fills(dice.between(0, 30));
    for (int i = 0; Fill & fill : fills) {
      fill.at = dice.with(i, 0).between(0, 12);
      if (dice.with(i, 2).coin()) fill.until = dice.with(i, 3).between(12, 30);
      fill.every = dice.with(i++, 1).between(0, 5);
    }
    const std::uint64_t first = seed % 10;
    FillSchedule schedule(fills, first);
    std::vector<std::uint32_t> last;
    for (std::uint64_t tick = first + seed % 2; tick < 40; ++tick) {
      std::vector<std::uint32_t> due;
      for (std::uint32_t i = 0; i < fills.size(); ++i) {
        const Fill& it = fills[i];
        if (tick > it.until.value_or(tick)) continue;
        if (tick == it.at || (tick > it.at && it.every != 0 && (tick - it.at) % it.every == 0))
          due.push_back(i);
      }
      ASSERT_EQ(schedule.advance(tick), due != last) << seed;
      ASSERT_TRUE(std::ranges::equal(schedule.due(), due)) << seed;
      last = due;
    }
  }
}

TEST(FillSchedule, AFillThatIsNotDueMakesNoJob) {
  World world(box(
      640, 640,
      R"(terrain.fill = [{ material = "sand", x = 0, y = 0, width = 640, height = 640, at = 3, every = 9 }])"));
  jobs::TaskGraph& graph = Simulation::of(world).graph;
  graph.set_timing(jobs::Timing::phases);
  for (const std::size_t jobs : {0, 0, 10, 0}) {
    world.step();
    EXPECT_EQ(graph.times().front().job_count, jobs);
  }
}

}  // namespace
}  // namespace loam::test
