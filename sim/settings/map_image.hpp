#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "loam/settings.hpp"
#include "sim/settings/entries.hpp"
#include "sim/settings/faults.hpp"
#include "sim/settings/quantizer.hpp"

// From a PNG to the cells of a map.
namespace loam {

// The pictures that a scenario names. Each is read once, however many variants of the scenario are read.
class ImageCache {
 public:
  // Throws InputError with the file and the cause.
  const Map& map_of(const std::string& name, const std::vector<PaletteEntry>& palette);

  std::vector<std::string> warnings() const;
  std::vector<std::filesystem::path> files() const;
  // Copies each into the study's folder.
  void keep_copies() const;

  std::filesystem::path folder;  // The scenario's.
  std::filesystem::path study;   // If there is one, its copy stands in for a picture that is gone.

 private:
  std::filesystem::path copy_of(const std::string& name) const;

  std::map<std::pair<std::string, std::vector<PaletteEntry>>, QuantizedImage> images_;
};

// Two keys that are no settings. They say how to get `terrain.map` from a picture.
class ImageKeys {
 public:
  static constexpr std::string_view image_key = "terrain.image";
  static constexpr std::string_view palette_key = "terrain.palette";

  // Takes an entry of either, or says what is wrong with it.
  std::optional<std::string> read(const Entry& entry);
  // Gives the terrain its map, and the world those sides of the picture that it has not been given. Returns
  // false if there is a picture and that fails.
  bool apply(Settings& settings, ImageCache* images, Faults& faults) const;

 private:
  struct NamedColor {
    std::string key;
    PaletteEntry entry;
  };

  std::optional<std::string> name_color(const Entry& entry, const std::string& color,
                                        const std::string& material);
  // Empty if the palette has a fault.
  std::vector<PaletteEntry> palette(const Settings& settings, Faults& faults) const;

  std::string image_;
  std::vector<NamedColor> named_;
};

}  // namespace loam
