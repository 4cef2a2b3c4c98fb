#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "studies/report/axis.hpp"

namespace loam::studies {

struct PlotPoint {
  double x = 0;
  double y = 0;
  // An error bar, if they differ.
  double low = y;
  double high = y;
};

enum class Stroke : std::uint8_t {
  measured,   // A marker on each point, and a line through them.
  points,     // Markers alone.
  line,       // For a long series.
  band,       // Likewise, filled from each low to its high.
  predicted,  // Dashed.
  guide,      // Thin and grey, such as the ideal.
};

struct Series {
  std::string name;  // Empty to leave it out of the legend.
  std::vector<PlotPoint> points;
  Stroke stroke = Stroke::measured;
};

struct Plot {
  std::string key;  // Also saved as KEY.svg, unless this is empty.
  std::string title;
  Axis x;
  Axis y;
  std::vector<Series> series;
};

// A whole SVG document that needs no style sheet, so it can go into a paper as it is. Series differ in
// marker as well as colour. Points that an axis cannot show are left out.
std::string to_svg(const Plot& plot);

}  // namespace loam::studies
