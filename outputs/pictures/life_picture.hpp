#pragma once

#include "outputs/pictures/coloring.hpp"
#include "outputs/pictures/viewport.hpp"

namespace loam {

// Draws food as dots, and over it organisms as drops that point where they head.
void draw_life(const Frame& frame, const Viewport& viewport, const Coloring& coloring, Image& image);

}  // namespace loam
