// Where a measuring thread runs, and whether it was left to run.

#pragma once

#include <array>
#include <ctime>
#include <span>
#include <string>
#include <vector>

#include "jobs/cores.hpp"

namespace loam::bench {

// Like a Stopwatch, but it stands still while the calling thread is off its core.
class CpuStopwatch {
 public:
  double seconds() const { return now() - start_; }

 private:
  static double now() {
    timespec time{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec);
  }

  double start_ = now();
};

inline std::string name_of(jobs::Pinning pinning) {
  return std::array{"none", "compact", "spread"}[static_cast<std::size_t>(pinning)];
}

inline std::vector<int> cpus_to_pin(jobs::Pinning pinning) {
  return jobs::pinning_order(jobs::topology_of(jobs::cpus_in_mask()), pinning);
}

// An executor pins only its workers. This keeps the caller on the first of the CPUs, if any, during `work`.
auto with_caller_pinned(std::span<const int> cpus, auto work) {
  if (cpus.empty()) return work();
  const std::vector<int> mask = jobs::cpus_in_mask();
  jobs::set_cpu_mask(cpus.first(1));
  auto result = work();
  jobs::set_cpu_mask(mask);
  return result;
}

}  // namespace loam::bench
