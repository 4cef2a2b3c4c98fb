#pragma once

#include <string>
#include <string_view>

#include "sim/io/settings/key_table.hpp"

// Help for a key that was not found.
namespace loam {

// Whether a world with both layers has this key or table.
bool is_known_key(std::string_view key);

// "; did you mean X?" or nothing, from all keys and tables,
std::string suggest_key(std::string_view typed);
// or from those of one table, which are listed if none is near.
std::string suggest_key(std::string_view typed, const Keys& keys);

}  // namespace loam
