#include "loam/scenario.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
#include <filesystem>
#include <iterator>

#include "core/text.hpp"
#include "sim/settings/built_ins.hpp"
#include "sim/settings/input_file.hpp"
#include "sim/settings/limits.hpp"
#include "sim/settings/reader.hpp"
#include "sim/settings/warnings.hpp"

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

Scenario with_warnings(WrittenSettings written, const std::vector<std::string>& changes, IdleChange idle,
                       const ImageCache& images) {
  Warnings of_keys;
  of_keys.add(written);
  if (idle == IdleChange::refuse) of_keys.refuse_idle(keys_in(changes));
  std::vector<std::string> warnings = images.warnings();
  std::ranges::move(of_keys.lines(), std::back_inserter(warnings));
  return {std::move(written.settings), std::move(warnings)};
}

Settings printing_warnings(Scenario scenario) {
  for (const std::string& warning : scenario.warnings)
    std::fputs(fmt::format("loam: warning: {}\n", warning).c_str(), stderr);
  return std::move(scenario.settings);
}

}  // namespace

std::optional<BuiltInScenario> find_built_in(std::string_view name) {
  for (const BuiltInScenario& scenario : built_in_scenarios()) {
    if (scenario.name == lower_case(name)) return scenario;
  }
  return std::nullopt;
}

const Matter& built_in_matter() {
  static const Matter matter =
      parse_scenario(built_in_matter_text(), {}, "built-in matter", nullptr).settings.terrain->matter;
  return matter;
}

WrittenSettings load_scenario(const std::string& name_or_path, const std::vector<std::string>& changes,
                              ImageCache& images) {
  if (const auto built_in = find_built_in(name_or_path))
    return parse_scenario(built_in->text, changes, built_in->name, &images);
  std::error_code unreadable;
  if (!std::filesystem::exists(name_or_path, unreadable) && !unreadable) refuse_unknown(name_or_path);
  // A pipe lies in no folder of the user's.
  if (std::filesystem::is_regular_file(name_or_path, unreadable))
    images.folder = std::filesystem::path(name_or_path).parent_path();
  return parse_scenario(read_file(name_or_path, limits::file_bytes), changes, name_or_path, &images);
}

Scenario load_with_warnings(const std::string& name_or_path, const std::vector<std::string>& changes,
                            IdleChange idle) {
  ImageCache images;
  return with_warnings(load_scenario(name_or_path, changes, images), changes, idle, images);
}

Scenario parse_with_warnings(std::string_view text, const std::vector<std::string>& changes,
                             std::string_view name, IdleChange idle) {
  ImageCache images;
  return with_warnings(parse_scenario(text, changes, name, &images), changes, idle, images);
}

Settings load_scenario(const std::string& name_or_path, const std::vector<std::string>& changes) {
  return printing_warnings(load_with_warnings(name_or_path, changes));
}

Settings parse_scenario(std::string_view text, const std::vector<std::string>& changes,
                        std::string_view name) {
  return printing_warnings(parse_with_warnings(text, changes, name));
}

}  // namespace loam
