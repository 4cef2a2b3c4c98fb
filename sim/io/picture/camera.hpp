#pragma once

#include <optional>

#include "loam/world.hpp"
#include "sim/io/picture/life_picture.hpp"
#include "sim/io/picture/terrain_picture.hpp"
#include "sim/io/picture/viewport.hpp"

namespace loam {

struct PictureStyle {
  ColorBy color_by = ColorBy::energy;
  bool show_awake = false;
};

// Takes pictures of one world, which must outlive it.
class Camera {
 public:
  Camera(const World& world, const Viewport& viewport, PictureStyle style);

  // Valid until the next one.
  const Image& take();

 private:
  const World& world_;
  Viewport viewport_;
  PictureStyle style_;
  std::optional<TerrainPicture> terrain_;
  Image frame_;
};

}  // namespace loam
