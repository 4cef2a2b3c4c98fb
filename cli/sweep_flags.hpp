#pragma once

#include <vector>

#include "bench/sweep/plan.hpp"
#include "cli/flags.hpp"

namespace loam::cli {

// What a sweep varies.
struct SweepFlags {
  Flags flags();

  std::vector<std::uint32_t> seeds;
  std::vector<bench::VariedKey> keys;
};

}  // namespace loam::cli
