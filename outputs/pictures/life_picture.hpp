#pragma once

#include <cstdint>

#include "loam/frame.hpp"
#include "outputs/pictures/viewport.hpp"

namespace loam {

enum class ColorBy : std::uint8_t { energy, age, generation, speed, sight, turn_rate, wander, species };

// Draws food as dots, and over it organisms as drops that point where they head.
void draw_life(const Frame& frame, const Viewport& viewport, ColorBy color_by, Image& image);

}  // namespace loam
