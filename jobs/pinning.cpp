#include "jobs/pinning.hpp"

#include <sched.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <fstream>
#include <map>
#include <string>
#include <system_error>

namespace loam::jobs {
namespace {

using CpuMask = std::array<cpu_set_t, most_cpus / CPU_SETSIZE>;

}  // namespace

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
