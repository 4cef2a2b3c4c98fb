#include "outputs/pictures/coloring.hpp"

#include <fmt/format.h>

#include <cmath>
#include <functional>
#include <utility>

#include "core/text.hpp"
#include "loam/error.hpp"
#include "sim/settings/species.hpp"

namespace loam {
namespace {

// Outward, to round numbers. Where all are alike, their value lies in the middle.
ColorRange scale_around(ColorRange seen, ColorBy color_by) {
  const bool is_trait = color_by >= ColorBy::speed;
  const double least_step = color_by == ColorBy::generation ? 2 : 0;  // So that the middle is whole too.
  if (seen.high - seen.low <= 1e-3 * seen.high)
    return {0, seen.high > 0 ? 2 * seen.high : std::max(least_step, 1.0)};
  const auto step_for = [&](double size) {
    return std::max(std::pow(10, std::floor(std::log10(size)) - 1), least_step);
  };
  const double step = step_for(3 * (seen.high - seen.low));
  const double low_step = seen.is_logarithmic() && is_trait ? step_for(seen.low) : step;
  const ColorRange round{std::floor(seen.low / low_step) * low_step, std::ceil(seen.high / step) * step};
  // Mutation multiplies, so only traits may go by ratios.
  return {round.is_logarithmic() && !is_trait ? 0 : round.low, round.high};
}

}  // namespace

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

std::optional<ColorRange> ColorScale::follow(std::optional<ColorRange> values, ColorBy color_by) {
  if (!values) return held_ = std::nullopt;
  held_ = spanning(held_, *values);
  const ColorRange wide = scale_around(*held_, color_by);
  const ColorRange snug = scale_around(*values, color_by);
  if (wide.share_of(snug.high) - wide.share_of(snug.low) >= 0.5) return wide;
  held_ = values;
  return snug;
}

std::vector<Family> largest_families(std::vector<EntityId> founders) {
  constexpr std::size_t most = 5;
  std::ranges::sort(founders);
  std::vector<Family> families;
  for (const EntityId founder : founders) {
    if (families.empty() || families.back().founder != founder) families.push_back({founder, 0});
    ++families.back().size;
  }
  std::ranges::stable_sort(families, std::greater(), &Family::size);
  families.resize(std::min(families.size(), most));
  return families;
}

Coloring::Coloring(const Settings& settings, std::optional<ColorBy> choice, std::optional<ColorRange> range)
    : species_(inhabitants_of(*settings.life)), choice_(choice), is_fixed_(range), range_(range) {}

void Coloring::fit(const Frame& frame) {
  if (choice_ == ColorBy::founder) {
    std::vector<EntityId> founders(frame.ancestry().size());
    std::ranges::transform(frame.ancestry(), founders.begin(), &Ancestry::founder);
    families_ = largest_families(std::move(founders));
  }
  if (is_fixed_ || !choice_ || !has_scale(*choice_)) return;
  std::optional<ColorRange> values;
  for (const Organism& it : frame.organisms()) {
    const double value = value_of(it, *choice_);
    values = spanning(values, {value, value});
  }
  range_ = scale_.follow(values, *choice_);
}

Rgb Coloring::color_of(const Organism& organism, const Ancestry& ancestry) const {
  const Species& species = species_[organism.species];
  if (choice_ == ColorBy::founder) return palette::family(palette::family_index(ancestry.founder));
  if (choice_ && has_scale(*choice_))
    return palette::along(palette::scale, range_->share_of(value_of(organism, *choice_)));
  if (choice_ || !species.name.empty()) return Rgb::from_hex(species.color);
  return palette::along(palette::energy, organism.energy / species.organisms.max_energy);
}

}  // namespace loam
