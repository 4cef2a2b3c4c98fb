#include "jobs/block_pool.hpp"

#include <gmock/gmock.h>

#include <algorithm>

#include "core/dice.hpp"

namespace loam::jobs {
namespace {

TEST(BlockPool, HoldsWhatIsNeededAtOnceAndNotWhatEachOnceNeeded) {
  BlockPool pool;
  std::vector<std::span<std::byte>> blocks(500);
  const auto fill = [&](std::size_t index, std::size_t bytes) {
    pool.refit(blocks[index], bytes);
    ASSERT_GE(blocks[index].size(), bytes);
    std::ranges::fill(blocks[index], static_cast<std::byte>(index));
  };
  for (std::size_t index = 0; index < blocks.size(); ++index) {
    fill(index, 30'000);
    fill(index, Dice(index).between(1, 300));
  }
  EXPECT_LT(pool.held_bytes(), 500'000U);
  for (std::size_t index = 0; index < blocks.size(); ++index)
    ASSERT_EQ(std::ranges::count(blocks[index], static_cast<std::byte>(index)), std::ssize(blocks[index]));
}

}  // namespace
}  // namespace loam::jobs
