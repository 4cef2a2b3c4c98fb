#include "studies/statistics.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <numeric>

namespace loam::studies {
namespace {

std::vector<double> one_to(int count) {
  std::vector<double> values(count);
  std::iota(values.rbegin(), values.rend(), 1);
  return values;
}

TEST(Statistics, QuantilesInterpolate) {
  EXPECT_EQ(median({9, 1, 2, 4}), 3);
  EXPECT_EQ(quantile(one_to(11), 1), 11);
  EXPECT_TRUE(std::isnan(median({})));
}

TEST(Statistics, TheIntervalOfAMedianHasTheRanksOfTheSignTest) {
  const auto ranks = [](int count) {
    const Estimate estimate = estimate_median(one_to(count));
    return std::pair(estimate.low, estimate.high);
  };
  EXPECT_EQ(ranks(1), std::pair(1.0, 1.0));
  EXPECT_EQ(ranks(5), std::pair(1.0, 5.0));
  EXPECT_EQ(ranks(10), std::pair(2.0, 9.0));
  EXPECT_EQ(ranks(100), std::pair(40.0, 61.0));
  EXPECT_EQ(ranks(2000), std::pair(956.0, 1045.0));
  EXPECT_NEAR(estimate_median(one_to(5)).confidence, 1 - 2.0 / 32, 1e-12);
  EXPECT_NEAR(estimate_median(one_to(10)).confidence, 1 - 22.0 / 1024, 1e-12);
}

TEST(Statistics, TheIntervalOfAMeanIsStudents) {
  EXPECT_NEAR(estimate_mean(one_to(5)).high, 3 + 2.776 * std::sqrt(2.5 / 5), 1e-3);
  EXPECT_NEAR(estimate_mean(one_to(21)).low, 11 - 2.086 * std::sqrt(38.5 / 21), 3e-3);
  EXPECT_EQ(estimate_mean({4}).value, 4);
  EXPECT_TRUE(std::isnan(estimate_mean({4}).low) && std::isnan(estimate_mean({4}).high));
}

TEST(DurationHistogram, KnowsQuantilesWithinOnePercent) {
  DurationHistogram histogram;
  for (const double microseconds : one_to(10'000)) histogram.add(microseconds * 1e-6);
  for (const double share : {0.5, 0.99, 0.999})
    EXPECT_NEAR(histogram.quantile(share) / (share * 0.01), 1, 0.01);
  histogram.add(0);
  histogram.add(1e6);
  EXPECT_EQ(histogram.worst, 1e6);
}

}  // namespace
}  // namespace loam::studies
