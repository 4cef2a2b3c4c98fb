#pragma once

#include <string_view>

namespace loam {

/// The build takes the project's version from this line.
inline constexpr std::string_view version = "0.3.0";

/// The number of the rules, for matter and organisms alike. Results hold among the releases that share it.
/// Those of `model = "evo"` hold in every release.
inline constexpr unsigned terrain_rules = 3;

}  // namespace loam
