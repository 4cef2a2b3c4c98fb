#include "outputs/pictures/camera.hpp"

#include "outputs/pictures/legend.hpp"

namespace loam {

Camera::Camera(const Settings& settings, const Viewport& viewport, PictureStyle style)
    : viewport_(viewport), style_(style) {
  if (settings.terrain) terrain_.emplace(settings, viewport);
  if (settings.life) coloring_.emplace(settings, style.color_by, style.color_range);
}

Frame Camera::frame_of(const World& world) const {
  return terrain_ ? world.frame(terrain_->region(), terrain_->shown()) : world.frame();
}

const Image& Camera::draw(const Frame& frame) {
  constexpr Rgb night = Rgb::from_hex(0x10131c);
  if (terrain_) {
    terrain_->update(frame);
    image_ = terrain_->image();
  } else {
    image_ = Image(viewport_.width(), viewport_.height(), night);
  }
  if (coloring_) {
    coloring_->fit(frame);
    draw_life(frame, viewport_, *coloring_, image_);
  }
  if (terrain_ && style_.show_awake) terrain_->mark_awake(image_);
  if (coloring_ && style_.color_by) draw_legend(*coloring_, image_);
  return image_;
}

}  // namespace loam
