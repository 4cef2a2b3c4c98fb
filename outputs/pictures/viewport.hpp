#pragma once

#include <optional>

#include "loam/frame.hpp"
#include "outputs/pictures/image.hpp"

namespace loam {

struct PixelSize {
  int width = 0;
  int height = 0;
};

inline constexpr int largest_picture_side = 8192;

// Which part of a world falls on which pixels.
class Viewport {
 public:
  // The region, or the whole world, as large as fits the size. Without a size it is about 1024 pixels long,
  // with a whole number of them to a cell. Throws InputError for a region that is not inside the world.
  Viewport(const Settings& settings, std::optional<Region> region, std::optional<PixelSize> size);

  const Region& region() const { return region_; }
  int width() const { return size_.width; }
  int height() const { return size_.height; }
  // Pixels to a world unit.
  double scale() const { return scale_; }

  // Pixel (0, 0) covers the square from (0, 0) to (1, 1) at the top left.
  double column_of(double x) const { return (x - region_.x) * scale_; }
  double row_of(double y) const { return size_.height - (y - region_.y) * scale_; }
  double x_of(double column) const { return region_.x + column / scale_; }
  double y_of(double row) const { return region_.y + (size_.height - row) / scale_; }

  // Those of the picture that it touches.
  PixelBox pixels_of(const Region& part) const;

 private:
  Region region_;
  double scale_;
  PixelSize size_;
};

}  // namespace loam
