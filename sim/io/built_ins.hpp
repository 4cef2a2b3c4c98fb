#pragma once

#include <optional>
#include <span>
#include <string_view>

// The files that the build embeds.
namespace loam {

struct BuiltInScenario {
  std::string_view name;
  std::string_view text;

  // The comment on its first line.
  std::string_view summary() const { return text.substr(2, text.find('\n') - 2); }
};

// scenarios/*.toml, by name.
std::span<const BuiltInScenario> built_in_scenarios();
// Ignores letter case.
std::optional<BuiltInScenario> find_built_in(std::string_view name);

std::string_view built_in_matter_text();

}  // namespace loam
