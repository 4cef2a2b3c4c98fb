#pragma once

#include "outputs/pictures/coloring.hpp"

namespace loam {

// In the top left corner, unless it would hide over a third of the picture. The coloring must have a choice.
void draw_legend(const Coloring& coloring, Image& image);

}  // namespace loam
