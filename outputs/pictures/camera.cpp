#include "outputs/pictures/camera.hpp"

#include <cmath>
#include <utility>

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

// The pixels whose centers lie in the cell, or else the one that holds it. Large cells get a seam.
void fill_cell(Image& image, const Viewport& viewport, Point center, Rgb color) {
  const int seam = viewport.scale() >= 8 ? 1 : 0;
  const auto span_of = [&](double middle, int side) {
    const auto edge = [&](double place) {
      return static_cast<int>(std::clamp<double>(std::floor(place), 0, side));
    };
    const double half = std::max(viewport.scale(), 1.0) / 2;
    return std::pair(edge(middle - half + 0.5), edge(middle + half + 0.5 - seam));
  };
  const auto [left, right] = span_of(viewport.column_of(center.x), image.width);
  const auto [top, bottom] = span_of(viewport.row_of(center.y), image.height);
  PixelBox{left, top, right, bottom}.for_each([&](int x, int y) { image(x, y) = color; });
}

// Those of a lattice as cells, food as dots, and over them the others as drops that point where they head.
void draw_life(const Frame& frame, const Viewport& viewport, const Coloring& coloring, Image& image) {
  const std::span<const Organism> organisms = frame.organisms();
  const std::vector<Species>& species = coloring.species();
  for (std::size_t i = 0; i < organisms.size(); ++i) {
    const Organism& it = organisms[i];
    if (species[it.species].exclusive) fill_cell(image, viewport, {it.x, it.y}, coloring.color_of(frame, i));
  }

  Brush brush(image, viewport, frame.settings().life->resources.radius);
  for (const Resource& resource : frame.resources()) brush.food({resource.x, resource.y});

  std::vector<Brush> brushes;
  brushes.reserve(species.size());
  for (const Species& it : species) brushes.emplace_back(image, viewport, drawn_radius(it, frame.settings()));
  for (std::size_t i = 0; i < organisms.size(); ++i) {
    const Organism& it = organisms[i];
    if (!species[it.species].exclusive)
      brushes[it.species].drop({it.x, it.y}, it.heading, coloring.color_of(frame, i));
  }
}

Region holding_both(const Region& one, const Region& other) {
  const double left = std::min(one.x, other.x);
  const double bottom = std::min(one.y, other.y);
  return {left, bottom, std::max(one.x + one.width, other.x + other.width) - left,
          std::max(one.y + one.height, other.y + other.height) - bottom};
}

}  // namespace

double drawn_radius(const Species& species, const Settings& settings) {
  constexpr double radius_of_a_blank = 0.5;
  const double radius = species.organisms.radius;
  if (species.behavior != Behavior::rules || species.exclusive || radius != radius_of_a_blank) return radius;
  double founders = 1;
  for (const Species& it : settings.life->species)
    founders += it.exclusive ? 0 : static_cast<double>(it.organisms.initial_count);
  const double spacing = std::sqrt(settings.width * settings.height / founders);
  return std::min({radius, spacing / 5, std::max(settings.width, settings.height) / 80});
}

Camera::Camera(const Settings& settings, const Viewport& viewport, const PictureStyle& style)
    : viewport_(viewport), show_awake_(style.show_awake), has_legends_(style.has_legends) {
  if (settings.terrain) terrain_.emplace(settings, viewport);
  if (const auto field = shown_field(style.field, settings))
    field_.emplace(settings, viewport, *field, style.field);
  if (settings.life)
    coloring_.emplace(settings, style.color_by ? style.color_by : default_color_choice(settings),
                      style.color_range);
}

Frame Camera::frame_of(const World& world) const {
  if (!terrain_) return world.frame(field_ ? viewport_.region() : Region{0, 0, 0, 0});
  const Region shaded = terrain_->region();
  return world.frame(field_ ? holding_both(shaded, viewport_.region()) : shaded, terrain_->shown());
}

const Image& Camera::draw(const Frame& frame) {
  if (terrain_) {
    terrain_->update(frame);
    image_ = terrain_->image();
  } else {
    image_ = Image(viewport_.width(), viewport_.height(), palette::background);
  }
  std::vector<Legend> legends;
  if (field_) legends.push_back(field_->draw_over(image_, frame));
  if (coloring_) {
    coloring_->fit(frame);
    draw_life(frame, viewport_, *coloring_, image_);
    if (coloring_->choice()) legends.push_back(legend_of(*coloring_));
  }
  if (terrain_ && show_awake_) terrain_->mark_awake(image_);
  if (has_legends_) draw_legends(legends, image_);
  return image_;
}

}  // namespace loam
