#include "outputs/pictures/field_scale.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <utility>

namespace loam {
namespace {

double origin_of(double low, double high) { return std::clamp(0.0, low, high); }

ColorRange extremes_of(std::span<const float> values) {
  float least = values.empty() ? 0 : values.front();
  float most = least;
  for (const float it : values) {
    least = std::min(least, it);
    most = std::max(most, it);
  }
  return {least, most};
}

// Of the sizes that are not 0, in bins a quarter of an octave wide.
class SizeHistogram {
 public:
  void add(float size) {
    if (size == 0) return;
    Bin& bin = bins_[std::bit_cast<std::uint32_t>(size) >> unused_bits];
    bin = {bin.count + 1, std::max(bin.largest, size)};
    ++count_;
  }

  // The largest, unless a few stand far above all others.
  double top() const {
    constexpr std::uint32_t most_outliers = 16;
    constexpr double far = 8;
    const double largest = largest_without(0);
    const double usual = largest_without(std::min(most_outliers, count_ / 20));
    return largest > far * usual ? usual : largest;
  }

  // The median, with each weighed by its size up to the cap. So a wide and faint halo counts for little.
  double typical(double cap) const {
    const auto weight_of = [&](const Bin& it) { return it.count * std::min<double>(it.largest, cap); };
    double left = 0;
    for (const Bin& it : bins_) left += weight_of(it) / 2;
    for (const Bin& it : bins_) {
      left -= weight_of(it);
      if (left < 0) return std::min<double>(it.largest, cap);
    }
    return 0;
  }

 private:
  static constexpr int unused_bits = 21;

  struct Bin {
    std::uint32_t count;
    float largest;
  };

  double largest_without(std::uint32_t skipped) const {
    for (std::size_t i = bins_.size(); i-- > 0;) {
      if (bins_[i].count > skipped) return bins_[i].largest;
      skipped -= bins_[i].count;
    }
    return 0;
  }

  std::array<Bin, std::size_t{1} << (31 - unused_bits)> bins_{};
  std::uint32_t count_ = 0;
};

// It changes only when it is far off, and then to one that gives round marks.
double bend_toward(double ideal, double bend) {
  constexpr auto bends = std::to_array({FieldRange::straight, 0.2, 0.1, 0.05, 0.02, 0.01});
  constexpr double far = 3;
  ideal = std::clamp(ideal, bends.back(), bends.front());
  const auto factor_to = [&](double it) { return std::max(it / ideal, ideal / it); };
  return factor_to(bend) < far ? bend : std::ranges::min(bends, {}, factor_to);
}

}  // namespace

FieldRange FieldRange::fixed_at(const ColorRange& ends) {
  constexpr double sharpest = 1e-100;  // Its square must not vanish.
  const double bend = (ends.middle() - ends.low) / (ends.high - ends.low);
  return {ends.low, ends.high, ends.is_logarithmic() ? std::max(bend, sharpest) : straight};
}

palette::Signs FieldRange::signs() const {
  if (low >= 0) return palette::Signs::positive;
  return high > 0 ? palette::Signs::both : palette::Signs::negative;
}

std::vector<std::uint8_t> FieldRange::steps_of(std::span<const float> values) const {
  constexpr int last = palette::field_steps - 1;
  const double origin = origin_of(low, high);
  const int steps_below = low < origin ? last / (high > origin ? 2 : 1) : 0;
  const double gain = (1 - 2 * bend) / (bend * bend);
  const double whole = std::log1p(gain);
  const auto steps_to = [&](double value, double end, int steps) {
    const double share = (value - origin) / (end - origin);
    return static_cast<int>(std::rint(steps * (gain > 0 ? std::log(1 + gain * share) / whole : share)));
  };
  std::vector<std::uint8_t> steps(values.size());
  std::ranges::transform(values, steps.begin(), [&](double value) {
    value = std::clamp(value, low, high);
    if (value == origin) return steps_below;
    return value > origin ? steps_below + steps_to(value, high, last - steps_below)
                          : steps_below - steps_to(value, low, steps_below);
  });
  return steps;
}

std::vector<double> FieldRange::marks() const {
  const double origin = origin_of(low, high);
  const auto toward = [&](double end) { return origin + bend * (end - origin); };
  if (signs() != palette::Signs::both) return {low, toward(low < origin ? low : high), high};
  if (bend == straight) return {low, 0, high};
  return {low, toward(low), 0, toward(high), high};
}

FieldScale::FieldScale(std::optional<ColorRange> fixed)
    : is_fixed_(fixed), range_(fixed ? FieldRange::fixed_at(*fixed) : FieldRange{}) {}

const FieldRange& FieldScale::follow(std::span<const float> values, std::uint64_t tick) {
  constexpr std::size_t frames_remembered = 10;  // So that a field that pulses keeps its scale.
  const ColorRange all = extremes_of(values);
  if (!is_fixed_) {
    if (std::exchange(tick_, tick) == tick) recent_.clear();  // Nothing pulses while time stands still.
    if (recent_.size() == frames_remembered) recent_.pop_front();
    Spread widest = recent_.emplace_back(spread_of(values, all));
    for (const Spread& it : recent_)
      widest = {spanning(widest.ends, it.ends), std::max(widest.typical, it.typical)};
    fit(widest);
  }
  // An end such as 0.3 holds its own nearest binary32 number.
  constexpr double rounding = 1e-7;
  range_.is_open_below |= all.low < range_.low - rounding * std::abs(range_.low);
  range_.is_open_above |= all.high > range_.high + rounding * std::abs(range_.high);
  return range_;
}

FieldScale::Spread FieldScale::spread_of(std::span<const float> values, ColorRange all) {
  const auto origin = static_cast<float>(origin_of(all.low, all.high));
  SizeHistogram sizes;
  for (const float it : values) sizes.add(std::abs(it - origin));
  const double top = sizes.top();
  // Or 0.1 as a binary32 number, which is a little more, would be rounded up to 0.11.
  const double inward = 1e-6 * top;
  return {{std::max(all.low, origin - top) + inward, std::min(all.high, origin + top) - inward},
          sizes.typical(top)};
}

void FieldScale::fit(const Spread& spread) {
  constexpr double negligible = 0.01;  // As when rounding takes a density below 0.
  auto [low, high] = spread.ends;
  if (low < 0 && high > 0) {
    const double size = std::max(-low, high);
    low = -low > negligible * size ? -size : 0;
    high = high > negligible * size ? size : 0;
  }
  const ColorRange ends = ends_.follow(ColorRange{low, high}, ColorBy::state_number).value_or(ColorRange{});
  // Adding 0 turns -0 into what a legend should print.
  if (ends.low != range_.low || ends.high != range_.high)
    range_ = {ends.low + 0.0, ends.high + 0.0, range_.bend};
  const double origin = origin_of(ends.low, ends.high);
  const double reach = std::max(ends.high - origin, origin - ends.low);
  range_.bend = spread.typical > 0 ? bend_toward(spread.typical / reach, range_.bend) : FieldRange::straight;
}

}  // namespace loam
