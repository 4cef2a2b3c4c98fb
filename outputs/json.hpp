#pragma once

#include <nlohmann/json_fwd.hpp>

#include "loam/result.hpp"

namespace loam {

// What run_json() prints.
nlohmann::ordered_json json_of(const World& world, const Stretch& stretch);

}  // namespace loam
