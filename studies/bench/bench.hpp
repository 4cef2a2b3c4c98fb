#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/function_ref.hpp"
#include "jobs/cores.hpp"
#include "loam/world.hpp"
#include "studies/bench/suite.hpp"
#include "studies/report/report.hpp"

namespace loam::studies {

struct BenchPlan {
  Suite suite;
  std::vector<unsigned> threads;  // Ascending.
  Kernel kernel = Kernel::tuned;
  std::string isa;
  jobs::Pinning pinning = jobs::Pinning::none;
  double seconds = 0;  // After so long, only rows that lack their fewest repeats get more.
  std::size_t fewest_repeats = 2;
};

// One world, from its creation to its hash.
struct BenchRepeat {
  double start = 0;            // In seconds since the benchmark began.
  std::vector<double> slices;  // The seconds of each.
  double cpu_seconds = 0;      // Of all threads, in all slices.
  double lost_seconds = 0;     // At most, by waiting for a core that another process had.
  std::string hash;

  double seconds() const;
};

struct BenchRow {
  const SuiteWorld* world = nullptr;  // In the plan's suite.
  unsigned threads = 1;
  std::vector<BenchRepeat> repeats;

  const BenchRepeat& fastest() const;
  // The first wrong one, or else the known one.
  const std::string& hash() const;
  bool is_right() const { return hash() == world->hash; }
};

// By world, and then by thread count.
using BenchRows = std::vector<BenchRow>;

// Goes round the rows, so that a slow spell takes only some repeats of each. `keep_going` hears the share
// that is done before each tick; if it says no, there is no result.
std::optional<BenchRows> run_bench(const BenchPlan& plan, FunctionRef<bool(double)> keep_going);

// In bytes a second, for each thread count on which it could be measured.
using Bandwidths = std::map<unsigned, double>;
Bandwidths measure_bandwidths(const BenchPlan& plan);

// A figure that is uncertain by a factor either way.
struct Noisy {
  double value = 0;
  double noise = 1;

  double low() const { return value / noise; }
  double high() const { return value * noise; }
};

// Every repeat does the same work, and interference only adds time. So this is the sum of each slice's least
// time. Its noise is how far the runners-up lie behind: the third best, or the lower quartile of many. It
// grows where even the fastest repeat had to wait for a core.
Noisy best_seconds(const BenchRow& row);
// In millions of updates a second.
Noisy throughput(const BenchRow& row);
// A slow spell hits all figures together, so their noise is averaged too, and not taken to cancel.
Noisy geometric_mean(const std::vector<Noisy>& figures);
// That of the throughputs on so many threads, or of all. Empty if the hash of any row at all is wrong.
std::optional<Noisy> bench_score(const BenchRows& rows, std::optional<unsigned> threads = {});

Table bench_table(const BenchRows& rows);
Facts bench_options(const BenchPlan& plan);
Report bench_report(const BenchPlan& plan, const BenchRows& rows, const Bandwidths& bandwidths = {});
// As Google Benchmark writes it, with an entry for each row. An iteration is a tick.
std::string google_benchmark_json(const BenchPlan& plan, const BenchRows& rows);

}  // namespace loam::studies
