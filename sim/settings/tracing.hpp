// From the pixels of a picture to the cells of a map.
//
// A pixel takes the material of the nearest color. That alone would line a soft edge with a third material:
// halfway from stone to air lies obsidian. So a pixel that is a blend of two pure ones nearby chooses
// between those two.

#pragma once

#include <compare>
#include <cstdint>
#include <string>
#include <vector>

#include "loam/settings.hpp"
#include "sim/settings/png_file.hpp"

namespace loam {

struct Swatch {
  std::uint32_t color = 0;
  std::string material;
  bool attracts = true;  // Otherwise only its exact color counts.

  friend auto operator<=>(const Swatch&, const Swatch&) = default;
};

struct Tracing {
  Map map;
  std::string doubts;  // Why the map may not be what was meant, or nothing.
};

// Of swatches that are as near, the first counts. At least one must attract.
Tracing traced(const Pixels& picture, const std::vector<Swatch>& swatches);

}  // namespace loam
