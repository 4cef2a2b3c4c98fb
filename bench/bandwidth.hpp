#pragma once

#include <optional>
#include <vector>

namespace loam::bench {

// The bytes a second that so many threads move to and from memory, as STREAM's triad counts them. They are
// pinned to these CPUs, if there are any. Empty if they never had a core each for a whole pass, or if the
// process may use too little memory to outgrow the caches.
std::optional<double> measure_bandwidth(unsigned threads, const std::vector<int>& cpus = {});

}  // namespace loam::bench
