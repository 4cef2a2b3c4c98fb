// Trigonometry for steering. It has the polynomials of exact_math.hpp without the special cases that only
// Evo's bits need, and is within 2e-15 of the truth.
#if defined(LOAM_ANGLES_INL) == defined(HWY_TARGET_TOGGLE)  // Once for each instruction set.
#ifdef LOAM_ANGLES_INL
#undef LOAM_ANGLES_INL
#else
#define LOAM_ANGLES_INL
#endif

#include <numbers>

#include "core/exact_math-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace loam::HWY_NAMESPACE {

// For a heading in [-pi, pi]. A quarter of it needs no range reduction, and is then doubled twice.
template <class Real>
HWY_INLINE exact::SinCos<Real> direction_of(Real heading) {
  using namespace exact::constants;
  const Real a = 0.25 * heading;
  const Real z = a * a;
  const Real sin = a + z * a * (sin_cubic + z * polynomial(z, sin_terms));
  const Real cos = 1 + z * (z * polynomial(z, cos_terms) - 0.5);
  const Real half_sin = (sin + sin) * cos;
  const Real half_cos = 1 - (sin + sin) * sin;
  return {(half_sin + half_sin) * half_cos, 1 - (half_sin + half_sin) * half_sin};
}

// The turn that would face along a vector, or 0 for one without length. It folds the vector into the
// sixteenth of a circle next to an axis, which takes one division.
template <class Real>
HWY_INLINE Real turn_towards(Real x, Real y, Real heading) {
  using namespace exact::constants;
  const auto is_steep = abs(y) > abs(x);
  const Real low = choose(is_steep, abs(x), abs(y));
  const Real high = choose(is_steep, abs(y), abs(x));
  const auto is_diagonal = low > high * (std::numbers::sqrt2 - 1);
  const Real a = (low - only_if(is_diagonal, high)) / (high + only_if(is_diagonal, low));
  const Real z = a * a;
  const Real w = z * z;
  Real angle = only_if(is_diagonal, quarter_pi) +
               (a - a * (z * polynomial(w, atan_even_terms) + w * polynomial(w, atan_odd_terms)));
  angle = choose(is_steep, exact::pi / 2 - angle, angle);
  angle = choose(x < 0, exact::pi - angle, angle);
  const Real turn = choose(y < 0, -angle, angle) - heading;
  return only_if(high > 0,
                 turn - only_if(turn > exact::pi, exact::two_pi) + only_if(turn < -exact::pi, exact::two_pi));
}

}  // namespace loam::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
