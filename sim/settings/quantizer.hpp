#pragma once

#include <compare>
#include <cstdint>
#include <string>
#include <vector>

#include "loam/settings.hpp"
#include "sim/settings/png_reader.hpp"

namespace loam {

struct PaletteEntry {
  std::uint32_t color = 0;
  std::string material;
  bool matches_nearby = true;  // Otherwise only its exact color counts.

  friend auto operator<=>(const PaletteEntry&, const PaletteEntry&) = default;
};

struct QuantizedImage {
  Map map;
  std::string warning;  // Why the map may not be what was meant, or nothing.
};

// Of entries that are as near, the first counts. At least one must match nearby colors.
QuantizedImage quantized(const Pixels& picture, const std::vector<PaletteEntry>& palette);

}  // namespace loam
