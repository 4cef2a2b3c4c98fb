#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "outputs/pictures/field_scale.hpp"
#include "outputs/pictures/legend.hpp"
#include "outputs/pictures/viewport.hpp"

namespace loam {

// Equal stretches of one axis of a world. Each is at least a cell long, and has the cells whose centers it
// holds.
struct Stretches {
  double start = 0;
  double length = 1;
  int count = 0;
};

// Max pooling: for each square, row by row from the bottom, the value in it that is farthest from 0. So a
// lone cell shows at any scale. With a stride, it reads only every so many columns and rows of a chunk.
std::vector<float> peaks_of(std::span<const FieldChunk> chunks, const Stretches& columns,
                            const Stretches& rows, int stride = 1);

// What the user has said of the field to draw.
struct FieldStyle {
  std::string name;  // If empty, the first, unless there is terrain to show and nothing else here is set.
  std::optional<ColorRange> range;
  bool is_alone = false;  // Without the terrain.
};

// Its place in the settings' fields. The name `none` gives none, unless a field has it. Throws InputError for
// any other that the world lacks.
std::optional<std::size_t> shown_field(const FieldStyle& style, const Settings& settings);
palette::FieldLook field_look(bool is_alone, const Settings& settings);

// Draws one field in the frames of one world.
class FieldPicture {
 public:
  FieldPicture(const Settings& settings, const Viewport& viewport, std::size_t field,
               const FieldStyle& style);

  // The frame must hold the viewport's region. Returns the legend of what it drew.
  Legend draw_over(Image& image, const Frame& frame);

 private:
  Viewport viewport_;
  std::string name_;
  palette::FieldLook look_;
  Stretches columns_;
  Stretches rows_;
  FieldScale scale_;
};

}  // namespace loam
