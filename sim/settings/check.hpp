#pragma once

#include <cstdint>

#include "loam/settings.hpp"
#include "sim/settings/faults.hpp"

namespace loam {

// With names in lower case, and every default and glyph filled in. Throws InputError with all faults.
Settings checked(Settings settings);

// The same for a fill that is painted into a world with these checked settings.
Fill checked(Fill fill, const Settings& settings);

// What these settings use that Evo's model lacks.
std::vector<std::string_view> keys_beyond_evo(const Settings& settings);

// Adds a fault if the list has more items than its limit.
void check_count(const std::string& list, std::size_t count, std::size_t limit, Faults& faults);

// Adds the faults, and puts names in lower case.
void check(Settings& settings, Faults& faults);

}  // namespace loam
