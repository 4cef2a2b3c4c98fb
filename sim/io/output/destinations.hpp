#pragma once

#include <filesystem>
#include <span>
#include <string>

namespace loam {

struct Destination {
  std::string flag;
  std::filesystem::path path;  // Empty if it was not asked for.
  bool may_replace_input = false;
};

// Throws InputError for all that cannot be written, or would overwrite a scenario, the input or each other.
// It changes no file.
void check_destinations(std::span<const Destination> destinations, const std::filesystem::path& input);

}  // namespace loam
