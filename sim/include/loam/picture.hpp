#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "loam/world.hpp"

namespace loam {

/// As the flags of `loam run --image`, which docs/commands.md describes.
struct PictureOptions {
  std::optional<std::array<int, 2>> pixels;  ///< The width and height to fit it into.
  std::optional<Region> region;
  std::string color_by;  ///< With a name, the picture has a legend.
  std::optional<std::array<double, 2>> color_range;
  bool show_awake = false;
  std::string show_field;  ///< If empty, a world without terrain shows its first field.
  std::optional<std::array<double, 2>> field_range;
  bool field_alone = false;
};

struct Picture {
  int width = 0;
  int height = 0;
  std::vector<std::uint8_t> rgb;  ///< Three bytes for each pixel, top row first.
};

/// Throws InputError for an option that is not allowed.
Picture draw(const World& world, const PictureOptions& options = {});

/// The bytes of a PNG file. Throws InputError unless its size and its pixels agree.
std::string png_of(const Picture& picture);

}  // namespace loam
