#include "sim/io/picture/camera.hpp"

#include "sim/simulation.hpp"

namespace loam {

Camera::Camera(const World& world, const Viewport& viewport, PictureStyle style)
    : world_(world), viewport_(viewport), style_(style) {
  if (const auto& terrain = Simulation::of(world).terrain) terrain_.emplace(*terrain, viewport);
}

const Image& Camera::take() {
  constexpr Rgb night = Rgb::from_hex(0x10131c);
  if (terrain_) {
    terrain_->update();
    frame_ = terrain_->image();
  } else {
    frame_ = Image(viewport_.width(), viewport_.height(), night);
  }
  if (world_.settings().life) draw_life(world_, viewport_, style_.color_by, frame_);
  if (terrain_ && style_.show_awake) terrain_->mark_awake(frame_);
  return frame_;
}

}  // namespace loam
