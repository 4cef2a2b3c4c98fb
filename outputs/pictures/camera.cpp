#include "outputs/pictures/camera.hpp"

#include "sim/settings/sections.hpp"

namespace loam {

Camera::Camera(const Settings& settings, const Viewport& viewport, PictureStyle style)
    : viewport_(viewport), style_(style) {
  if (settings.terrain) terrain_.emplace(settings, viewport);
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
  if (frame.settings().life)
    draw_life(frame, viewport_,
              style_.color_by.value_or(has_species(frame.settings()) ? ColorBy::species : ColorBy::energy),
              image_);
  if (terrain_ && style_.show_awake) terrain_->mark_awake(image_);
  return image_;
}

}  // namespace loam
