// Turns a scene into the bytes of a frame, which page/frame.js reads. Numbers are varints.
//
//   | length | JSON | runs of cells, the field, awake chunks, the lattice and specks | food | sprites |
//
// Food and organisms come one by one while they are few, and else as specks in a raster, so the size of a
// frame is bounded by that of the page. Exclusive organisms are always a raster, the lattice, with the values
// of specks. A field comes as the steps of its scale. Rasters are sent as changes to those of the page's last
// frame.

#pragma once

#include <optional>
#include <span>
#include <string>
#include <utility>

#include "viewer/edits/json_fields.hpp"
#include "viewer/scene.hpp"

namespace loam::viewer {

// A speck's value is 0 for nothing, 1 for food, and for an organism 2 more than its color. That is the index
// of its species or of its family's color, a boolean, or one of these steps of the scale.
inline constexpr int color_steps = 64;
// Of one that lacks the chosen state.
inline constexpr std::uint8_t neutral_color = color_steps;

Json tint_json(palette::Tint tint);

// Run-length encodes what turns `earlier` into the raster, as pairs of a length and a byte: so many squares
// take that value, or with 255 stay as they were. No value may be 255. An earlier one on another grid is of
// no use.
void write_runs(const Raster& raster, const Raster& earlier, std::string& out);

// Writes the frames of one page.
class FrameWriter {
 public:
  // It adds the grids and the legend to the status.
  std::string write(Scene scene, Json status);

 private:
  std::uint8_t color_of(const Scene::Sprite& sprite) const;
  void mark(std::span<const Scene::Sprite> sprites, Raster& raster) const;
  Raster specks_from(Scene& scene) const;
  const char* name_of_colors() const;
  Raster field_from(const Scene& scene, Json& status);

  Raster cells_;
  Raster field_;
  Raster awake_;
  Raster lattice_;
  Raster specks_;
  std::optional<ColorChoice> color_by_;
  ColorScale scale_;
  std::optional<ColorRange> range_;  // Of that scale, in this frame.
  std::string field_name_;
  FieldScale field_scale_;
  std::optional<std::pair<palette::FieldLook, palette::Signs>> tints_sent_;
};

}  // namespace loam::viewer
