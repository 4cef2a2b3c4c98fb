#include "studies/statistics.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <numeric>

namespace loam::studies {
namespace {

constexpr double unknown = std::numeric_limits<double>::quiet_NaN();
constexpr double wanted_confidence = 0.95;
constexpr double shortest_duration = 1e-9;
constexpr double bucket_ratio = 1.02;

// The 97.5th percentile of Student's t. Past the table, two terms of its series are within 0.1%.
double student_t(std::size_t degrees) {
  constexpr std::array table = {12.706, 4.303, 3.182, 2.776, 2.571, 2.447, 2.365, 2.306, 2.262};
  if (degrees <= table.size()) return table[degrees - 1];
  const auto n = static_cast<double>(degrees);
  return 1.95996 + 2.37227 / n + 2.82250 / (n * n);
}

}  // namespace

double quantile(std::vector<double> values, double share) {
  if (values.empty()) return unknown;
  std::ranges::sort(values);
  const double rank = share * static_cast<double>(values.size() - 1);
  const auto below = static_cast<std::size_t>(rank);
  return std::lerp(values[below], values[std::min(below + 1, values.size() - 1)], rank - std::floor(rank));
}

double median(std::vector<double> values) { return quantile(std::move(values), 0.5); }

Estimate estimate_median(std::vector<double> values) {
  if (values.empty()) return {unknown, unknown, unknown};
  std::ranges::sort(values);
  // Each value falls below the true median like a coin. Dropping k values from each end loses the cases
  // where at most k fall on one side. The binomial terms are logarithms, since 2^-n underflows.
  const auto n = static_cast<double>(values.size());
  double log_term = -n * std::numbers::ln2;
  double confidence = 1 - 2 * std::exp(log_term);
  std::size_t dropped = 0;
  for (;; ++dropped) {
    const auto k = static_cast<double>(dropped);
    log_term += std::log((n - k) / (k + 1));
    if (confidence - 2 * std::exp(log_term) < wanted_confidence) break;
    confidence -= 2 * std::exp(log_term);
  }
  return {median(values), values[dropped], values[values.size() - 1 - dropped], confidence};
}

Estimate estimate_mean(const std::vector<double>& values) {
  const auto n = static_cast<double>(values.size());
  const double mean = std::accumulate(values.begin(), values.end(), 0.0) / n;
  if (values.size() < 2) return {mean, unknown, unknown};
  double squares = 0;
  for (const double value : values) squares += (value - mean) * (value - mean);
  const double margin = student_t(values.size() - 1) * std::sqrt(squares / (n - 1) / n);
  return {mean, mean - margin, mean + margin, wanted_confidence};
}

void DurationHistogram::add(double seconds) {
  const double bucket = std::log(std::max(1.0, seconds / shortest_duration)) / std::log(bucket_ratio);
  ++counts[std::min(static_cast<std::size_t>(bucket), counts.size() - 1)];
  worst = std::max(worst, seconds);
}

double DurationHistogram::quantile(double share) const {
  const auto total = static_cast<double>(std::accumulate(counts.begin(), counts.end(), std::uint64_t{0}));
  std::uint64_t seen = 0;
  for (std::size_t bucket = 0; bucket < counts.size(); ++bucket) {
    seen += counts[bucket];
    if (seen == 0 || static_cast<double>(seen) < share * total) continue;
    return std::min(worst, shortest_duration * std::pow(bucket_ratio, static_cast<double>(bucket) + 0.5));
  }
  return unknown;
}

}  // namespace loam::studies
