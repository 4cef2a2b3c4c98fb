#pragma once

#include <cstdint>
#include <filesystem>

#include "core/pages.hpp"

namespace loam {

// A picture's own numbers, scaled to 8 bits. Gamma and color profiles are ignored, so that a pixel has the
// color that was typed into the paint program, on every machine.
struct Pixels {
  struct Pixel {
    std::uint8_t red, green, blue, alpha;

    friend bool operator==(Pixel, Pixel) = default;
  };

  Pixel operator()(int x, int y) const { return all[static_cast<std::size_t>(y) * width + x]; }

  int width = 0;
  int height = 0;
  PageVector<Pixel> all;  // Top row first.
};

// Throws InputError with the cause. One that is too large for a map is refused by its header.
Pixels read_png(const std::filesystem::path& path);

}  // namespace loam
