#include "core/pages.hpp"

#include <gtest/gtest.h>

#include <vector>

namespace loam {
namespace {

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
