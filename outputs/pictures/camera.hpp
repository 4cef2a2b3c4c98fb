#pragma once

#include <optional>

#include "loam/picture.hpp"
#include "outputs/pictures/coloring.hpp"
#include "outputs/pictures/terrain_picture.hpp"
#include "outputs/pictures/viewport.hpp"

namespace loam {

struct PictureStyle {
  std::optional<ColorBy> color_by;  // It brings a legend.
  std::optional<ColorRange> color_range;
  bool show_awake = false;
};

// Draws the frames of one world.
class Camera {
 public:
  Camera(const Settings& settings, const Viewport& viewport, PictureStyle style);

  // The least frame that the next picture needs.
  Frame frame_of(const World& world) const;
  // That frame, or one of the whole world. The picture is valid until the next.
  const Image& draw(const Frame& frame);

 private:
  Viewport viewport_;
  PictureStyle style_;
  std::optional<TerrainPicture> terrain_;
  std::optional<Coloring> coloring_;
  Image image_;
};

Picture published(const Image& image);

}  // namespace loam
