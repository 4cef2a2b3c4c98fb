#pragma once

#include <string>
#include <string_view>

#include "core/function_ref.hpp"
#include "loam/settings.hpp"

namespace loam {

// As scenario_text(), but a key that is not spelled out stands only where it differs from its default.
std::string scenario_text(const Settings& settings, FunctionRef<bool(std::string_view)> is_spelled_out);

// What 0.1.0 would print, with later keys only where they are used. Studies know their world by this text, so
// it stays the same when a key is added.
std::string lasting_scenario_text(const Settings& settings);

}  // namespace loam
