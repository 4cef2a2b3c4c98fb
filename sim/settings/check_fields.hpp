#pragma once

#include <algorithm>
#include <cmath>

#include "loam/settings.hpp"
#include "sim/settings/faults.hpp"

namespace loam {

// Above a quarter, the scheme is unstable. Above a fifth, a peak overshoots its neighbors.
inline constexpr double most_diffusion_in_a_substep = 0.2;

// A whole number. A product that is a multiple of the most but for rounding takes no more.
inline double substeps_of(const Field& field, double timestep) {
  return std::max(std::ceil(field.diffusion * timestep / most_diffusion_in_a_substep * (1 - 1e-12)), 1.0);
}

// Also checks [cells], but for its texts, and what materials conduct.
void check_fields(const Settings& settings, Faults& faults);

}  // namespace loam
