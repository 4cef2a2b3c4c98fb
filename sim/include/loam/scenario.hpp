#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "loam/error.hpp"
#include "loam/settings.hpp"

/// Settings as scenario text, which docs/scenarios.md describes. Each function throws InputError with a
/// line for every fault.
namespace loam {

/// Reads a built-in scenario by name, or a file. Each change is "dotted.key=value" and applies after it.
Settings load_scenario(const std::string& name_or_path, const std::vector<std::string>& changes = {});

/// The same for text. Messages call it `name`.
Settings parse_scenario(std::string_view text, const std::vector<std::string>& changes = {},
                        std::string_view name = "scenario");

/// Every setting spelled out, so that the text leans on no default and no built-in material.
std::string scenario_text(const Settings& settings);

}  // namespace loam
