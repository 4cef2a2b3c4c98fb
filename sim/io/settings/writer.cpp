#include <fmt/format.h>

#include "core/float_mode.hpp"
#include "loam/scenario.hpp"
#include "sim/io/settings/check.hpp"
#include "sim/io/settings/key_table.hpp"
#include "sim/io/settings/reader.hpp"
#include "sim/io/text.hpp"

namespace loam {
namespace {

std::string line_of(std::string_view name, const Key& key) {
  const std::optional<Value> value = key.get();
  return value ? fmt::format("{} = {}\n", name, to_text(*value)) : "";
}

// Keys that are named in full, each run of one table under its heading.
std::string tables_of(const Keys& keys) {
  std::string_view open_table;
  std::string text;
  for (const Key& key : keys) {
    const std::size_t dot = key.name.rfind('.');
    const std::string_view table = key.name.substr(0, dot == std::string_view::npos ? 0 : dot);
    if (table != open_table) text += fmt::format("\n[{}]\n", table);
    open_table = table;
    text += line_of(key.name.substr(dot + 1), key);
  }
  return text;
}

std::string table_of(std::string_view heading, const Keys& keys) {
  return fmt::format("\n{}\n{}", heading, tables_of(keys));
}

std::string heading_of(const Material& material) {
  const bool bare =
      material.name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_-") == std::string::npos;
  return fmt::format("[materials.{}]", bare ? material.name : in_quotes(material.name));
}

std::string terrain_text(TerrainSettings& terrain) {
  bool uses_built_ins = false;
  Keys keys = keys_of(terrain);
  keys.insert(keys.begin(), Key{built_in_matter_key, &uses_built_ins});
  std::string text = tables_of(keys);
  for (Fill& fill : terrain.fills) text += table_of("[[terrain.fill]]", keys_of(fill));
  for (Material& material : terrain.matter.materials)
    text += table_of(heading_of(material), keys_of(material));
  for (Reaction& reaction : terrain.matter.reactions) text += table_of("[[reactions]]", keys_of(reaction));
  return text;
}

}  // namespace

std::string scenario_text(const Settings& settings) {
  const DefaultFloatMode mode;
  Settings full = checked(settings);
  std::string text = tables_of(keys_of(full));
  if (full.life) text += tables_of(keys_of(*full.life));
  if (full.terrain) text += terrain_text(*full.terrain);
  return text;
}

}  // namespace loam
