#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "sim/settings/tracing.hpp"

namespace loam {

// The pictures that a scenario names. Each is traced once, however many variants of the scenario are read.
class Atlas {
 public:
  // Throws InputError with the file and the cause.
  const Map& map_of(const std::string& name, const std::vector<Swatch>& swatches);

  std::vector<std::string> warnings() const;
  std::vector<std::filesystem::path> files() const;
  // Copies each into the study's folder.
  void keep_copies() const;

  std::filesystem::path folder;  // The scenario's.
  std::filesystem::path study;   // If there is one, its copy stands in for a picture that is gone.

 private:
  std::filesystem::path copy_of(const std::string& name) const;

  std::map<std::pair<std::string, std::vector<Swatch>>, Tracing> tracings_;
};

// As the public two, with pictures from the atlas. Without one, `terrain.image` is refused.
Settings load_scenario(const std::string& name_or_path, const std::vector<std::string>& changes,
                       Atlas& atlas);
Settings parse_scenario(std::string_view text, const std::vector<std::string>& changes, std::string_view name,
                        Atlas* atlas);

}  // namespace loam
