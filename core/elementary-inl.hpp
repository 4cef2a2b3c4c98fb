// Elementary functions for any argument, within 2 units in the last place, and with the same bits everywhere.
// Each is one template over double and Wide. They carry a second double of precision where one would not do.

#if defined(LOAM_ELEMENTARY_INL) == defined(HWY_TARGET_TOGGLE)  // Once for each instruction set.
#ifdef LOAM_ELEMENTARY_INL
#undef LOAM_ELEMENTARY_INL
#else
#define LOAM_ELEMENTARY_INL
#endif

#include <limits>
#include <numbers>

#include "core/exact_math-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace loam::HWY_NAMESPACE {

inline constexpr double infinity = std::numeric_limits<double>::infinity();
inline constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

// For what has no vector form.
HWY_INLINE double each_lane(auto function, double a, double b) { return function(a, b); }
HWY_INLINE Wide each_lane(auto function, Wide a, Wide b) {
  std::array<double, lanes<Wide>> first;
  std::array<double, lanes<Wide>> second;
  store(first, 0, a);
  store(second, 0, b);
  for (std::size_t i = 0; i < first.size(); ++i) first[i] = function(first[i], second[i]);
  return load<Wide>(first, 0);
}

// Halves go to the even one, and no result is -0.
template <class Real>
HWY_INLINE Real nearest_whole(Real x) {
  const Real shift = choose(x < 0, -0x1p52, 0x1p52);
  return choose(abs(x) < 0x1p52, (x + shift) - shift, x);
}

template <class Real>
HWY_INLINE Real whole_below(Real x) {
  const Real nearest = nearest_whole(x);
  return nearest - only_if(nearest > x, 1);
}

// 2^k, for a whole k from -1022 to 1023.
HWY_INLINE double two_to(double k) {
  return std::bit_cast<double>(std::bit_cast<std::uint64_t>(k + (0x1p52 + 1023)) << 52);
}
HWY_INLINE Wide two_to(Wide k) {
  const auto shifted = [](hn::Vec<Doubles> it) HWY_ATTR {
    return hn::BitCast(Doubles(), hn::ShiftLeft<52>(hn::BitCast(hn::RebindToUnsigned<Doubles>(), it)));
  };
  const Wide biased = k + (0x1p52 + 1023);
  return {shifted(biased.low), shifted(biased.high)};
}

// Of a positive number that is not subnormal.
HWY_INLINE double exponent_of(double x) {
  return static_cast<double>(std::bit_cast<std::int64_t>(x) >> 52) - 1023;
}
HWY_INLINE Wide exponent_of(Wide x) {
  const auto shifted = [](hn::Vec<Doubles> it) HWY_ATTR {
    return hn::BitCast(Doubles(), hn::ShiftRight<52>(hn::BitCast(hn::RebindToUnsigned<Doubles>(), it)));
  };
  return (Wide(shifted(x.low), shifted(x.high)) ^ 0x1p52) - (0x1p52 + 1023);
}

// A double-double: the number head + tail.
template <class Real>
struct Twofold {
  Real head, tail;
};

// Knuth's error-free sum.
template <class Real>
HWY_INLINE Twofold<Real> two_sum(Real a, std::type_identity_t<Real> b) {
  const Real sum = a + b;
  const Real from_b = sum - a;
  return {sum, (a - (sum - from_b)) + (b - from_b)};
}

// Dekker's shorter one, for an `a` that is a multiple of the last place of `b`.
template <class Real>
HWY_INLINE Twofold<Real> fast_two_sum(Real a, Real b) {
  const Real sum = a + b;
  return {sum, b - (sum - a)};
}

// Dekker's error-free product.
template <class Real>
HWY_INLINE Twofold<Real> two_product(Real a, std::type_identity_t<Real> b) {
  const auto halves = [](Real it) HWY_ATTR {
    const Real spread = it * (0x1p27 + 1);
    const Real head = spread - (spread - it);
    return Twofold<Real>{head, it - head};
  };
  const Twofold<Real> x = halves(a);
  const Twofold<Real> y = halves(b);
  const Real product = a * b;
  return {product, ((x.head * y.head - product) + x.head * y.tail + x.tail * y.head) + x.tail * y.tail};
}

template <class Real>
HWY_INLINE Twofold<Real> quotient_of(Twofold<Real> a, Twofold<Real> b) {
  const Real head = a.head / b.head;
  const Twofold<Real> back = two_product(head, b.head);
  return {head, (((a.head - back.head) - back.tail) + (a.tail - head * b.tail)) / b.head};
}

// The sine and cosine of what is left of an angle after whole quarter turns.
template <class Real>
struct Quartered {
  Real quarters;
  Twofold<Real> sin, cos;

  HWY_INLINE Quartered(Real whole, Real a, Real tail) : quarters(whole), sin{a, a}, cos{a, a} {
    using namespace exact::constants;
    const Real z = a * a;
    const Real half = 0.5 * z;
    const Real rough = 1 - half;
    sin.tail = z * a * (sin_cubic + z * polynomial(z, sin_terms)) + tail * rough;
    cos = {rough, ((1 - rough) - half) + (z * z * polynomial(z, cos_terms) - a * tail)};
  }

  // From 0 to 3, after so many more quarters.
  HWY_INLINE Real quadrant(double more) const {
    return (quarters + more) - 4 * (((quarters * 0.25 + (more * 0.25 - 0.375)) + 0x1.8p52) - 0x1.8p52);
  }

  HWY_INLINE Real sine_after(double more) const {
    const Real place = quadrant(more);
    const Real size = choose(abs(place - 2) == 1, cos.head + cos.tail, sin.head + sin.tail);
    return choose(place >= 2, -size, size);
  }

  HWY_INLINE Real tangent() const {
    const auto is_odd = abs(quadrant(0) - 2) == 1;
    const auto either = [&](Twofold<Real> odd, Twofold<Real> even) HWY_ATTR {
      return two_sum(choose(is_odd, odd.head, even.head), choose(is_odd, odd.tail, even.tail));
    };
    const Twofold<Real> ratio = quotient_of(either(cos, sin), either(sin, cos));
    return choose(is_odd, -(ratio.head + ratio.tail), ratio.head + ratio.tail);
  }
};

// Cody and Waite's reduction, with pi / 2 in pieces of 33 bits. `finish` takes a Quartered.
template <class Real>
HWY_INLINE Real of_angle(Real x, auto finish) {
  if (HWY_UNLIKELY(any(abs(x) >= exact::huge_angle))) {
    if constexpr (is_tuned<Real>) {
      return each_lane([&](double it, double /*unused*/) HWY_ATTR { return of_angle(it, finish); }, x, x);
    } else {
      const auto [quarters, head, tail] = exact::reduce_huge_angle(x);
      return finish(Quartered(quarters, head, tail));
    }
  }
  const Real n = (x * exact::constants::two_over_pi + 0x1.8p52) - 0x1.8p52;
  const Twofold<Real> second = fast_two_sum(x - n * 0x1.921fb544p+0, n * -0x1.0b4611a6p-34);
  const Twofold<Real> third = fast_two_sum(second.head, n * -0x1.3198a2ep-69);
  return finish(Quartered(n, third.head, (second.tail + third.tail) - n * 0x1.b839a252049c1p-104));
}

template <class Real>
HWY_INLINE Real sine(Real x) {
  return choose(x == 0, x, of_angle(x, [](const auto& it) HWY_ATTR { return it.sine_after(0); }));
}

template <class Real>
HWY_INLINE Real cosine(Real x) {
  return of_angle(x, [](const auto& it) HWY_ATTR { return it.sine_after(1); });
}

template <class Real>
HWY_INLINE Real tangent(Real x) {
  return choose(x == 0, x, of_angle(x, [](const auto& it) HWY_ATTR { return it.tangent(); }));
}

HWY_INLINE double arctangent(double y, double x) {
  if (std::isnan(x) || std::isnan(y)) return not_a_number;
  const auto as_a_limit = [](double it) { return std::copysign(std::isinf(it) ? 1 : 0, it); };
  if (std::isinf(x) || std::isinf(y)) return exact::atan2(as_a_limit(y), as_a_limit(x));
  return exact::atan2(y, x);
}

// Lanes that do not take a branch often hold NaN there, so that must be quick too.
HWY_INLINE Wide arctangent(Wide y, Wide x) {
  const Wide size = abs(x) + abs(y);
  const WideMask is_finite = size < infinity;
  if (HWY_LIKELY(!any(size == infinity)))
    return choose(is_finite, angle_of(choose(is_finite, x, 1), choose(is_finite, y, 1)), not_a_number);
  return each_lane([](double up, double across) HWY_ATTR { return arctangent(up, across); }, y, x);
}

// NOLINTNEXTLINE(modernize-use-std-numbers): its head is short, so that a product with an exponent is exact.
inline constexpr Twofold<double> log_of_two{0x1.62e42fefa2p-1, 0x1.9ef35793c7673p-41};

// e^x as 2^k (1 + gain), by Taylor's series.
template <class Real>
struct Exponential {
  Real k;
  Twofold<Real> gain;

  HWY_INLINE Exponential(Real head, Real tail) : k(nearest_whole(head * std::numbers::log2e)), gain{k, k} {
    static constexpr auto terms = [] {
      std::array<double, 13> all{};
      for (double power = 1, factorial = 1; double& it : all) it = 1 / (factorial *= ++power);
      return all;
    }();
    const Twofold<Real> r = two_sum(head - k * log_of_two.head, tail - k * log_of_two.tail);
    gain = {r.head, r.head * r.head * polynomial(r.head, terms) + r.tail * (1 + r.head)};
  }
};

template <class Real>
HWY_INLINE Real exponential(Real x, std::type_identity_t<Real> tail = 0) {
  const Exponential<Real> it(clamp(x, -800, 800), only_if(abs(x) < 800, tail));
  const Twofold<Real> sum = two_sum(it.gain.head, 1);
  const Real half = nearest_whole(it.k * 0.5);
  return (sum.head + (sum.tail + it.gain.tail)) * two_to(half) * two_to(it.k - half);
}

template <class Real>
HWY_INLINE Real hyperbolic_tangent(Real x) {
  const Exponential<Real> it(2 * least(abs(x), 20), 0);
  const Real scale = two_to(it.k);
  const Twofold<Real> gain = two_sum(it.gain.head * scale, it.gain.tail * scale);
  const auto plus = [&](double more) HWY_ATTR {
    const Twofold<Real> sum = two_sum(scale + more, gain.head);
    return Twofold<Real>{sum.head, sum.tail + gain.tail};
  };
  const Twofold<Real> ratio = quotient_of(plus(-1), plus(1));
  return choose(x == 0, x, choose(x < 0, -(ratio.head + ratio.tail), ratio.head + ratio.tail));
}

// For a positive, finite x: twice the inverse hyperbolic tangent of (m - 1) / (m + 1), for the mantissa m
// that is nearest to 1.
template <class Real>
HWY_INLINE Twofold<Real> twofold_logarithm(Real x) {
  static constexpr auto terms = [] {
    std::array<double, 11> all{};
    for (double power = 3; double& it : all) it = 2 / (power += 2);
    return all;
  }();
  const Real shift = only_if(x < 0x1p-900, 200) - only_if(x > 0x1p900, 200);
  const Real ordinary = x * two_to(shift);
  const Real exponent = exponent_of(ordinary * std::numbers::sqrt2);
  const Real m = ordinary * two_to(-exponent);
  const Twofold<Real> s = quotient_of(Twofold<Real>{m - 1, 0}, two_sum(m, 1));
  const Twofold<Real> z = two_product(s.head, s.head);
  const Twofold<Real> cube = two_product(z.head, s.head);
  const Twofold<Real> cubic = two_product(cube.head, 2.0 / 3);
  const Real small = (cube.tail + z.tail * s.head) * (2.0 / 3) + cube.head * 0x1.5555555555555p-55 +
                     cubic.tail + 2 * s.tail * (1 + z.head * (1 + z.head)) +
                     (exponent - shift) * log_of_two.tail;
  const Twofold<Real> first = two_sum((exponent - shift) * log_of_two.head, 2 * s.head);
  const Twofold<Real> second = two_sum(first.head, cubic.head);
  return two_sum(second.head,
                 (first.tail + second.tail + small) + cube.head * z.head * polynomial(z.head, terms));
}

// No number for 0 and below.
template <class Real>
HWY_INLINE Real logarithm(Real x) {
  return choose(x == infinity, x, choose(x > 0, twofold_logarithm(x).head, not_a_number));
}

// It is exact where the result is a double.
template <class Real>
HWY_INLINE Real raised(Real x, Real y) {
  const Real size = abs(x);
  const Real bounded = clamp(y, -0x1p80, 0x1p80);
  const Twofold<Real> base = twofold_logarithm(size);
  const Twofold<Real> product = two_product(base.head, bounded);
  const Real limit =
      choose(y > 0, only_if(size > 1, infinity), choose(y < 0, only_if(size < 1, infinity), y));
  Real result = exponential(product.head, product.tail + base.tail * bounded);
  result = choose(size == 0, limit, choose(size == infinity, limit, result));

  const Real of_negative =
      choose(nearest_whole(y) == y, choose(nearest_whole(y * 0.5) == y * 0.5, result, -result),
             choose(size == infinity, result, not_a_number));
  return choose(y == 0, 1, choose(x == 1, 1, choose(x < 0, of_negative, result)));
}

template <class Real>
HWY_INLINE Real hypotenuse(Real x, Real y) {
  const Real size = abs(x) + abs(y);
  const Real shift = only_if(size < 0x1p-500, 600) - only_if(size > 0x1p500, 600);
  const Real a = x * two_to(shift);
  const Real b = y * two_to(shift);
  return sqrt(a * a + b * b) * two_to(-shift);
}

// On a ring of this length.
template <class Real>
HWY_INLINE Real shortest_offset(Real offset, Real side) {
  return offset - only_if(offset > side * 0.5, side) + only_if(offset < side * -0.5, side);
}

}  // namespace loam::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
