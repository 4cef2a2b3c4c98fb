#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

#include "studies/report/report.hpp"

namespace loam::studies {

// The hardware, the system and the build, for a report. What the system does not tell is blank. Tests pass
// another root.
Facts machine_facts(const std::filesystem::path& root = "/");
std::string cpu_name(const std::filesystem::path& cpuinfo = "/proc/cpuinfo");
// That of this build, with "-dirty" if its files differed. Empty if unknown. The build writes this function.
const char* commit();

std::uint64_t resident_bytes();

}  // namespace loam::studies
