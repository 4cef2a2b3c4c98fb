#pragma once

#include <vector>

#include "cli/flags.hpp"
#include "studies/sweep/plan.hpp"

namespace loam::cli {

// What a sweep varies.
struct SweepFlags {
  Flags flags();

  std::vector<std::uint32_t> seeds;
  std::vector<studies::VariedKey> keys;
};

}  // namespace loam::cli
