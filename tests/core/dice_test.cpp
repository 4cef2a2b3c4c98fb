#include "core/dice.hpp"

#include <gmock/gmock.h>

#include <array>

namespace loam {
namespace {

TEST(Dice, StartWithTheFirstOutputOfSplitMix64) { EXPECT_EQ(Dice(0).bits(), 0xe220a8397b1dcdafU); }

TEST(Dice, DependOnTheKeysAndTheirOrderAlone) {
  EXPECT_EQ(Dice(1).with(2, 3).bits(), Dice(1).with(2).with(3).bits());
  EXPECT_NE(Dice(1).with(2, 3).bits(), Dice(1).with(3, 2).bits());
  EXPECT_NE(Dice(1).with(2).bits(), Dice(2).with(1).bits());
  EXPECT_NE(Dice(1).with(0).bits(), Dice(1).bits());
}

TEST(Dice, AreFairOverConsecutiveKeys) {
  constexpr int rolls = 60'000;
  std::array<int, 6> faces{};
  int heads = 0;
  int rare = 0;
  for (int roll = 0; roll < rolls; ++roll) {
    const Dice dice = Dice(7).with(roll);
    ++faces.at(dice.between(-2, 3) + 2);
    heads += dice.coin() ? 1 : 0;
    rare += dice.chance(0.01) ? 1 : 0;
    ASSERT_TRUE(dice.chance(1) && !dice.chance(0));
  }
  // Each margin is four standard deviations.
  for (const int count : faces) EXPECT_NEAR(count, 10'000, 365);
  EXPECT_NEAR(heads, 30'000, 490);
  EXPECT_NEAR(rare, 600, 98);
}

}  // namespace
}  // namespace loam
