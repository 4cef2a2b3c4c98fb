#include "jobs/thread_tuner.hpp"

#include <gmock/gmock.h>

namespace loam::jobs {
namespace {

// How many times longer so many ticks take than they would the better way.
double regret(ThreadTuner& tuner, std::size_t load, double alone, double shared, int ticks) {
  double spent = 0;
  for (int tick = 0; tick < ticks; ++tick) {
    const bool is_timed = tuner.wants_time(load);
    const double seconds = (tuner.is_shared() ? shared : alone) * (tick % 32 == 0 ? 3 : 1);
    if (is_timed) tuner.note(seconds);
    spent += tuner.is_shared() ? shared : alone;
  }
  return spent / (ticks * std::min(alone, shared));
}

TEST(ThreadTuner, FindsTheFasterWayWhateverTheLoadSuggests) {
  for (const std::size_t load : {10, 100'000}) {
    for (const double alone : {2e-6, 20e-6, 200e-6, 1e-3}) {
      for (const double gain : {0.3, 0.9, 1.3, 2.0, 30.0}) {
        if (alone < 10e-6 && gain > 1) continue;  // No thread wakes so fast.
        if (alone / gain > 2e-3) continue;        // And none holds up a long tick so much.
        ThreadTuner tuner;
        EXPECT_LT(regret(tuner, load, alone, alone / gain, 100'000), 1.02)
            << load << ' ' << alone << ' ' << gain;
      }
    }
  }
}

// As in a world with liquid, which is pressed on every other tick.
TEST(ThreadTuner, IsNotMisledByTicksThatAlternateInLength) {
  for (const int long_parity : {0, 1}) {
    for (const double alone : {30e-6, 50e-6, 70e-6, 110e-6, 200e-6}) {
      ThreadTuner tuner;
      int ticks_alone = 0;
      for (int tick = 0; tick < 20'000; ++tick) {
        const bool is_timed = tuner.wants_time(5000);
        ticks_alone += tuner.is_shared() ? 0 : 1;
        if (is_timed) tuner.note(alone * (tuner.is_shared() ? 0.7 : 1) * (tick % 2 == long_parity ? 2 : 1));
      }
      EXPECT_LT(ticks_alone, 1000) << long_parity << ' ' << alone;
    }
  }
}

TEST(ThreadTuner, NoticesWhenTheMachineGetsBusyAndWhenItIsFreeAgain) {
  ThreadTuner tuner;
  for (const double shared : {60e-6, 300e-6, 60e-6})
    EXPECT_LT(regret(tuner, 5000, 100e-6, shared, 100'000), 1.05);
}

TEST(ThreadTuner, ALargeWorldIsSharedFromItsFirstTickAndNeverTriedAlone) {
  ThreadTuner tuner;
  EXPECT_NEAR(regret(tuner, 1'000'000, 0.1, 0.01, 5000), 1, 1e-9);
}

TEST(ThreadTuner, ATinyWorldIsNeverSharedAndSeldomTimed) {
  ThreadTuner tuner;
  int timed = 0;
  for (int tick = 0; tick < 10'000; ++tick) {
    const bool is_timed = tuner.wants_time(20);
    ASSERT_FALSE(tuner.is_shared());
    if (is_timed) tuner.note(1e-6);
    timed += is_timed ? 1 : 0;
  }
  EXPECT_LT(timed, 500);
}

}  // namespace
}  // namespace loam::jobs
