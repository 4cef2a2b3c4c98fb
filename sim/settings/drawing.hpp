#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sim/settings/atlas.hpp"
#include "sim/settings/entries.hpp"
#include "sim/settings/faults.hpp"

namespace loam {

// Two keys that are no settings. They say how to get `terrain.map` from a picture.
class Drawing {
 public:
  static constexpr std::string_view image_key = "terrain.image";
  static constexpr std::string_view palette_key = "terrain.palette";

  // Takes an entry of either, or says what is wrong with it.
  std::optional<std::string> read(const Entry& entry);
  // Gives the terrain its map, and the world those sides of the picture that it has not been given. Returns
  // false if there is a picture and that fails.
  bool apply(Settings& settings, Atlas* atlas, Faults& faults) const;

 private:
  struct NamedColor {
    std::string key;
    Swatch swatch;
  };

  std::optional<std::string> name_color(const Entry& entry, const std::string& color,
                                        const std::string& material);
  // Empty if the palette has a fault.
  std::vector<Swatch> swatches(const Settings& settings, Faults& faults) const;

  std::string image_;
  std::vector<NamedColor> palette_;
};

}  // namespace loam
