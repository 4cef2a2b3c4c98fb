#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <vector>

namespace loam::bench {

// Some caches of one kind and size.
struct Caches {
  unsigned level = 0;
  bool is_for_data = false;  // Alone, beside one for instructions.
  std::uint64_t bytes = 0;   // Of each.
  unsigned count = 0;
};

// Those that hold the data of these CPUs, by level. Tests pass another root.
std::vector<Caches> caches_of(std::span<const int> cpus, const std::filesystem::path& root = "/");
// All that their last level holds, or 0 if the system does not say.
std::uint64_t last_level_bytes(std::span<const int> cpus, const std::filesystem::path& root = "/");

}  // namespace loam::bench
