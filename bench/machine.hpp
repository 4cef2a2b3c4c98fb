#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

#include "bench/report/report.hpp"

namespace loam::bench {

// The hardware and the build, for a report.
Facts machine_facts();
std::string cpu_name(const std::filesystem::path& cpuinfo = "/proc/cpuinfo");

std::uint64_t resident_bytes();

}  // namespace loam::bench
