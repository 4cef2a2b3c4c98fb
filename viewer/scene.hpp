// What one page sees of one tick. A Frame holds every organism and every cell of its region, which for a
// large world is hundreds of megabytes. A scene holds only the cells that the page has pixels for, and a
// little of each thing in view.

#pragma once

#include <optional>
#include <vector>

#include "loam/world.hpp"
#include "outputs/pictures/coloring.hpp"
#include "viewer/raster.hpp"

namespace loam::viewer {

// What a page asks to see.
struct Window {
  Region region;
  double pixel = 1;  // Its side, in world units.
  ColorBy color_by = ColorBy::species;
  bool shows_awake = false;
};

struct Scene {
  // In squares of `life`.
  struct Spot {
    float column;
    float row;
  };
  struct Sprite {
    EntityId id;
    Spot spot;
    double value;  // Of what it is colored by.
    float heading;
    std::uint8_t species;
  };

  // The world waits for this, so it only copies.
  Scene(const World& world, const Window& window);

  Raster cells;  // Indices into the terrain's own table of materials. A square shows the cell at its center.
  Raster awake;  // 1 where that cell's chunk is. Empty unless it was asked for.
  Grid life;
  std::vector<Spot> food;
  std::vector<Sprite> sprites;       // By species, and then by id.
  std::optional<ColorRange> values;  // Of all who live, in view or not.
};

}  // namespace loam::viewer
