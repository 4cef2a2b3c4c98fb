#pragma once

#include <string_view>

#include "core/function_ref.hpp"

// A small font of dots. It has lower case, digits and a few signs, and shows a box for anything else.
namespace loam::lettering {

inline constexpr int height = 9;

int width_of(std::string_view text);
// Calls dot(x, y) for each, with rows from the top.
void write(std::string_view text, FunctionRef<void(int, int)> dot);

}  // namespace loam::lettering
