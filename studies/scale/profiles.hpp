// A profile is a run on one thread, with every job timed and replayed on more cores. A study takes a few of
// each grain, judges them, and merges them into one.

#pragma once

#include <string>
#include <vector>

#include "bench/measurement.hpp"

namespace loam::studies {

struct Profiles {
  std::vector<bench::Measurement> coarse;
  std::vector<bench::Measurement> fine;

  // Why nothing can be predicted from them, or nothing.
  std::string doubt() const;
  // Each phase's medians, over those that ran undisturbed if any did.
  bench::Measurement merged() const;
};

double predicted_seconds(const bench::Measurement& profile, unsigned cores);
double predicted_speedup(const bench::Measurement& profile, unsigned cores);

}  // namespace loam::studies
