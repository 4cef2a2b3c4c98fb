#pragma once

#include <string>
#include <vector>

#include "loam/settings.hpp"
#include "sim/settings/faults.hpp"

namespace loam {

// The rules for the names of species, and for the names in their lists.
void check_species(const Settings& settings, Faults& faults);

// Of keys that a species sets and cannot use.
std::vector<std::string> warnings_of_species(const Settings& settings);

}  // namespace loam
