#pragma once

#include <filesystem>
#include <span>
#include <string>

namespace loam {

struct Destination {
  std::string flag;
  std::filesystem::path path;  // Empty if it was not asked for.
  bool is_checkpoint = false;  // Only a checkpoint may replace one, even the one that is being run.
};

// Throws InputError for all that cannot be written, are in use, or would overwrite a scenario, an input or
// each other. It changes no file. Only a checkpoint that is `resumed` may be saved over.
void check_destinations(std::span<const Destination> destinations,
                        std::span<const std::filesystem::path> inputs, const std::filesystem::path& resumed);

}  // namespace loam
