#pragma once

#include <string>
#include <vector>

#include "studies/bench/saved_bench.hpp"

namespace loam::studies {

inline constexpr double default_threshold_percent = 10;

// A row or a score, in two results.
struct BenchRatio {
  std::string world;            // Empty for a score.
  std::uint64_t threads_a = 0;  // 0 for the score of all rows.
  std::uint64_t threads_b = 0;
  double a = 0;  // The throughputs.
  double b = 0;
  Noisy ratio;       // B's time over A's.
  double limit = 1;  // The most that the threshold allows it.

  bool is_slower() const { return ratio.value > limit && ratio.low() > 1; }
};

struct BenchComparison {
  SavedBench a;
  SavedBench b;
  double threshold_percent = 0;
  std::vector<BenchRatio> scores;  // Of all rows, and then for each thread count.
  std::vector<BenchRatio> rows;

  bool is_slower() const;
};

// Compares the thread counts that both have, and all cores of one machine with all of the other. Throws
// InputError if there are none, or the suites differ.
BenchComparison compare_benches(SavedBench a, SavedBench b, double threshold_percent);

Report comparison_report(const BenchComparison& comparison);
// For a terminal.
std::string comparison_text(const BenchComparison& comparison);

}  // namespace loam::studies
