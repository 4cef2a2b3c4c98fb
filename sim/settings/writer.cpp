// Settings as scenario text, with every key spelled out.

#include <fmt/format.h>

#include "core/float_mode.hpp"
#include "core/text.hpp"
#include "loam/scenario.hpp"
#include "sim/settings/check.hpp"
#include "sim/settings/key_table.hpp"
#include "sim/settings/reader.hpp"
#include "sim/settings/sections.hpp"

namespace loam {
namespace {

std::string toml_key(std::string_view name) {
  const bool is_bare =
      lower_case(name).find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_-") == std::string::npos;
  return is_bare ? std::string(name) : in_quotes(name);
}

// Rules keep their lines.
std::string code_in_quotes(std::string_view code) {
  if (code.find('\n') == std::string_view::npos) return in_quotes(code);
  std::string text = R"(""")";
  for (std::size_t start = 0; start <= code.size();) {
    const std::size_t end = std::min(code.find('\n', start), code.size());
    const std::string line = in_quotes(code.substr(start, end - start));
    text += '\n' + line.substr(1, line.size() - 2);
    start = end + 1;
  }
  return text + R"(""")";
}

std::string value_text(const Key& key) {
  if (const auto* code = std::get_if<CodeText>(&key.member)) return code_in_quotes(*code->text);
  const auto* stages = std::get_if<Stages>(&key.member);
  if (stages == nullptr) return key.text();
  Words texts;
  std::ranges::transform(*stages->texts, std::back_inserter(texts), code_in_quotes);
  return texts.size() == 1 ? texts[0] : fmt::format("[\n{},\n]", fmt::join(texts, ",\n"));
}

std::string line_of(std::string_view name, const Key& key, bool is_comment = false) {
  return key.get() ? fmt::format("{}{} = {}\n", is_comment ? "# " : "", name, value_text(key)) : "";
}

// For keys that are the user's own names.
std::string lines_of(std::string_view prefix, const Keys& keys) {
  std::string text;
  for (const Key& key : keys) text += line_of(fmt::format("{}{}", prefix, toml_key(key.name)), key);
  return text;
}

// Keys that are named in full, each run of one table under its heading.
std::string tables_of(const Keys& keys, const KeyNames& comments = {}) {
  std::string_view open_table;
  std::string text;
  for (const Key& key : keys) {
    if (!key.get()) continue;
    const std::size_t dot = key.name.rfind('.');
    const std::string_view table = key.name.substr(0, dot == std::string_view::npos ? 0 : dot);
    if (table != open_table) text += fmt::format("\n[{}]\n", table);
    open_table = table;
    text += line_of(key.name.substr(dot + 1), key, comments.contains(std::string(key.name)));
  }
  return text;
}

std::string table_of(std::string_view heading, const Keys& keys) {
  std::string text = fmt::format("\n{}\n", heading);
  for (const Key& key : keys) text += line_of(key.name, key);
  return text;
}

std::string heading_of(std::string_view table, const std::string& name) {
  return fmt::format("[{}.{}]", table, toml_key(name));
}

std::string life_text(LifeSettings& life, const KeyNames& comments) {
  std::string text = tables_of(keys_of(life), comments);
  for (Patch& patch : life.resources.patches) text += table_of("[[resources.patch]]", keys_of(patch));
  if (!comments.empty())
    text += "\n# A species inherits the keys that are comments from [organisms] and [reproduction].\n";
  for (Species& species : life.species) {
    text += table_of(heading_of("species", species.name), {});
    for (const Key& key : keys_of(species))
      text += line_of(key.name, key, comments.contains(full_name(species_table(species.name), key.name)));
    text += lines_of("state.", keys_of(species.state));
  }
  return text;
}

std::string terrain_text(TerrainSettings& terrain) {
  bool uses_built_ins = false;
  Keys own = keys_of(terrain);
  own.insert(own.begin(), Key{built_in_matter_key, &uses_built_ins});
  std::string text = tables_of(own);
  for (Fill& fill : terrain.fills) text += table_of("[[terrain.fill]]", keys_of(fill));
  for (Material& material : terrain.matter.materials) {
    text += table_of(heading_of("materials", material.name), keys_of(material));
    text += lines_of("conducts.", keys_of(material.conducts));
  }
  for (Reaction& reaction : terrain.matter.reactions) text += table_of("[[reactions]]", keys_of(reaction));
  return text;
}

std::string text_with_comments(const Settings& settings, const KeyNames& comments) {
  const DefaultFloatMode mode;
  Settings full = checked(settings);
  std::string text = tables_of(keys_of(full));
  if (!full.params.empty()) text += "\n[params]\n" + lines_of("", keys_of(full.params));
  if (!full.measures.empty()) text += "\n[measures]\n" + lines_of("", keys_of(full.measures));
  for (Field& field : full.fields) text += table_of(heading_of("fields", field.name), keys_of(field));
  text += tables_of(keys_of(full.cells));
  if (full.life) text += life_text(*full.life, comments);
  if (full.terrain) text += terrain_text(*full.terrain);
  return text;
}

}  // namespace

std::string scenario_text(const Settings& settings) { return text_with_comments(settings, {}); }

std::string scenario_text(const WrittenSettings& written) {
  const auto& [settings, inherited] = written;
  KeyNames comments = inherited;
  // While it is unset, each species' follows from its own initial_count.
  if (has_species(settings) && !settings.life->organisms.max_count) comments.emplace("organisms.max_count");
  return text_with_comments(settings, comments);
}

}  // namespace loam
