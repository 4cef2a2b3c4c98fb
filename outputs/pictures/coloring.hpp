#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <string>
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
  founder,
  state_number,
  state_boolean
};

// Of all but state, whose names are its world's.
inline constexpr auto color_by_names = std::to_array<std::string_view>(
    {"energy", "age", "generation", "speed", "sight", "turn_rate", "wander", "species", "founder"});

// The others tell kinds apart.
constexpr bool has_scale(ColorBy color_by) {
  return color_by < ColorBy::species || color_by == ColorBy::state_number;
}
constexpr bool is_state(ColorBy color_by) { return color_by >= ColorBy::state_number; }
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
    case ColorBy::founder:
    case ColorBy::state_number:
    case ColorBy::state_boolean: break;
  }
  return 0;
}

// Something that the organisms of one world can be colored by.
struct ColorChoice {
  ColorBy by = ColorBy::species;
  std::string name;
  std::size_t column = 0;  // Of state: its place in Frame::state().

  friend bool operator==(const ColorChoice&, const ColorChoice&) = default;
};

// The names of its state first.
std::vector<ColorChoice> color_choices(const Settings& settings);
// Letter case counts only for state. Throws InputError for any other.
ColorChoice color_choice_named(std::string_view name, const Settings& settings);
// Where all are of one blank species, only state tells them apart, so this is the first name of that.
std::optional<ColorChoice> default_color_choice(const Settings& settings);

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
  Coloring(const Settings& settings, std::optional<ColorChoice> choice, std::optional<ColorRange> range);

  // Before each frame is drawn. A range that was given stays.
  void fit(const Frame& frame);
  // Of the organism at this place in that frame.
  Rgb color_of(const Frame& frame, std::size_t index) const;

  const std::optional<ColorChoice>& choice() const { return choice_; }
  const std::optional<ColorRange>& range() const { return range_; }
  const std::vector<Species>& species() const { return species_; }
  const std::vector<Family>& families() const { return families_; }
  // Whether some species lacks the chosen state.
  bool has_neutrals() const { return has_neutrals_; }

 private:
  // Empty for one that lacks the chosen state.
  std::optional<double> value_at(const Frame& frame, std::size_t index) const;

  std::vector<Species> species_;
  std::optional<ColorChoice> choice_;
  bool has_neutrals_ = false;
  bool is_fixed_;
  std::optional<ColorRange> range_;
  ColorScale scale_;
  std::vector<Family> families_;
};

}  // namespace loam
