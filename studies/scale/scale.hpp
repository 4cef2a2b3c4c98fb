#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "bench/measurement.hpp"
#include "jobs/cores.hpp"
#include "studies/report/report.hpp"
#include "studies/scale/memory_model.hpp"

namespace loam::studies {

struct ScalePlan {
  std::string name;
  std::uint64_t size = 1;
  std::vector<unsigned> threads;  // Ascending, from 1.
  Origin strong;                  // Its settings also describe the study.
  bool runs_strong = true;
  std::vector<Origin> weak;  // For each thread count, if that is wanted.
  std::uint64_t repeats = 5;
  std::uint64_t warmup = 0;
  jobs::Pinning pinning = jobs::Pinning::none;
  std::optional<double> bandwidth;  // In bytes a second, of the machine to predict for.

  std::uint64_t timed_ticks() const { return strong.settings.ticks - strong.tick() - warmup; }
  // For each grain.
  std::uint64_t profile_count() const { return std::min<std::uint64_t>(repeats, 3); }
  std::uint64_t run_count() const {
    return 1 + 2 * profile_count() + repeats * ((runs_strong ? threads.size() : 0) + weak.size());
  }
};

struct ScaleRow {
  bool weak = false;
  unsigned threads = 1;
  std::vector<bench::Measurement> repeats;
};

struct ScaleResult {
  std::vector<ScaleRow> rows;  // Strong, then weak, each by thread count.
  bench::Measurement profile;  // On one thread, with every job timed and replayed.
  std::optional<bench::Overheads> overheads;
  bool do_profiles_agree = true;  // In their hashes, with either grain.
  std::string doubt_about_profiles;
  MemoryModel memory;
  unsigned usable_cores = jobs::usable_cores();

  // Whether all runs of each problem ended in one state.
  bool hashes_agree() const;
};

// Takes one run of every row before the next of any, so that a slow spell hits all alike. `keep_going`
// hears how many runs are done; if it says no, there is no result.
std::optional<ScaleResult> scale(const ScalePlan& plan, FunctionRef<bool(std::uint64_t)> keep_going);

Table scaling_table(const ScalePlan& plan, const ScaleResult& result);
Table phase_table(const ScalePlan& plan, const ScaleResult& result);
Report scale_report(const ScalePlan& plan, const ScaleResult& result);

}  // namespace loam::studies
