#pragma once

// Trigonometry that gives the same bits everywhere, which libm does not. The polynomials are those of Sun's
// fdlibm, with a one-stage range reduction. The order of every operation is part of the organism model.

#include <array>
#include <cmath>
#include <numbers>

#if defined(__FAST_MATH__) || __FINITE_MATH_ONLY__
#error "Loam's results would change: take -ffast-math off its targets"
#endif

namespace loam::exact {

inline constexpr double pi = std::numbers::pi;
inline constexpr double two_pi = 2 * pi;

template <class Real>
struct SinCos {
  Real sin;
  Real cos;
};

// Into [-pi, pi]. Rounding can move an angle that is already there.
inline double wrap(double angle) { return angle - two_pi * std::floor((angle + pi) / two_pi); }

SinCos<double> sin_cos(double angle);
// For t >= 0.
double atan(double t);
double atan2(double y, double x);

// log(1 + x), for x above -1. It is within a few units in the last place.
double log1p(double x);

// An angle as whole quarter turns, modulo 4, and a rest in two parts.
struct ReducedAngle {
  double quarters, head, tail;
};

// For one of at least this size. The rest of an infinite one is no number.
inline constexpr double huge_angle = 0x1p20;
ReducedAngle reduce_huge_angle(double angle);

// Shared with the vector twins in exact_math-inl.hpp.
namespace constants {

inline constexpr double quarter_pi = 0.7853981633974483;
inline constexpr double two_over_pi = 6.36619772367581382433e-1;
inline constexpr double half_pi_head = 1.57079632673412561417;
inline constexpr double half_pi_tail = 6.0771005065061922493e-11;
inline constexpr double pi_tail = 1.2246467991473532e-16;

inline constexpr double sin_cubic = -1.66666666666666324348e-1;
inline constexpr std::array sin_terms{8.33333333332248946124e-3, -1.98412698298579493134e-4,
                                      2.75573137070700676789e-6, -2.50507602534068634195e-8,
                                      1.5896909952115501022e-10};
inline constexpr std::array cos_terms{4.16666666666666019037e-2, -1.38888888888741095749e-3,
                                      2.48015872894767294178e-5, -2.75573143513906633035e-7,
                                      2.0875723212981748279e-9,  -1.13596475577881948265e-11};
// Between these, cos splits off a quarter of its argument's upper word; above them, a fixed part.
inline constexpr double cos_split_from = 0x1.33333p-2;
inline constexpr double cos_split_until = 0x1.90001p-1;
inline constexpr double cos_fixed_part = 0.28125;

inline constexpr std::array atan_even_terms{3.33333333333329318027e-1, 1.42857142725034663711e-1,
                                            9.09088713343650656196e-2, 6.66107313738753120669e-2,
                                            4.97687799461593236017e-2, 1.62858201153657823623e-2};
inline constexpr std::array atan_odd_terms{-1.99999999998764832476e-1, -1.1111110405462355788e-1,
                                           -7.69187620504482999495e-2, -5.83357013379057348645e-2,
                                           -3.6531572744216915527e-2};

// From `from` on, atan(t) = head + tail + atan((t - pivot) / (1 + pivot * t)).
struct AtanRange {
  double from;
  double pivot;
  double head;
  double tail;
};
inline constexpr std::array<AtanRange, 3> atan_ranges{{
    {0.4375, 0.5, 4.63647609000806093515e-1, 2.26987774529616870924e-17},
    {0.6875, 1.0, 7.85398163397448278999e-1, 3.06161699786838301793e-17},
    {1.1875, 1.5, 9.82793723247329054082e-1, 1.39033110312309984516e-17},
}};
// Its pivot is infinite, so it takes atan(-1 / t).
inline constexpr AtanRange atan_steep{2.4375, 0, 1.570796326794896558, 6.12323399573676603587e-17};

}  // namespace constants
}  // namespace loam::exact
