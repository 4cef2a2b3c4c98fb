#include "jobs/cores.hpp"

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/task_arena.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <string>

namespace loam::jobs {
namespace {

namespace fs = std::filesystem;

// No limit reads "max" in cgroup v2 and -1 in v1.
std::optional<double> quota_of(const fs::path& group) {
  double quota = 0;
  double period = 0;
  if (!(std::ifstream(group / "cpu.max") >> quota >> period)) {
    std::ifstream(group / "cpu.cfs_quota_us") >> quota;
    std::ifstream(group / "cpu.cfs_period_us") >> period;
  }
  if (quota <= 0 || period <= 0) return std::nullopt;
  return quota / period;
}

}  // namespace

std::vector<fs::path> cgroups(const fs::path& root) {
  std::vector<fs::path> groups;
  std::ifstream memberships(root / "proc/self/cgroup");
  std::string hierarchy;
  std::string controllers;
  std::string path;
  while (std::getline(memberships, hierarchy, ':') && std::getline(memberships, controllers, ':') &&
         std::getline(memberships, path)) {
    fs::path group = root / "sys/fs/cgroup" / controllers;
    for (const fs::path& part : fs::path(path)) groups.push_back(group /= part.relative_path());
  }
  return groups;
}

std::optional<double> cpu_quota(const fs::path& root) {
  std::optional<double> tightest;
  for (const fs::path& group : cgroups(root)) {
    if (const auto quota = quota_of(group)) tightest = std::min(*quota, tightest.value_or(*quota));
  }
  return tightest;
}

unsigned usable_cores() {
  static const std::optional<double> quota = cpu_quota();
  const double in_mask = tbb::this_task_arena::max_concurrency();
  return static_cast<unsigned>(std::min(in_mask, std::ceil(quota.value_or(in_mask))));
}

struct ThreadAllowance::Control : tbb::global_control {
  using global_control::global_control;
};

ThreadAllowance::ThreadAllowance(unsigned threads)
    : control_(std::make_unique<Control>(tbb::global_control::max_allowed_parallelism,
                                         std::max(threads, usable_cores()))) {}

ThreadAllowance::~ThreadAllowance() = default;

}  // namespace loam::jobs
