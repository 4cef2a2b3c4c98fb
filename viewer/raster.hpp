#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "loam/settings.hpp"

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

// Seven bits to a byte, lowest first. The top bit says that more follow.
void write_varint(std::uint64_t number, std::string& out);

// What turns `earlier` into the raster, as pairs of a length and a byte: so many squares take that value, or
// with 255 stay as they were. No value may be 255. An earlier one on another grid is of no use.
void write_runs(const Raster& raster, const Raster& earlier, std::string& out);

}  // namespace loam::viewer
