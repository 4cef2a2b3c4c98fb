#pragma once

#include "loam/settings.hpp"

namespace loam::studies {

// Roughly what updating one cell takes, in simple operations, as a mean over the passes of a tick. Rules
// differ in this several hundred times over.
double operations_of_a_cell_update(const Settings& settings);

}  // namespace loam::studies
