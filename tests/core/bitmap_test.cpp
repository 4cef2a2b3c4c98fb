#include "core/bitmap.hpp"

#include <gmock/gmock.h>

#include <set>

#include "core/dice.hpp"

namespace loam {
namespace {

std::vector<std::size_t> members_of(const Bitmap& bitmap) {
  std::vector<std::size_t> members;
  bitmap.for_each([&](std::size_t index) { members.push_back(index); });
  return members;
}

TEST(Bitmap, AgreesWithAnOrderedSet) {
  constexpr int size = 3 * 64 * 64 + 1;
  Bitmap bitmap(size);
  std::set<std::size_t> expected;
  for (int step = 0; step < 5000; ++step) {
    const Dice dice = Dice(1).with(step);
    // Few distinct indices, so that words fill and empty again.
    const std::size_t index = std::size_t{32} * dice.between(0, (size - 1) / 32);
    ASSERT_EQ(bitmap.contains(index), expected.contains(index));
    if (dice.with(0).coin()) {
      bitmap.insert(index);
      expected.insert(index);
    } else {
      bitmap.erase(index);
      expected.erase(index);
    }
  }
  EXPECT_THAT(members_of(bitmap), testing::ElementsAreArray(expected));
}

TEST(Bitmap, KeepsItsMembersWhenItGrowsAndNoneWhenCleared) {
  Bitmap bitmap(64);
  bitmap.insert(63);
  bitmap.resize(10'000);
  bitmap.insert(9999);
  EXPECT_THAT(members_of(bitmap), testing::ElementsAre(63, 9999));
  bitmap.clear();
  bitmap.insert(0);
  EXPECT_THAT(members_of(bitmap), testing::ElementsAre(0));
  EXPECT_FALSE(bitmap.contains(9999));
}

}  // namespace
}  // namespace loam
