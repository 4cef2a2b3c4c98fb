// Estimates the bytes that each phase fetches from memory, without hardware counters.
//
// The processor marks each page that is used, and Linux counts and clears those marks. The marked pages stand
// for the cache: a phase is charged for those that it adds, and all are cleared once they outgrow it.
//
// A page counts whole, however little of it is used. It counts once in a phase, even if it is also written
// back or fetched again.

#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "core/function_ref.hpp"
#include "sim/simulation.hpp"

namespace loam::bench {

struct Traffic {
  double footprint = 0;                 // The most bytes that one tick used.
  std::map<std::string, double> bytes;  // Over all timed ticks, by the phase's name.
};

// From a sample of the ticks that measure() would time, on one thread. Empty if the system does not tell, if
// there is only one such tick, or if `keep_going` says no.
std::optional<Traffic> measure_traffic(const Origin& origin, std::uint64_t warmup, std::uint64_t cache_bytes,
                                       FunctionRef<bool()> keep_going);

}  // namespace loam::bench
