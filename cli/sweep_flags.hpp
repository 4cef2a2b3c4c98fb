#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "cli/flags.hpp"
#include "studies/sweep/run_queue.hpp"

namespace loam::cli {

// What a sweep varies, what it keeps, and which part of it this process does.
struct SweepFlags {
  Flags flags();

  std::vector<std::uint32_t> seeds;
  std::vector<studies::VariedKey> keys;
  studies::TableChoice tables;
  std::optional<studies::Shard> shard;
};

}  // namespace loam::cli
