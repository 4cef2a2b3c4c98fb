#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "outputs/pictures/coloring.hpp"

namespace loam {

// What the colors of one layer mean.
struct Legend {
  struct Ramp {
    std::string title;
    std::vector<std::uint32_t> colors;
    std::vector<std::string> labels;  // At even distances, from end to end.
  };
  struct Swatch {
    std::string label;
    Rgb color;
  };

  std::optional<Ramp> ramp;
  std::vector<Swatch> swatches;
};

// The font draws these with a bar beneath.
inline constexpr char at_most_sign = '<';
inline constexpr char at_least_sign = '>';

// A geometric mean is seldom round, and gets fewer digits.
std::string label_of(double mark, bool is_geometric_mean = false);

// The coloring must have a choice.
Legend legend_of(const Coloring& coloring);

// One under the other in the top left corner, unless they would hide over a third of the picture.
void draw_legends(std::span<const Legend> legends, Image& image);

}  // namespace loam
