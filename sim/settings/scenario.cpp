#include "loam/scenario.hpp"

#include <fmt/format.h>

#include <filesystem>

#include "core/float_mode.hpp"
#include "core/text.hpp"
#include "sim/settings/built_ins.hpp"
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

Settings load_scenario(const std::string& name_or_path, const std::vector<std::string>& changes) {
  if (const auto built_in = find_built_in(name_or_path)) {
    return parse_scenario(built_in->text, changes, built_in->name);
  }
  std::error_code unreadable;
  if (!std::filesystem::exists(name_or_path, unreadable) && !unreadable) refuse_unknown(name_or_path);
  return parse_scenario(read_file(name_or_path, limits::file_bytes), changes, name_or_path);
}

Settings parse_scenario(std::string_view text, const std::vector<std::string>& changes,
                        std::string_view name) {
  const DefaultFloatMode mode;
  return read_settings(entries_of_file(text, name), changes, name);
}

}  // namespace loam
