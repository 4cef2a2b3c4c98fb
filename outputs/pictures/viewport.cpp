#include "outputs/pictures/viewport.hpp"

#include <fmt/format.h>

#include <cmath>

#include "loam/error.hpp"
#include "sim/settings/limits.hpp"
#include "sim/settings/sections.hpp"

namespace loam {
namespace {

Region inside_world(const Region& region, const Settings& settings) {
  const auto fits = [](double start, double length, double side) {
    return start >= 0 && length >= limits::smallest && start + length <= side;
  };
  if (fits(region.x, region.width, settings.width) && fits(region.y, region.height, settings.height))
    return region;
  throw InputError(
      fmt::format("the region {},{},{},{} must have an area and lie inside the world, which is {} x {}",
                  region.x, region.y, region.width, region.height, settings.width, settings.height));
}

double scale_for(const Region& region, std::optional<PixelSize> size, bool keeps_cells_even) {
  constexpr double usual_side = 1024;
  if (size) return std::min(size->width / region.width, size->height / region.height);
  const double scale = usual_side / std::max(region.width, region.height);
  return keeps_cells_even && scale >= 0.5 ? std::round(scale) : scale;
}

int whole_pixels(double length) { return std::max(1, static_cast<int>(std::lround(length))); }

}  // namespace

Viewport::Viewport(const Settings& settings, std::optional<Region> region, std::optional<PixelSize> size)
    : region_(inside_world(region.value_or(Region{0, 0, settings.width, settings.height}), settings)),
      scale_(scale_for(region_, size, has_cells(settings) || has_lattice(settings))),
      size_{whole_pixels(region_.width * scale_), whole_pixels(region_.height * scale_)} {}

PixelBox Viewport::pixels_of(const Region& part) const {
  const auto within = [](double place, double side) {
    return static_cast<int>(std::clamp(place, 0.0, side));
  };
  return {.left = within(column_of(part.x), width()),
          .top = within(row_of(part.y + part.height), height()),
          .right = within(std::ceil(column_of(part.x + part.width)), width()),
          .bottom = within(std::ceil(row_of(part.y)), height())};
}

}  // namespace loam
