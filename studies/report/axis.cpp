#include "studies/report/axis.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace loam::studies {
namespace {

constexpr double most_steps = 7;

// 1, 2 or 5 times a power of ten.
double round_step(double at_least) {
  const double power = std::pow(10, std::floor(std::log10(at_least)));
  for (const double factor : {1, 2, 5}) {
    if (factor * power >= at_least) return factor * power;
  }
  return 10 * power;
}

// `size` picks the unit, so that the marks of one axis can share it.
std::string mark_label(double value, double size) {
  if (value == 0) return "0";
  if (size >= 1e12) return fmt::format("{:.8g}", value);
  if (size >= 1e9) return fmt::format("{:.8g}G", value / 1e9);
  if (size >= 1e6) return fmt::format("{:.8g}M", value / 1e6);
  if (size >= 1e4) return fmt::format("{:.8g}k", value / 1e3);
  return fmt::format("{:.8g}", value);
}

bool is_logarithmic(Scale scale) { return scale == Scale::log2 || scale == Scale::log10; }

}  // namespace

bool Axis::can_show(double value) const {
  return std::abs(value) < 1e300 && (value > 1e-300 || !is_logarithmic(scale));
}

Ruler::Ruler(const Axis& axis, const std::vector<double>& values) : logarithmic_(is_logarithmic(axis.scale)) {
  std::vector<double> shown;
  for (const double value : values) {
    if (axis.can_show(value)) shown.push_back(value);
  }
  if (shown.empty()) shown.push_back(1);
  if (axis.scale == Scale::from_zero) shown.push_back(0);
  const auto [least, most] = std::ranges::minmax(shown);
  if (!axis.categories.empty()) {
    fit_categories(axis.categories);
  } else if (logarithmic_) {
    fit_powers(axis.scale == Scale::log2 ? 2 : 10, least, most);
  } else {
    fit_linear(least, most);
  }
}

double Ruler::place(double value) const {
  if (logarithmic_) return (std::log(value) - std::log(low_)) / (std::log(high_) - std::log(low_));
  return (value - low_) / (high_ - low_);
}

void Ruler::fit_categories(const std::vector<std::string>& categories) {
  low_ = -0.5;
  high_ = static_cast<double>(categories.size()) - 0.5;
  for (const std::string& name : categories) marks_.push_back({static_cast<double>(marks_.size()), name});
}

void Ruler::fit_linear(double least, double most) {
  const double size = std::max(std::abs(least), std::abs(most));
  if (size < 1e-300) {
    least = 0;
    most = 1;
  } else if (most - least < size * 1e-6) {
    least -= size / 10;
    most += size / 10;
  }
  const double step = round_step((most - least) / most_steps);
  const auto first = std::lround(std::floor(least / step + 1e-9));
  const auto last = std::lround(std::ceil(most / step - 1e-9));
  low_ = static_cast<double>(first) * step;
  high_ = static_cast<double>(last) * step;
  for (auto i = first; i <= last; ++i) {
    const double value = static_cast<double>(i) * step;
    marks_.push_back({value, mark_label(value, std::max(-low_, high_))});
  }
}

void Ruler::fit_powers(double base, double least, double most) {
  const auto first = std::lround(std::floor(std::log(least) / std::log(base) + 1e-9));
  const auto last = std::max(first + 1, std::lround(std::ceil(std::log(most) / std::log(base) - 1e-9)));
  const auto stride = std::lround(std::ceil(static_cast<double>(last - first) / (most_steps + 1)));
  low_ = std::pow(base, first);
  high_ = std::pow(base, last);
  for (auto power = first; power <= last; power += stride) {
    const double value = std::pow(base, power);
    marks_.push_back({value, mark_label(value, value)});
  }
}

}  // namespace loam::studies
