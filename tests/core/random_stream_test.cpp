#include "core/random_stream.hpp"

#include <gmock/gmock.h>

namespace loam {
namespace {

TEST(RandomStream, IsSeededByItsName) {
  RandomStream stream = RandomStream::named(12345, "world");
  EXPECT_THAT(stream.words, testing::ElementsAre(0xb5db87a8, 0xd0a8d56a, 0xef5000d3, 0xceee5ea3));
  EXPECT_EQ(stream.draw(), 0.8388949193384299);
  EXPECT_EQ(stream.draw(), 0.979087543397773);
}

TEST(RandomStream, LeapsToWhereDrawingWouldGo) {
  const RandomStream start = RandomStream::named(7, "environment");
  RandomStream walked = start;
  for (std::uint64_t draws = 0; draws < 200'000; ++draws, walked.draw()) {
    if (draws > 600 && draws % 997 != 0) continue;
    ASSERT_EQ(start.after(draws), walked) << draws;
  }
  EXPECT_EQ(start.after(5'000'000'000), start.after(2'500'000'001).after(2'499'999'999));
}

}  // namespace
}  // namespace loam
