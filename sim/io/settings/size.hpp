#pragma once

#include <cstdint>

#include "loam/settings.hpp"

// How large a world is.
namespace loam {

// The same scene `copies` times, in the squarest grid that holds exactly so many, the longer way across.
// Throws InputError if that passes a limit.
Settings tiled(Settings settings, std::uint64_t copies);

// An estimate of the bytes that the world takes once created.
double memory_needed(const Settings& settings);

// The bytes that this process may use: the machine's, or less under a resource limit or a cgroup.
double memory_available();

// Returns its argument, or throws InputError with the size that it needs.
Settings fitting_in_memory(Settings settings);

}  // namespace loam
