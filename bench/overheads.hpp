#pragma once

#include <optional>
#include <vector>

namespace loam::bench {

// What it costs, in seconds, that two threads work together.
struct Overheads {
  double hand_over = 0;  // Until one sees what the other has written.
  double barrier = 0;    // To start a phase on both, and to learn that both are done.
};

// On this machine, with the threads pinned to these CPUs if there are any. Empty if two threads seldom or
// never run at once.
std::optional<Overheads> measure_overheads(const std::vector<int>& cpus);
// Of each cost, among at least one measurement.
Overheads median_of(std::vector<Overheads> measured);

}  // namespace loam::bench
