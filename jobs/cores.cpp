#include "jobs/cores.hpp"

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/task_arena.h>
#include <sched.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cmath>
#include <fstream>
#include <map>
#include <string>
#include <system_error>

namespace loam::jobs {

namespace {

namespace fs = std::filesystem;

using CpuMask = std::array<cpu_set_t, most_cpus / CPU_SETSIZE>;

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

std::vector<int> cpus_in_mask() {
  CpuMask mask{};
  if (sched_getaffinity(0, sizeof mask, mask.data()) != 0)
    throw std::system_error(errno, std::generic_category(), "reading the CPU mask");
  std::vector<int> cpus;
  for (int cpu = 0; cpu < static_cast<int>(8 * sizeof mask); ++cpu) {
    if (CPU_ISSET_S(cpu, sizeof mask, mask.data())) cpus.push_back(cpu);
  }
  return cpus;
}

void set_cpu_mask(std::span<const int> cpus) {
  CpuMask mask{};
  for (const int cpu : cpus) CPU_SET_S(cpu, sizeof mask, mask.data());
  if (sched_setaffinity(0, sizeof mask, mask.data()) != 0)
    throw std::system_error(errno, std::generic_category(), "pinning a thread");
}

std::vector<Cpu> topology_of(std::span<const int> cpus, const std::filesystem::path& root) {
  std::vector<Cpu> found;
  for (const int number : cpus) {
    const auto folder = root / "sys/devices/system/cpu" / ("cpu" + std::to_string(number));
    Cpu& cpu = found.emplace_back(Cpu{.number = number, .core = number});
    std::ifstream(folder / "topology/physical_package_id") >> cpu.package;
    std::ifstream(folder / "cache/index3/id") >> cpu.cache;
    std::ifstream(folder / "topology/core_id") >> cpu.core;
  }
  return found;
}

unsigned fair_share(std::span<const int> mask, std::span<const int> users) {
  double share = 1e-6;  // Three thirds are one.
  for (const int cpu : mask) share += 1.0 / users[cpu];
  return std::max(1U, static_cast<unsigned>(share));
}

std::vector<int> pinning_order(std::span<const Cpu> cpus, Pinning pinning) {
  if (pinning == Pinning::none) return {};
  std::map<std::array<int, 3>, int> siblings_seen;
  std::map<std::array<int, 3>, int> cache_mates_seen;
  std::map<std::array<int, 4>, int> ordered;
  for (const Cpu& cpu : cpus) {
    const int sibling = siblings_seen[{cpu.package, cpu.cache, cpu.core}]++;
    const int mate = cache_mates_seen[{sibling, cpu.package, cpu.cache}]++;
    ordered[pinning == Pinning::compact ? std::array{sibling, cpu.package, cpu.cache, mate}
                                        : std::array{sibling, mate, cpu.cache, cpu.package}] = cpu.number;
  }
  std::vector<int> order;
  order.reserve(ordered.size());
  for (const auto& [rank, number] : ordered) order.push_back(number);
  return order;
}

}  // namespace loam::jobs
