#pragma once

#include <cstdint>

#include "loam/settings.hpp"
#include "sim/settings/faults.hpp"

namespace loam {

// With names in lower case, and every default and glyph filled in. Throws InputError with all faults.
Settings checked(Settings settings);

// The same for a fill that is painted into a world with these checked settings.
Fill checked(Fill fill, const Settings& settings);

// Adds the faults, and puts names in lower case.
void check(Settings& settings, Faults& faults);

}  // namespace loam
