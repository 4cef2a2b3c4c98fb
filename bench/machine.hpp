#pragma once

#include <cstdint>

#include "bench/report/report.hpp"

namespace loam::bench {

// The hardware and the build, for a report.
Facts machine_facts();

std::uint64_t resident_bytes();

}  // namespace loam::bench
