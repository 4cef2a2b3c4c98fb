#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "loam/settings.hpp"
#include "sim/settings/key.hpp"

namespace loam {

// One thing that a user wrote, such as terrain.fill[2].x = 10.
struct Entry {
  std::string key;
  Value value;
  std::uint32_t line = 0;                // 0 for a change from outside the file.
  std::vector<SourceMap::Text> sources;  // Of each of its texts, if they may be rules. They have no key yet.
};

// In file order, each table before what it holds. Throws InputError if the text is not TOML.
std::vector<Entry> entries_of_file(std::string_view text, std::string_view name);

// For "dotted.key=value". Throws InputError for any other form.
std::vector<Entry> entries_of_change(std::string_view change);

}  // namespace loam
