#pragma once

#include <vector>

#include "core/function_ref.hpp"
#include "loam/settings.hpp"

namespace loam {

// Gives each species that has none a colour that no other has, and that shows on a dark background.
void assign_colors(std::vector<Species>& all, FunctionRef<bool(const Species&)> has_color);

}  // namespace loam
