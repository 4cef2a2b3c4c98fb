#include "studies/soak/trend.hpp"

#include <algorithm>

#include "studies/statistics.hpp"

namespace loam::studies {

Trend Trend::of(std::span<const double> values) {
  Trend trend;
  if (values.size() < fewest_values) return trend;
  const auto fifth = [&](std::size_t count) { return values.data() + values.size() * count / 5; };
  for (std::size_t part = 0; part < trend.parts.size(); ++part)
    trend.parts[part] = quantile({fifth(part + 1), fifth(part + 2)}, 0.25);
  return trend;
}

double Trend::steady_rise() const {
  return 3 * std::min({parts[1] - parts[0], parts[2] - parts[1], parts[3] - parts[2]});
}

bool Trend::keeps_rising() const { return rise() > 0 && steady_rise() / 3 > rise() / 10; }

void Readings::add(double value) {
  values_.push_back(value);
  if (values_.size() < most) return;
  for (std::size_t i = 0; i < most / 2; ++i) values_[i] = values_[2 * i + 1];
  values_.resize(most / 2);
  every_ *= 2;
}

}  // namespace loam::studies
