// What a world asks of the memory, what the memory can give, and the ceiling that follows: no phase is
// quicker than its bytes divided by the bandwidth.

#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "bench/traffic.hpp"

namespace loam::studies {

// Bandwidths are in bytes a second.
struct MemoryModel {
  std::optional<bench::Traffic> traffic;
  std::vector<std::uint64_t> caches;      // The bytes of last-level cache that 1, 2 and more threads reach.
  std::map<unsigned, double> bandwidths;  // By threads, where it could be measured.
  std::optional<double> given_bandwidth;  // That of the machine to predict for.

  std::uint64_t cache_of(unsigned threads) const;
  // Whether a tick of so many times the world is known to outgrow the caches of so many threads.
  bool spills(unsigned threads, double size = 1) const;
  // What a phase fetches over all timed ticks, or without a name all phases.
  double bytes_of(const std::string& phase = "") const;

  std::optional<double> measured_bandwidth(unsigned threads) const;
  // The given bandwidth, or else the best that was measured.
  std::optional<double> peak_bandwidth() const;
  // The bandwidth that bounds the prediction for so many cores, if any does.
  std::optional<double> ceiling(unsigned cores) const;
};

}  // namespace loam::studies
