#include "outputs/pictures/coloring.hpp"

#include <fmt/format.h>

#include <cmath>

#include "core/text.hpp"
#include "loam/error.hpp"
#include "sim/settings/species.hpp"

namespace loam {

std::string_view name_of(ColorBy color_by) { return color_by_names[static_cast<std::size_t>(color_by)]; }

ColorBy color_by_named(std::string_view name) {
  const auto* found = std::ranges::find(color_by_names, lower_case(name));
  if (found != color_by_names.end()) return static_cast<ColorBy>(found - color_by_names.begin());
  throw InputError(
      fmt::format("the colors must be by {}, not {}", one_of(color_by_names), in_quotes(excerpt(name))));
}

double ColorRange::share_of(double value) const {
  const double within = std::clamp(value, low, high);
  return is_logarithmic() ? (std::log(within) - std::log(low)) / (std::log(high) - std::log(low))
                          : (within - low) / (high - low);
}

double ColorRange::middle() const {
  return is_logarithmic() ? std::sqrt(low) * std::sqrt(high) : low + (high - low) / 2;
}

ColorRange checked_color_range(double low, double high) {
  if (std::isfinite(high - low) && low < high) return {low, high};
  throw InputError(
      fmt::format("a range of colors needs two finite numbers, the lower first, not {} and {}", low, high));
}

ColorRange scale_around(ColorRange seen, ColorBy color_by) {
  const bool is_trait = color_by >= ColorBy::speed;
  if (seen.high - seen.low <= 1e-3 * seen.high) return {0, seen.high > 0 ? 2 * seen.high : 1};
  const auto step_for = [](double size) { return std::pow(10, std::floor(std::log10(size)) - 1); };
  const double step = step_for(3 * (seen.high - seen.low));
  // Mutation multiplies, so only traits may go by ratios.
  const double low_step = seen.is_logarithmic() && is_trait ? step_for(seen.low) : step;
  return {seen.is_logarithmic() && !is_trait ? 0 : std::floor(seen.low / low_step) * low_step,
          std::ceil(seen.high / step) * step};
}

Coloring::Coloring(const Settings& settings, std::optional<ColorBy> choice, std::optional<ColorRange> range)
    : species_(inhabitants_of(*settings.life)),
      choice_(choice),
      is_fixed_(range),
      range_(range.value_or(ColorRange{})) {}

void Coloring::fit(const Frame& frame) {
  if (is_fixed_ || !choice_) return;
  for (const Organism& it : frame.organisms()) {
    const double value = value_of(it, *choice_);
    seen_ = seen_ ? ColorRange{std::min(seen_->low, value), std::max(seen_->high, value)}
                  : ColorRange{value, value};
  }
  if (seen_) range_ = scale_around(*seen_, *choice_);
}

Rgb Coloring::color_of(const Organism& organism) const {
  const Species& species = species_[organism.species];
  if (choice_ && choice_ != ColorBy::species)
    return palette::along(palette::scale, range_.share_of(value_of(organism, *choice_)));
  if (choice_ || !species.name.empty()) return Rgb::from_hex(species.color);
  return palette::along(palette::energy, organism.energy / species.organisms.max_energy);
}

}  // namespace loam
