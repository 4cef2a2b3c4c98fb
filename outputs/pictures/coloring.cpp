#include "outputs/pictures/coloring.hpp"

#include <fmt/format.h>

#include <bit>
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
  constexpr double largest = 1e300;  // State may be any finite number, and no step below may overflow.
  seen = {std::clamp(seen.low, -largest, largest), std::clamp(seen.high, -largest, largest)};
  const bool is_trait = color_by >= ColorBy::speed && color_by <= ColorBy::wander;
  const double least_step = color_by == ColorBy::generation ? 2 : 0;  // So that the middle is whole too.
  if (seen.high - seen.low <= std::max(1e-3 * std::abs(seen.high), 1 / largest)) {
    if (seen.low < 0) return {2 * seen.low, 0};
    return {0, seen.high > 0 ? 2 * seen.high : std::max(least_step, 1.0)};
  }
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

std::vector<ColorChoice> color_choices(const Settings& settings) {
  std::vector<ColorChoice> all;
  for (const StateColumn& it : state_columns(settings))
    all.push_back({it.is_boolean ? ColorBy::state_boolean : ColorBy::state_number, it.name, all.size()});
  for (std::size_t i = 0; i < color_by_names.size(); ++i)
    all.push_back({static_cast<ColorBy>(i), std::string(color_by_names[i])});
  return all;
}

ColorChoice color_choice_named(std::string_view name, const Settings& settings) {
  const std::vector<ColorChoice> all = color_choices(settings);
  std::vector<std::string_view> names;
  for (const ColorChoice& it : all) {
    if (it.name == (is_state(it.by) ? std::string(name) : lower_case(name))) return it;
    names.emplace_back(it.name);
  }
  throw InputError(fmt::format("the colors must be by {}, not {}", one_of(names), in_quotes(excerpt(name))));
}

std::optional<ColorChoice> default_color_choice(const Settings& settings) {
  if (!settings.life || settings.life->species.size() != 1) return std::nullopt;
  const Species& it = settings.life->species.front();
  if (it.behavior != Behavior::rules || it.state.empty()) return std::nullopt;
  return color_choices(settings).front();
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

Coloring::Coloring(const Settings& settings, std::optional<ColorChoice> choice,
                   std::optional<ColorRange> range)
    : species_(inhabitants_of(*settings.life)), choice_(std::move(choice)), is_fixed_(range), range_(range) {
  if (choice_ && is_state(choice_->by))
    has_neutrals_ = std::popcount(state_columns(settings)[choice_->column].owners) < std::ssize(species_);
}

void Coloring::fit(const Frame& frame) {
  if (!choice_) return;
  if (choice_->by == ColorBy::founder) {
    std::vector<EntityId> founders(frame.ancestry().size());
    std::ranges::transform(frame.ancestry(), founders.begin(), &Ancestry::founder);
    families_ = largest_families(std::move(founders));
  }
  if (is_fixed_ || !has_scale(choice_->by)) return;
  std::optional<ColorRange> values;
  for (std::size_t i = 0; i < frame.organisms().size(); ++i) {
    if (const auto value = value_at(frame, i)) values = spanning(values, {*value, *value});
  }
  range_ = scale_.follow(values, choice_->by);
}

Rgb Coloring::color_of(const Frame& frame, std::size_t index) const {
  const Organism& organism = frame.organisms()[index];
  const Species& species = species_[organism.species];
  if (!choice_ && species.name.empty())
    return palette::along(palette::energy, organism.energy / species.organisms.max_energy);
  if (!choice_ || choice_->by == ColorBy::species) return Rgb::from_hex(species.color);
  if (choice_->by == ColorBy::founder)
    return palette::family(palette::family_index(frame.ancestry()[index].founder));
  const std::optional<double> value = value_at(frame, index);
  if (!value) return palette::neutral;
  if (choice_->by == ColorBy::state_boolean) return palette::boolean(*value != 0);
  return palette::along(palette::scale, range_->share_of(*value));
}

std::optional<double> Coloring::value_at(const Frame& frame, std::size_t index) const {
  const Organism& organism = frame.organisms()[index];
  if (!is_state(choice_->by)) return value_of(organism, choice_->by);
  const StateColumn& column = frame.state()[choice_->column];
  return column.is_of(organism.species) ? std::optional(column.values[index]) : std::nullopt;
}

}  // namespace loam
