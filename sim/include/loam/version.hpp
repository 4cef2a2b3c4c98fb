#pragma once

#include <string_view>

namespace loam {

/// The build takes the project's version from this line.
inline constexpr std::string_view version = "0.2.0";

/// The number of the rules by which terrain moves and reacts. Its hashes hold only among releases that share
/// it.
inline constexpr unsigned terrain_rules = 2;

}  // namespace loam
