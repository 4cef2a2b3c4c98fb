#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "loam/settings.hpp"
#include "sim/settings/atlas.hpp"
#include "sim/settings/entries.hpp"

namespace loam {

// This key is no setting. It says whether a file starts from the built-in materials and reactions.
inline constexpr std::string_view built_in_matter_key = "terrain.built_in_matter";

// The settings that a file's entries and then the changes ask for. Throws InputError with all faults.
Settings read_settings(const std::vector<Entry>& entries, const std::vector<std::string>& changes,
                       std::string_view source, Atlas* atlas);

}  // namespace loam
