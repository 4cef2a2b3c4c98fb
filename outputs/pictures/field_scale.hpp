// Which of a field's values gets which color. Pictures and the viewer share it.

#pragma once

#include <cstdint>
#include <deque>
#include <span>
#include <vector>

#include "outputs/pictures/coloring.hpp"

namespace loam {

// Its colors brighten away from the origin, which is the value in it that is nearest to 0.
struct FieldRange {
  static constexpr double straight = 0.5;

  // As the user gave it: by ratios if a ColorRange would go so.
  static FieldRange fixed_at(const ColorRange& ends);

  palette::Signs signs() const;
  // From 0 at the low end to the last of palette::field_steps. With both signs, 0 lies in the middle.
  std::vector<std::uint8_t> steps_of(std::span<const float> values) const;
  // The values at even distances along its steps.
  std::vector<double> marks() const;

  double low = 0;
  double high = 1;
  // How far from the origin to an end a value is half as bright as it. Below `straight`, the scale is linear
  // near the origin and logarithmic beyond, like the mu-law.
  double bend = straight;
  // Whether some values lie beyond that end.
  bool is_open_below = false;
  bool is_open_above = false;
};

// A range that follows a field from frame to frame without flicker. It leaves out a few cells that are far
// hotter than all others, and bends so that the bulk of the field shows.
class FieldScale {
 public:
  explicit FieldScale(std::optional<ColorRange> fixed = {});

  // Takes the values that are drawn.
  const FieldRange& follow(std::span<const float> values, std::uint64_t tick);

 private:
  struct Spread {
    ColorRange ends;
    double typical = 0;  // A distance from the origin. The cells within it hold half of the field.
  };

  static Spread spread_of(std::span<const float> values, ColorRange all);
  void fit(const Spread& spread);

  bool is_fixed_;
  FieldRange range_;
  ColorScale ends_;
  std::deque<Spread> recent_;
  std::uint64_t tick_ = 0;
};

}  // namespace loam
