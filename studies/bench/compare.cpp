#include "studies/bench/compare.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "loam/error.hpp"

namespace loam::studies {
namespace {

// No interval shows a disturbance that outlasts a run, so a figure gets as many thresholds as it is prone to
// those. A neighbour takes memory bandwidth from a large world. And while a host keeps two virtual cores far
// apart, the second adds little to any world.
constexpr double thresholds_of_first_score = 1;
constexpr double thresholds_of_small_row_alone = 1.5;
constexpr double thresholds_of_large_row_alone = 5;
constexpr double thresholds_of_row_shared = 10;
constexpr double thresholds_of_other_scores = 3;

using ThreadPair = std::pair<std::uint64_t, std::uint64_t>;

void require_one_suite(const SavedBench& a, const SavedBench& b) {
  if (a.suite != b.suite) {
    throw InputError(
        fmt::format("{} is of suite {} and {} of suite {}; results of different suites do not compare",
                    a.name, a.suite, b.name, b.suite));
  }
  if (a.hashes != b.hashes) {
    throw InputError(fmt::format("{} and {} both claim suite {}, but their worlds or hashes differ", a.name,
                                 b.name, a.suite));
  }
}

std::vector<ThreadPair> paired_threads(const SavedBench& a, const SavedBench& b) {
  std::vector<ThreadPair> pairs;
  for (const auto& [threads, rows] : a.throughputs) {
    if (b.throughputs.contains(threads)) pairs.emplace_back(threads, threads);
  }
  const auto has_all_cores_unpaired = [](const SavedBench& one, const SavedBench& other) {
    return one.throughputs.contains(one.usable_cores) && !other.throughputs.contains(one.usable_cores);
  };
  if (has_all_cores_unpaired(a, b) && has_all_cores_unpaired(b, a))
    pairs.emplace_back(a.usable_cores, b.usable_cores);
  if (pairs.empty()) {
    throw InputError(fmt::format("{} and {} have no thread count in common; run both with the same --threads",
                                 a.name, b.name));
  }
  return pairs;
}

double thresholds_of_row(const std::string& world, ThreadPair threads) {
  if (threads != ThreadPair(1, 1)) return thresholds_of_row_shared;
  return world.ends_with("/small") ? thresholds_of_small_row_alone : thresholds_of_large_row_alone;
}

}  // namespace

bool BenchComparison::is_slower() const {
  return std::ranges::any_of(scores, &BenchRatio::is_slower) ||
         std::ranges::any_of(rows, &BenchRatio::is_slower);
}

BenchComparison compare_benches(SavedBench a, SavedBench b, double threshold_percent) {
  require_one_suite(a, b);
  const std::vector<ThreadPair> pairs = paired_threads(a, b);
  const auto ratio_of = [&](const std::string& world, const std::vector<ThreadPair>& among,
                            double thresholds) {
    std::vector<Noisy> of_a;
    std::vector<Noisy> of_b;
    for (const std::string& it : world.empty() ? a.worlds : std::vector{world}) {
      for (const ThreadPair& threads : among) {
        of_a.push_back(a.throughputs.at(threads.first).at(it));
        of_b.push_back(b.throughputs.at(threads.second).at(it));
      }
    }
    const Noisy one = geometric_mean(of_a);
    const Noisy other = geometric_mean(of_b);
    // The two runs are independent, so their noise adds in quadrature.
    const double noise = std::exp(std::hypot(std::log(one.noise), std::log(other.noise)));
    return BenchRatio{world,
                      among.front().first,
                      among.front().second,
                      one.value,
                      other.value,
                      {one.value / other.value, noise},
                      1 + thresholds * threshold_percent / 100};
  };

  std::vector scores{
      ratio_of("", pairs, pairs.size() == 1 ? thresholds_of_first_score : thresholds_of_other_scores)};
  scores.front().threads_a = scores.front().threads_b = 0;
  for (const ThreadPair& it : pairs)
    scores.push_back(
        ratio_of("", {it}, it == pairs.front() ? thresholds_of_first_score : thresholds_of_other_scores));
  std::vector<BenchRatio> rows;
  for (const std::string& world : a.worlds) {
    for (const ThreadPair& it : pairs) rows.push_back(ratio_of(world, {it}, thresholds_of_row(world, it)));
  }
  return {std::move(a), std::move(b), threshold_percent, std::move(scores), std::move(rows)};
}

}  // namespace loam::studies
