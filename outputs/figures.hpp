#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "loam/world.hpp"

// The names under which a world's numbers appear in every output.
namespace loam {

struct Figure {
  std::string name;
  std::variant<std::uint64_t, double> value;

  // The shortest that reads back exactly.
  std::string text() const;
};

using Figures = std::vector<Figure>;

// Each is empty for a world that it does not apply to.
Figures metrics_figures(const World& world);
Figures census_figures(const World& world);
// Whether it is one of the census that has no value when nobody lives.
bool describes_the_living(const Figure& figure);

// A flat row of all that describes the world now, without the clock. It depends on the state alone.
Figures all_figures(const World& world);

// Quoted where CSV needs it.
std::string csv_field(std::string_view text);

}  // namespace loam
