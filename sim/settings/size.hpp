#pragma once

#include <cstdint>

#include "loam/settings.hpp"

namespace loam {

// The same scene `copies` times, in the squarest grid that holds exactly so many, the longer way across.
// Throws InputError if that passes a limit.
Settings tiled(Settings settings, std::uint64_t copies);

}  // namespace loam
