#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "loam/frame.hpp"
#include "outputs/pictures/palette.hpp"

namespace loam {

enum class ColorBy : std::uint8_t {
  energy,
  age,
  generation,
  speed,
  sight,
  turn_rate,
  wander,
  species,
  founder
};

inline constexpr auto color_by_names = std::to_array<std::string_view>(
    {"energy", "age", "generation", "speed", "sight", "turn_rate", "wander", "species", "founder"});

std::string_view name_of(ColorBy color_by);
// Ignores letter case. Throws InputError for any other.
ColorBy color_by_named(std::string_view name);

// The others tell kinds apart, and have no value.
constexpr bool has_scale(ColorBy color_by) { return color_by < ColorBy::species; }
// Empty for what needs none.
constexpr std::string_view unit_of(ColorBy color_by) { return color_by == ColorBy::age ? "time units" : ""; }

inline double value_of(const Organism& it, ColorBy color_by) {
  switch (color_by) {
    case ColorBy::energy: return it.energy;
    case ColorBy::age: return it.age;
    case ColorBy::generation: return static_cast<double>(it.generation);
    case ColorBy::speed: return it.traits.speed;
    case ColorBy::sight: return it.traits.sight;
    case ColorBy::turn_rate: return it.traits.turn_rate;
    case ColorBy::wander: return it.traits.wander;
    case ColorBy::species:
    case ColorBy::founder: break;
  }
  return 0;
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

// The least range that holds both.
inline ColorRange spanning(const std::optional<ColorRange>& one, ColorRange other) {
  return one ? ColorRange{std::min(one->low, other.low), std::max(one->high, other.high)} : other;
}

// Throws InputError unless both are finite, and the first is the lower.
ColorRange checked_color_range(double low, double high);

// A scale that follows its values. It widens at once, and narrows only when they take less than half of it,
// so that colors do not flicker.
class ColorScale {
 public:
  // Takes the range of all who live, if any do. Its own ends are numbers that a legend can print.
  std::optional<ColorRange> follow(std::optional<ColorRange> values, ColorBy color_by);

 private:
  std::optional<ColorRange> held_;
};

struct Family {
  EntityId founder;
  std::uint64_t size;
};

// As many as a legend lists, from the founder of each who lives.
std::vector<Family> largest_families(std::vector<EntityId> founders);

// Gives each organism of a world its color.
class Coloring {
 public:
  // Without a choice: by species where there are any, and else by the share of `max_energy`.
  Coloring(const Settings& settings, std::optional<ColorBy> choice, std::optional<ColorRange> range);

  // Before each frame is drawn. A range that was given stays.
  void fit(const Frame& frame);
  Rgb color_of(const Organism& organism, const Ancestry& ancestry) const;

  const std::optional<ColorBy>& choice() const { return choice_; }
  const std::optional<ColorRange>& range() const { return range_; }
  const std::vector<Species>& species() const { return species_; }
  const std::vector<Family>& families() const { return families_; }

 private:
  std::vector<Species> species_;
  std::optional<ColorBy> choice_;
  bool is_fixed_;
  std::optional<ColorRange> range_;
  ColorScale scale_;
  std::vector<Family> families_;
};

// In the top left corner, unless it would hide over a third of the picture, or has nothing to explain. The
// coloring must have a choice.
void draw_legend(const Coloring& coloring, Image& image);

}  // namespace loam
