#include "loam/scenario.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <iterator>

#include "core/float_mode.hpp"
#include "core/text.hpp"
#include "sim/settings/built_ins.hpp"
#include "sim/settings/check_matter.hpp"
#include "sim/settings/input_file.hpp"
#include "sim/settings/limits.hpp"
#include "sim/settings/reader.hpp"

namespace loam {
namespace {

[[noreturn]] void refuse_unknown(const std::string& name) {
  std::vector<std::string> names;
  for (const BuiltInScenario& scenario : built_in_scenarios()) names.emplace_back(scenario.name);
  std::error_code unreadable;
  const std::string hint = std::filesystem::exists(name + ".toml", unreadable)
                               ? fmt::format("; did you mean {}.toml?", name)
                               : suggestion(name, names);
  throw InputError(fmt::format("{}: no such file or built-in scenario{}", name, hint));
}

Scenario with_warnings(Settings settings, const Atlas& atlas) {
  std::vector<std::string> warnings = atlas.warnings();
  std::ranges::move(warnings_of(settings), std::back_inserter(warnings));
  return {std::move(settings), std::move(warnings)};
}

}  // namespace

std::optional<BuiltInScenario> find_built_in(std::string_view name) {
  for (const BuiltInScenario& scenario : built_in_scenarios()) {
    if (scenario.name == lower_case(name)) return scenario;
  }
  return std::nullopt;
}

const Matter& built_in_matter() {
  static const Matter matter = parse_scenario(built_in_matter_text(), {}, "built-in matter").terrain->matter;
  return matter;
}

Settings load_scenario(const std::string& name_or_path, const std::vector<std::string>& changes,
                       Atlas& atlas) {
  if (const auto built_in = find_built_in(name_or_path))
    return parse_scenario(built_in->text, changes, built_in->name, &atlas);
  std::error_code unreadable;
  if (!std::filesystem::exists(name_or_path, unreadable) && !unreadable) refuse_unknown(name_or_path);
  // A pipe lies in no folder of the user's.
  if (std::filesystem::is_regular_file(name_or_path, unreadable))
    atlas.folder = std::filesystem::path(name_or_path).parent_path();
  return parse_scenario(read_file(name_or_path, limits::file_bytes), changes, name_or_path, &atlas);
}

Settings parse_scenario(std::string_view text, const std::vector<std::string>& changes, std::string_view name,
                        Atlas* atlas) {
  const DefaultFloatMode mode;
  return read_settings(entries_of_file(text, name), changes, name, atlas);
}

Scenario load_with_warnings(const std::string& name_or_path, const std::vector<std::string>& changes) {
  Atlas atlas;
  return with_warnings(load_scenario(name_or_path, changes, atlas), atlas);
}

Scenario parse_with_warnings(std::string_view text, const std::vector<std::string>& changes,
                             std::string_view name) {
  Atlas atlas;
  return with_warnings(parse_scenario(text, changes, name, &atlas), atlas);
}

Settings load_scenario(const std::string& name_or_path, const std::vector<std::string>& changes) {
  return load_with_warnings(name_or_path, changes).settings;
}

Settings parse_scenario(std::string_view text, const std::vector<std::string>& changes,
                        std::string_view name) {
  return parse_with_warnings(text, changes, name).settings;
}

}  // namespace loam
