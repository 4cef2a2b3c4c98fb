#pragma once

#include <cstdint>
#include <string_view>

#include "loam/settings.hpp"

// Whether a world fits in memory.
namespace loam {

// Once all have a value in every cell, and change there.
double bytes_of_full_fields(const Settings& settings);

// An estimate of the bytes that the world takes once created.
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
