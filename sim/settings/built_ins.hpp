#pragma once

#include <array>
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

// The generator of caverns knows these materials by name. It needs the second group only for caves.
inline constexpr std::array rock_materials{"dirt", "stone", "gold", "ruby"};
inline constexpr std::array cave_materials{"water", "sand", "oil", "acid", "lava"};

}  // namespace loam
