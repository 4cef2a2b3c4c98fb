// A busy host may leave a figure unmeasured, but must never yield a wrong one.

#include <gmock/gmock.h>

#include "bench/bandwidth.hpp"
#include "bench/overheads.hpp"
#include "bench/traffic.hpp"
#include "jobs/cores.hpp"
#include "loam/scenario.hpp"

namespace loam::bench {
namespace {

TEST(Overheads, AreNotMeasuredByThreadsThatShareACore) {
  const jobs::ThreadAllowance allowance(2);
  const std::vector<int> mask = jobs::cpus_in_mask();
  EXPECT_FALSE(measure_overheads({mask.front(), mask.front()}));
  EXPECT_EQ(jobs::cpus_in_mask(), mask);
}

TEST(Bandwidth, IsNotMeasuredByThreadsThatShareACore) {
  const jobs::ThreadAllowance allowance(2);
  const int cpu = jobs::cpus_in_mask().front();
  EXPECT_EQ(measure_bandwidth(2, {cpu, cpu}), std::nullopt);
  EXPECT_EQ(measure_bandwidth(jobs::usable_cores() + 1), std::nullopt);
}

TEST(Traffic, OfADiffusionIsItsTwoCopiesOfTheFieldUnlessTheCacheHoldsThem) {
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
  GTEST_SKIP() << "a sanitizer's own pages would count";
#endif
  const Origin origin{
      parse_scenario("ticks = 6\ntimestep = 1\nworld = { width = 2048, height = 1024 }\n"
                     "fields.heat.diffusion = 0.1\ncells.start = 'heat = random()'")};
  const auto with_cache = [&](std::uint64_t bytes) {
    return measure_traffic(origin, 2, bytes, [] { return true; });
  };
  const auto traffic = with_cache(1'000'000);
  if (!traffic) GTEST_SKIP() << "this system does not tell which pages are used";
  constexpr double both_copies = 2.0 * 2048 * 1024 * sizeof(float);
  EXPECT_NEAR(traffic->footprint, both_copies, 0.2 * both_copies);
  EXPECT_NEAR(traffic->bytes.at("diffuse") / 4, both_copies, 0.2 * both_copies);
  EXPECT_THAT(with_cache(100'000'000)->bytes, testing::IsEmpty());
}

}  // namespace
}  // namespace loam::bench
