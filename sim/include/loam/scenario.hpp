#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "loam/error.hpp"
#include "loam/settings.hpp"

/// Settings as scenario text, which docs/scenarios.md describes. Each function throws InputError with a
/// line for every fault.
namespace loam {

/// Reads a built-in scenario by name, or a file. Each change is "dotted.key=value" and applies after it.
/// Warnings go to standard error, a line each.
Settings load_scenario(const std::string& name_or_path, const std::vector<std::string>& changes = {});

/// The same for text. Messages call it `name`, and a picture's path starts at the working directory.
Settings parse_scenario(std::string_view text, const std::vector<std::string>& changes = {},
                        std::string_view name = "scenario");

struct Scenario {
  Settings settings;
  /// Of what is allowed but hardly meant: a key that has no effect, or stray colors in a picture.
  std::vector<std::string> warnings;
};

/// What becomes of a change that can change nothing. The command line refuses it.
enum class IdleChange : std::uint8_t { warn, refuse };

/// Those two, but they return the warnings and print nothing.
Scenario load_with_warnings(const std::string& name_or_path, const std::vector<std::string>& changes = {},
                            IdleChange idle = IdleChange::warn);
Scenario parse_with_warnings(std::string_view text, const std::vector<std::string>& changes = {},
                             std::string_view name = "scenario", IdleChange idle = IdleChange::warn);

/// Every setting spelled out, so that the text leans on no default, no built-in material and no picture.
std::string scenario_text(const Settings& settings);

/// The same scene `copies` times, in the squarest grid that holds exactly so many, the longer way across.
Settings tiled(Settings settings, std::uint64_t copies);

}  // namespace loam
