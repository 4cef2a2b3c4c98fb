#include "outputs/pictures/camera.hpp"

#include <cmath>

namespace loam {
namespace {

// Draws shapes of one size with smooth edges. One that is smaller than a pixel tints it instead.
class Brush {
 public:
  Brush(Image& image, const Viewport& viewport, double radius)
      : image_(image), viewport_(viewport), radius_(radius * viewport.scale()) {}

  void food(Point center) {
    if (radius_ < speck_radius) {
      speck(center, palette::food_speck.color, palette::food_speck.opacity);
      return;
    }
    around(center, radius_ + 1, [&](Rgb& pixel, double dx, double dy) {
      pixel = palette::food.over(pixel, coverage(length(dx, dy) - radius_));
    });
  }

  void drop(Point center, double heading, Rgb color) {
    if (radius_ < speck_radius) {
      speck(center, color, 0.8);
      return;
    }
    const Point ahead{std::cos(heading), std::sin(heading)};
    const double outline = std::min(1.0, radius_ / 4);
    around(center, tail_length * radius_ + 2, [&](Rgb& pixel, double dx, double dy) {
      const double forward = dx * ahead.x + dy * ahead.y;
      const double aside = dy * ahead.x - dx * ahead.y;
      const double tailward = std::clamp(-forward / (tail_length * radius_), 0.0, 1.0);
      const double outside =
          length(forward + tailward * tail_length * radius_, aside) - radius_ * (1 - tailward);
      pixel = palette::outline.over(pixel, coverage(outside - outline));
      pixel = mixed(pixel, color, (1 - 0.6 * tailward) * coverage(outside));
    });
  }

 private:
  static constexpr double speck_radius = 0.6;
  static constexpr double tail_length = 2.4;  // In radii.

  static double length(double dx, double dy) { return std::sqrt(dx * dx + dy * dy); }
  // How much of a pixel a shape covers, by the distance of its center outside the shape.
  static double coverage(double outside) { return std::clamp(0.5 - outside, 0.0, 1.0); }

  void speck(Point center, Rgb color, double faintest) {
    const double strength = std::max(faintest, 2 * radius_ * radius_);
    around(center, 1, [&](Rgb& pixel, double dx, double dy) {
      if (std::max(std::abs(dx), std::abs(dy)) <= 0.5) pixel = mixed(pixel, color, strength);
    });
  }

  // Visits each pixel within reach, with its offset from the center in pixels, y upward.
  template <class Visit>
  void around(Point center, double reach, Visit visit) {
    const double units = reach / viewport_.scale();
    const double column = viewport_.column_of(center.x);
    const double row = viewport_.row_of(center.y);
    viewport_.pixels_of({center.x - units, center.y - units, 2 * units, 2 * units})
        .for_each([&](int x, int y) { visit(image_(x, y), x + 0.5 - column, row - (y + 0.5)); });
  }

  Image& image_;
  const Viewport& viewport_;
  double radius_;  // In pixels.
};

// Food as dots, and over it organisms as drops that point where they head.
void draw_life(const Frame& frame, const Viewport& viewport, const Coloring& coloring, Image& image) {
  const LifeSettings& life = *frame.settings().life;
  Brush brush(image, viewport, life.resources.radius);
  for (const Resource& resource : frame.resources()) brush.food({resource.x, resource.y});

  for (auto ancestry = frame.ancestry().begin(); const Organism& organism : frame.organisms()) {
    Brush(image, viewport, coloring.species()[organism.species].organisms.radius)
        .drop({organism.x, organism.y}, organism.heading, coloring.color_of(organism, *ancestry++));
  }
}

}  // namespace

Camera::Camera(const Settings& settings, const Viewport& viewport, PictureStyle style)
    : viewport_(viewport), style_(style) {
  if (settings.terrain) terrain_.emplace(settings, viewport);
  if (settings.life) coloring_.emplace(settings, style.color_by, style.color_range);
}

Frame Camera::frame_of(const World& world) const {
  return terrain_ ? world.frame(terrain_->region(), terrain_->shown()) : world.frame();
}

const Image& Camera::draw(const Frame& frame) {
  if (terrain_) {
    terrain_->update(frame);
    image_ = terrain_->image();
  } else {
    image_ = Image(viewport_.width(), viewport_.height(), palette::background);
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
