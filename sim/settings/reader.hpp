#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "sim/settings/inheritance.hpp"
#include "sim/settings/map_image.hpp"

namespace loam {

// This key is no setting. It says whether a file starts from the built-in materials and reactions.
inline constexpr std::string_view built_in_matter_key = "terrain.built_in_matter";

// As the public two, but silent, and with pictures from the cache. Without one, `terrain.image` is refused.
WrittenSettings load_scenario(const std::string& name_or_path, const std::vector<std::string>& changes,
                              ImageCache& images);
WrittenSettings parse_scenario(std::string_view text, const std::vector<std::string>& changes,
                               std::string_view name, ImageCache* images);

// The checked settings of a text that Loam wrote.
Settings stored_settings(std::string_view text, const std::vector<std::string>& changes = {},
                         std::string_view name = "");

// The keys that these "key=value" changes set. But for parameters, they are in lower case.
KeyNames keys_in(const std::vector<std::string>& changes);

}  // namespace loam
