#pragma once

#include <filesystem>
#include <memory>
#include <optional>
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

}  // namespace loam::jobs
