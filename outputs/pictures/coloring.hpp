#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "loam/frame.hpp"
#include "outputs/pictures/palette.hpp"

namespace loam {

enum class ColorBy : std::uint8_t { energy, age, generation, speed, sight, turn_rate, wander, species };

inline constexpr auto color_by_names = std::to_array<std::string_view>(
    {"energy", "age", "generation", "speed", "sight", "turn_rate", "wander", "species"});

std::string_view name_of(ColorBy color_by);
// Ignores letter case. Throws InputError for any other.
ColorBy color_by_named(std::string_view name);

inline double value_of(const Organism& it, ColorBy color_by) {
  switch (color_by) {
    case ColorBy::energy: return it.energy;
    case ColorBy::age: return it.age;
    case ColorBy::generation: return static_cast<double>(it.generation);
    case ColorBy::speed: return it.traits.speed;
    case ColorBy::sight: return it.traits.sight;
    case ColorBy::turn_rate: return it.traits.turn_rate;
    case ColorBy::wander: return it.traits.wander;
    case ColorBy::species: break;
  }
  return it.species;
}

// The values at the two ends of a scale.
struct ColorRange {
  double low = 0;
  double high = 1;

  // One that spans a large factor goes by ratios.
  bool is_logarithmic() const { return low > 0 && high > 8 * low; }
  double share_of(double value) const;
  double middle() const;
};

// Throws InputError unless both are finite, and the first is the lower.
ColorRange checked_color_range(double low, double high);

// Outward, to numbers that a legend can print. Where all are alike, their value lies in the middle.
ColorRange scale_around(ColorRange seen, ColorBy color_by);

// Gives each organism of a world its color.
class Coloring {
 public:
  // Without a choice: by species where there are any, and else by the share of `max_energy`.
  Coloring(const Settings& settings, std::optional<ColorBy> choice, std::optional<ColorRange> range);

  // Unless a range was given, the scale widens to hold all of the frame's organisms. It never narrows, so
  // that a video does not flicker.
  void fit(const Frame& frame);
  Rgb color_of(const Organism& organism) const;

  const std::optional<ColorBy>& choice() const { return choice_; }
  const ColorRange& range() const { return range_; }
  const std::vector<Species>& species() const { return species_; }

 private:
  std::vector<Species> species_;
  std::optional<ColorBy> choice_;
  bool is_fixed_;
  ColorRange range_;
  std::optional<ColorRange> seen_;
};

// In the top left corner, unless it would hide over a third of the picture. The coloring must have a choice.
void draw_legend(const Coloring& coloring, Image& image);

}  // namespace loam
