#pragma once

#include <string_view>

namespace loam {

/// The build takes the project's version from this line.
inline constexpr std::string_view version = "0.2.0";

}  // namespace loam
