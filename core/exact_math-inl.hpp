// The vector twins of exact_math.hpp: the same bits, choosing between results where those branch.

#if defined(LOAM_EXACT_MATH_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef LOAM_EXACT_MATH_INL
#undef LOAM_EXACT_MATH_INL
#else
#define LOAM_EXACT_MATH_INL
#endif

#include <bit>

#include "core/exact_math.hpp"
#include "core/wide-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace loam::HWY_NAMESPACE {

using exact::sin_cos;
using exact::wrap;

HWY_INLINE Wide wrap(Wide angle) {
  const Wide shifted = angle + exact::pi;
  if (HWY_UNLIKELY(any(abs(angle) > 9))) return angle - exact::two_pi * floor(shifted / exact::two_pi);
  // The floor is then -1, 0 or 1, and no quotient rounds across 0 or 1.
  return angle - (only_if(shifted >= exact::two_pi, exact::two_pi) ^ only_if(shifted < 0, -exact::two_pi));
}

HWY_INLINE Wide sign_of(Wide value) { return value & -0.0; }

template <class Real, std::size_t Count>
HWY_INLINE Real polynomial(Real z, const std::array<double, Count>& terms) {
  Real sum = terms.back();
  for (std::size_t i = Count - 1; i-- > 0;) sum = terms[i] + z * sum;
  return sum;
}

HWY_INLINE Wide sin_near_zero(Wide a, Wide b, WideMask reduced) {
  using namespace exact::constants;
  const Wide z = a * a;
  const Wide v = z * a;
  const Wide p = polynomial(z, sin_terms);
  const Wide sin =
      choose(reduced, a - (z * (0.5 * b - v * p) - b - v * sin_cubic), a + v * (sin_cubic + z * p));
  return choose(abs(a) < 0x1p-27, a, sin);
}

HWY_INLINE Wide cos_near_zero(Wide a, Wide b) {
  using namespace exact::constants;
  const Wide upper_word = a & std::bit_cast<double>(0x7fffffff00000000);
  const Wide z = a * a;
  const Wide p = z * polynomial(z, cos_terms);
  Wide part = only_if(upper_word >= cos_split_from, 0.25 * upper_word);
  part = choose(upper_word >= cos_split_until, cos_fixed_part, part);
  return (1 - part) - ((0.5 * z - part) - (z * p - a * b));
}

HWY_INLINE exact::SinCos<Wide> sin_cos(Wide angle) {
  using namespace exact::constants;
  const Wide t = abs(angle);
  const WideMask reduced = t > quarter_pi;
  const Wide quarters = only_if(reduced, floor(t * two_over_pi + 0.5));
  const Wide rest = t - quarters * half_pi_head;
  const Wide correction = quarters * half_pi_tail;
  const Wide a = rest - correction;
  const Wide b = rest - a - correction;
  const Wide s = sin_near_zero(a, b, reduced);
  const Wide c = cos_near_zero(a, b);

  const Wide quadrant = quarters - 4 * floor(quarters * 0.25);
  const WideMask odd = abs(quadrant - 2) == 1;
  const Wide flip = only_if(quadrant >= 2, -0.0);
  return {choose(odd, c, s) ^ flip ^ sign_of(angle), choose(odd, -s, c) ^ flip};
}

constexpr double flipped(double a, double b) {
  return std::bit_cast<double>(std::bit_cast<std::uint64_t>(a) ^ std::bit_cast<std::uint64_t>(b));
}

// For 2^-29 <= t < 2^66.
HWY_INLINE Wide atan_of_ordinary(Wide t) {
  using namespace exact::constants;
  Wide pivot = 0;
  Wide head = 0;
  Wide tail = 0;
  // Each range that t reaches flips the bits in which its constants differ from the last one's.
  AtanRange last{};
  for (const AtanRange& range : atan_ranges) {
    const WideMask reached = t >= range.from;
    pivot = pivot ^ only_if(reached, flipped(range.pivot, last.pivot));
    head = head ^ only_if(reached, flipped(range.head, last.head));
    tail = tail ^ only_if(reached, flipped(range.tail, last.tail));
    last = range;
  }
  const WideMask steep = t >= atan_steep.from;
  const Wide a = choose(steep, -1, t - pivot) / choose(steep, t, 1 + pivot * t);
  const Wide z = a * a;
  const Wide w = z * z;
  const Wide s = z * polynomial(w, atan_even_terms) + w * polynomial(w, atan_odd_terms);
  return choose(steep, atan_steep.head, head) - (a * s - choose(steep, atan_steep.tail, tail) - a);
}

HWY_INLINE Wide atan2_lane_by_lane(Wide y, Wide x) {
  std::array<double, lanes<Wide>> ys{};
  std::array<double, lanes<Wide>> xs{};
  store(ys, 0, y);
  store(xs, 0, x);
  for (std::size_t i = 0; i < ys.size(); ++i) ys[i] = exact::atan2(ys[i], xs[i]);
  return load<Wide>(ys, 0);
}

HWY_INLINE double angle_of(double x, double y) { return exact::atan2(y, x); }

HWY_INLINE Wide angle_of(Wide x, Wide y) {
  // Every special case lies on or next to an axis.
  if (HWY_UNLIKELY(any((abs(y) <= abs(x) * 0x1p-27) | (abs(x) <= abs(y) * 0x1p-57))))
    return atan2_lane_by_lane(y, x);
  const Wide angle = atan_of_ordinary(abs(y / x));
  const Wide upper = choose(x > 0, angle, exact::pi - (angle - exact::constants::pi_tail));
  return upper ^ sign_of(y);
}

}  // namespace loam::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
