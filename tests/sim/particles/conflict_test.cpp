#include <algorithm>

#include "tests/support/worlds.hpp"

namespace loam::test {
namespace {

// Water rises in the right arm of each U-tube, and lifts a tall column of heavy gas, whose top spills far
// above it, beside a pond.
Settings tubes_under_fume() {
  Settings settings = box(384, 320, "materials.fume = { phase = 'gas', density = 5, reach = 0 }");
  std::vector<Fill>& fills = settings.terrain->fills;
  for (const int x : {10, 140, 270}) {
    fills.insert(fills.end(), {{"stone", x, 0, 40, 250},
                               {"air", x + 2, 2, 8, 50},
                               {"water", x + 2, 2, 8, 40},
                               {"water", x + 2, 2, 30, 4},
                               {"fume", x + 28, 6, 4, 244},
                               {"water", x + 2, 250, 12, 30}});
  }
  return settings;
}

std::size_t jobs_of(const std::string& phase, World& world) {
  return std::ranges::find(Simulation::of(world).graph.times(), phase, &jobs::PhaseTime::name)->job_count;
}

TEST(Pressure, GroupsThatConflictArePressedAgainInTheOrderOfTheRule) {
  for (const jobs::Schedule schedule : {jobs::Schedule::shuffled, jobs::Schedule::delayed}) {
    World reference(tubes_under_fume(), {.kernel = Kernel::reference});
    World tuned = Simulation::start({tubes_under_fume()}, {.options = {.threads = 3}, .schedule = schedule});
    Simulation::of(tuned).graph.set_timing(jobs::Timing::phases);
    int ticks_with_a_conflict = 0;
    while (tuned.tick() < 40) {
      reference.step();
      tuned.step();
      ASSERT_EQ(tuned.state_hash(), reference.state_hash()) << tuned.tick();
      ticks_with_a_conflict += jobs_of("wake pressed", tuned) > jobs_of("apply pressure", tuned) ? 1 : 0;
    }
    EXPECT_GT(ticks_with_a_conflict, 0);
    EXPECT_EQ(tuned.work().cell_moves, reference.work().cell_moves);
  }
}

}  // namespace
}  // namespace loam::test
