#include "core/pages.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <vector>

namespace loam {
namespace {

TEST(PageVector, GrowsWithoutCopyingAndKeepsItsItems) {
  PageVector<std::uint64_t> items(1'000'000);
  items[5] = 7;
  items[999'999] = 9;
  items.resize(5'000'000);
  EXPECT_LT(resident_bytes_of(items), 200'000U) << "a copy would have touched 8 MB";
  EXPECT_EQ(items[5], 7U);
  EXPECT_EQ(items[999'999], 9U);
  EXPECT_EQ(items[4'999'999], 0U);
}

TEST(PageVector, ALargeOneGivesItsMemoryBack) {
  PageVector<char> items(20'000'000);
  std::ranges::fill(items, 1);
  EXPECT_GE(resident_bytes_of(items), 20'000'000U);
  items.release();
  EXPECT_TRUE(items.empty());
  EXPECT_EQ(resident_bytes_of(items), 0U);
}

TEST(PageVector, ThrowsIfTheSystemRefusesAndLosesNothing) {
  PageVector<char> items(1);
  items[0] = 3;
  EXPECT_THROW(items.resize(std::size_t{1} << 60), std::bad_alloc);
  EXPECT_THAT(std::vector(items.begin(), items.end()), testing::ElementsAre(3));
}

TEST(ResidentBytes, CountOnlyTheRoomThatWasUsed) {
  std::vector<char> store;
  store.reserve(400'000'000);
  store.resize(20'000'000, 'x');
  const std::vector<int> small(10);
  EXPECT_NEAR(static_cast<double>(resident_bytes_of(store, small)), 20e6, 5e6);
  EXPECT_EQ(resident_bytes_of(small), 40U);
}

}  // namespace

}  // namespace loam
