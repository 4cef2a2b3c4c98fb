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
  std::variant<std::uint64_t, double> value;  // NaN for a measure that has none, which is null in JSON.

  double number() const;
  bool has_value() const;
  // The shortest that reads back exactly. Empty without a value.
  std::string text() const;
};

using Figures = std::vector<Figure>;

// It computes them.
Figures measure_figures(const World& world);

// Those that apply to a world of these settings.
Figures metrics_figures(const Metrics& metrics, const Settings& settings);
Figures census_figures(const Census& census, const Settings& settings);
// Of all its organisms. Empty where none of them can change.
Figures census_figures(const World& world);
Figures species_figures(const SpeciesSummary& it);
Figures field_figures(const FieldSummary& it);

// Traits mutate by factors, so where they drift apart their mean rises and their median does not. Of an even
// count it is the lower of the middle two.
Traits median_traits(std::span<const OrganismColumns> blocks);
// Of a species that lives and breeds, or nothing. A world without species has one with no name.
Figures median_figures(const World& world, const std::string& species);
// Those of all_figures() that have a value, and those medians, which cost too much for every tick.
Figures final_figures(const World& world);

// From all_figures(). The census of nobody reads 0, which a mean over runs would take for selection.
void drop_censuses_of_nobody(Figures& figures);

// A flat row of all that describes the world now, without the clock. It depends on the state alone.
Figures all_figures(const World& world);

// Quoted where CSV needs it, and after an apostrophe where a spreadsheet would take it for a formula.
std::string csv_field(std::string_view text);

}  // namespace loam
