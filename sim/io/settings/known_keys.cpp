#include "sim/io/settings/known_keys.hpp"

#include <algorithm>

#include "sim/io/settings/reader.hpp"
#include "sim/io/text.hpp"

namespace loam {
namespace {

std::vector<std::string> list_known_keys() {
  std::vector<std::string> names{"terrain", "terrain.fill", "materials", "reactions",
                                 std::string(built_in_matter_key)};
  Settings both;
  both.life = LifeSettings{};
  both.terrain = TerrainSettings{.matter = Matter{}};
  for_each_table(both, [&](const std::string& /*table*/, const Keys& keys) {
    for (const Key& key : keys) {
      const std::string_view table = key.name.substr(0, key.name.rfind('.'));
      if (std::ranges::find(names, table) == names.end()) names.emplace_back(table);
      if (table != key.name) names.emplace_back(key.name);
    }
  });
  return names;
}

const std::vector<std::string>& known_keys() {
  static const std::vector<std::string> names = list_known_keys();
  return names;
}

}  // namespace

bool is_known_key(std::string_view key) { return std::ranges::find(known_keys(), key) != known_keys().end(); }

std::string suggest_key(std::string_view typed) { return suggestion(typed, known_keys()); }

std::string suggest_key(std::string_view typed, const Keys& keys) {
  std::vector<std::string> names;
  for (const Key& key : keys) names.emplace_back(key.name);
  return suggestion_or_list(typed, names, "this table takes");
}

}  // namespace loam
