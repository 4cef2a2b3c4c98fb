#pragma once

#include <optional>

#include "loam/picture.hpp"
#include "outputs/pictures/coloring.hpp"
#include "outputs/pictures/field_picture.hpp"
#include "outputs/pictures/terrain_picture.hpp"
#include "outputs/pictures/viewport.hpp"

namespace loam {

struct PictureStyle {
  std::optional<ColorChoice> color_by;  // It brings a legend. Without one, the default_color_choice().
  std::optional<ColorRange> color_range;
  bool show_awake = false;
  FieldStyle field;
  bool has_legends = true;
};

// Draws the frames of one world.
class Camera {
 public:
  // Throws InputError for a field that the world lacks.
  Camera(const Settings& settings, const Viewport& viewport, const PictureStyle& style);

  // The least frame that the next picture needs.
  Frame frame_of(const World& world) const;
  // That frame, or one of the whole world. The picture is valid until the next.
  const Image& draw(const Frame& frame);

 private:
  Viewport viewport_;
  bool show_awake_;
  bool has_legends_;
  std::optional<TerrainPicture> terrain_;
  std::optional<FieldPicture> field_;
  std::optional<Coloring> coloring_;
  Image image_;
};

// In world units. A blank that keeps its default radius is a point, and is drawn small enough to leave room
// between neighbors. An exclusive one fills its cell instead.
double drawn_radius(const Species& species, const Settings& settings);

Picture published(const Image& image);

}  // namespace loam
