#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

#include "studies/report/report.hpp"

namespace loam::studies {

// The hardware and the build, for a report.
Facts machine_facts();
std::string cpu_name(const std::filesystem::path& cpuinfo = "/proc/cpuinfo");

std::uint64_t resident_bytes();

}  // namespace loam::studies
