// What one page sees of one tick. A Frame holds every organism and every cell of its region, which for a
// large world is hundreds of megabytes. A scene holds only the cells that the page has pixels for, and a
// little of each thing in view.

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "loam/settings.hpp"
#include "loam/world.hpp"
#include "outputs/pictures/field_picture.hpp"

namespace loam::viewer {

// Squares over a part of a world. Their side is a power of two.
struct Grid {
  // Covers the part of the region that is in the world, as finely as a page can use and no finer than
  // `finest`. Its edges lie at multiples of 64 squares, so that a short pan leaves it as it is.
  static Grid over(const Region& region, double finest, const Settings& settings);

  // Of a point, in squares from the bottom left corner.
  double column_of(double x) const { return (x - left) / step; }
  double row_of(double y) const { return (y - bottom) / step; }
  std::size_t size() const { return static_cast<std::size_t>(columns) * rows; }

  double left = 0;
  double bottom = 0;
  double step = 1;
  int columns = 0;
  int rows = 0;

  friend bool operator==(const Grid&, const Grid&) = default;
};

// A byte for each square, row by row from the bottom.
struct Raster {
  Raster() = default;
  explicit Raster(const Grid& over) : grid(over), values(over.size()) {}

  Grid grid;
  std::vector<std::uint8_t> values;
};

// What a page asks to see.
struct Window {
  Region region;
  double pixel = 1;      // Its side, in world units.
  std::string color_by;  // If the world lacks it, as a picture does without a choice.
  bool shows_awake = false;
  std::optional<std::string> field;  // Empty for none. Without a name that the world has, as in a picture.
  bool is_field_alone = false;
};

struct Scene {
  // In squares of `life`, or for an exclusive organism of `lattice`.
  struct Spot {
    float column;
    float row;
  };
  struct Sprite {
    EntityId id;
    Spot spot;
    double value;  // Of what it is colored by, or NaN if it lacks that. For a family, the index of its color.
    float heading;
    std::uint8_t species;
  };
  struct ShownField {
    std::string name;
    palette::FieldLook look;
    Grid grid;
    std::vector<float> peaks;  // Of its squares.
  };

  // The world waits for this, so it only copies.
  Scene(const World& world, const Window& window);

  std::uint64_t tick;
  Raster cells;  // Indices into the terrain's own table of materials. A square shows the cell at its center.
  Raster awake;  // 1 where that cell's chunk is. Empty unless it was asked for.
  std::optional<ShownField> field;
  Grid life;
  Grid lattice;  // No finer than cells. Empty without an exclusive species.
  std::optional<ColorChoice> color_by;
  bool has_neutrals = false;  // Whether some species lacks that.
  std::vector<Spot> food;
  std::vector<Sprite> sprites;  // By species, and then by id.
  std::vector<Sprite> exclusives;
  std::optional<ColorRange> values;  // Of all who live, in view or not. Without a choice, the whole scale.
  std::vector<EntityId> founders;    // Of all who live, if they are colored by that.
};

}  // namespace loam::viewer
