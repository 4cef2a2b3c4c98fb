#pragma once

#include <cstdint>
#include <string_view>

#include "loam/settings.hpp"

// Whether a world fits in memory.
namespace loam {

// Estimates of the bytes that so many things take,
std::uint64_t content_bytes(std::uint64_t organisms, std::uint64_t resources, std::uint64_t events);
// and that the world takes once created.
double memory_needed(const Settings& settings);

// The bytes that this process may use: the machine's, or less under a resource limit or a cgroup.
double memory_available();

// Throws InputError with the size, unless it is available.
void require_memory(double bytes, std::string_view what);
// Does that for the world, and returns its argument.
Settings fitting_in_memory(Settings settings);
// And for the world with the copy that a checkpoint or snapshot is written from.
void require_memory_for_a_copy(const Settings& settings);

}  // namespace loam
