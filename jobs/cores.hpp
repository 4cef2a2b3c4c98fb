// The CPUs of this process: how many it may use, their topology, and pinning threads to them.

#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <vector>

namespace loam::jobs {

// The cores that this process may really use: its CPU mask, limited by its cgroup's quota. Inside a
// host's oneTBB arena, that arena's size stands for the mask.
unsigned usable_cores();

// The folders of this process's cgroups and their ancestors. Tests pass another root.
std::vector<std::filesystem::path> cgroups(const std::filesystem::path& root = "/");
// The tightest CPU quota among them, in cores.
std::optional<double> cpu_quota(const std::filesystem::path& root = "/");

// While it lives, oneTBB may run more threads than there are cores. The limit is process-wide and the
// smallest one wins, so only an executable holds one, at the largest count that it will ask for.
class ThreadAllowance {
 public:
  explicit ThreadAllowance(unsigned threads);
  ~ThreadAllowance();

 private:
  struct Control;
  std::unique_ptr<Control> control_;
};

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
