#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <vector>

namespace loam::jobs {

// As many as Linux supports.
inline constexpr int most_cpus = 8192;

struct Cpu {
  int number = 0;
  int package = 0;
  int cache = 0;  // The last-level cache that it shares.
  int core = 0;
};

// Those that the calling thread may run on. Tests pass other numbers and another root.
std::vector<int> cpus_in_mask();
std::vector<Cpu> topology_of(std::span<const int> cpus, const std::filesystem::path& root = "/");

// The whole cores, and at least one, that fall to a process with this mask, where `users[cpu]` processes
// share each CPU.
unsigned fair_share(std::span<const int> mask, std::span<const int> users);

enum class Pinning : std::uint8_t { none, compact, spread };

// The order in which threads take the CPUs: every physical core before any SMT sibling. Compact fills one
// cache and package before the next, and spread deals them out in turn.
std::vector<int> pinning_order(std::span<const Cpu> cpus, Pinning pinning);

// Confines the calling thread. Throws std::system_error.
void set_cpu_mask(std::span<const int> cpus);

}  // namespace loam::jobs
