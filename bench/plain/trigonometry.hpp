// fdlibm's polynomials with a one-stage range reduction, which the organism model prescribes to the last bit.

#pragma once

#include <bit>
#include <cmath>
#include <cstdint>
#include <numbers>

namespace plain {

using std::numbers::pi;

inline double wrap_angle(double angle) { return angle - 2 * pi * std::floor((angle + pi) / (2 * pi)); }

inline std::int32_t high_word(double x) {
  return static_cast<std::int32_t>(std::bit_cast<std::uint64_t>(std::fabs(x)) >> 32);
}

inline double polynomial(double /*z*/, double last) { return last; }
double polynomial(double z, double first, auto... rest) { return first + z * polynomial(z, rest...); }

// These two take an angle within pi/4 of 0, as a head and the tail that its reduction left.
inline double small_sine(double head, double tail, bool is_reduced) {
  constexpr double first = -1.66666666666666324348e-1;
  const double z = head * head;
  const double cube = z * head;
  const double rest =
      polynomial(z, 8.33333333332248946124e-3, -1.98412698298579493134e-4, 2.75573137070700676789e-6,
                 -2.50507602534068634195e-8, 1.5896909952115501022e-10);
  if (std::fabs(head) < 0x1p-27) return head;
  if (is_reduced) return head - (z * (0.5 * tail - cube * rest) - tail - cube * first);
  return head + cube * (first + z * rest);
}

inline double small_cosine(double head, double tail) {
  const double z = head * head;
  const double rest =
      z * polynomial(z, 4.16666666666666019037e-2, -1.38888888888741095749e-3, 2.48015872894767294178e-5,
                     -2.75573143513906633035e-7, 2.0875723212981748279e-9, -1.13596475577881948265e-11);
  const std::int32_t high = high_word(head);
  double quarter = 0;  // About head / 4. Taking it from both terms keeps their difference exact.
  if (high >= 0x3fd33333) {
    quarter = high > 0x3fe90000 ? 0.28125
                                : std::bit_cast<double>(static_cast<std::uint64_t>(high - 0x00200000) << 32);
  }
  return (1 - quarter) - ((0.5 * z - quarter) - (z * rest - head * tail));
}

struct Direction {
  double sine, cosine;
};

inline Direction direction_of(double angle) {
  const bool is_reduced = std::fabs(angle) > pi / 4;
  double head = angle;
  double tail = 0;
  double quadrant = 0;
  if (is_reduced) {
    quadrant = std::floor(std::fabs(angle) * 6.36619772367581382433e-1 + 0.5);
    const double coarse = std::fabs(angle) - quadrant * 1.57079632673412561417;
    const double fine = quadrant * 6.0771005065061922493e-11;
    head = coarse - fine;
    tail = coarse - head - fine;
    if (angle < 0) {
      quadrant = -quadrant;
      head = -head;
      tail = -tail;
    }
  }
  const double sine = small_sine(head, tail, is_reduced);
  const double cosine = small_cosine(head, tail);
  switch (static_cast<int>(quadrant) & 3) {
    case 0: return {sine, cosine};
    case 1: return {cosine, -sine};
    case 2: return {-sine, -cosine};
    default: return {-cosine, sine};
  }
}

// The arctangent of a slope is `high + low` plus that of a smaller `rest`.
struct SplitSlope {
  double rest, high, low;
};

inline SplitSlope split(double slope) {
  if (slope >= 2.4375) return {-1 / slope, 1.570796326794896558, 6.12323399573676603587e-17};
  if (slope >= 1.1875)
    return {(slope - 1.5) / (1 + 1.5 * slope), 9.82793723247329054082e-1, 1.39033110312309984516e-17};
  if (slope >= 0.6875)
    return {(slope - 1) / (slope + 1), 7.85398163397448278999e-1, 3.06161699786838301793e-17};
  if (slope >= 0.4375)
    return {(2 * slope - 1) / (2 + slope), 4.63647609000806093515e-1, 2.26987774529616870924e-17};
  return {slope, 0, 0};
}

// For a slope that is not negative.
inline double arctangent(double slope) {
  if (slope < 0x1p-29) return slope;
  const auto [rest, high, low] = split(slope);
  if (slope >= 0x1p66) return high + low;
  const double z = rest * rest;
  const double w = z * z;
  const double series =
      z * polynomial(w, 3.33333333333329318027e-1, 1.42857142725034663711e-1, 9.09088713343650656196e-2,
                     6.66107313738753120669e-2, 4.97687799461593236017e-2, 1.62858201153657823623e-2) +
      w * polynomial(w, -1.99999999998764832476e-1, -1.1111110405462355788e-1, -7.69187620504482999495e-2,
                     -5.83357013379057348645e-2, -3.6531572744216915527e-2);
  return slope < 0.4375 ? rest - rest * series : high - (rest * series - low - rest);
}

// atan2.
inline double angle_of(double y, double x) {
  constexpr double tail_of_pi = 1.2246467991473532e-16;
  if (x == 1) return std::copysign(arctangent(std::fabs(y)), y);
  if (y == 0) return std::signbit(x) ? std::copysign(pi, y) : y;
  const int exponent = (high_word(y) - high_word(x)) >> 20;
  if (x == 0 || exponent > 60) return std::copysign(pi / 2, y);
  const double acute = x < 0 && exponent < -60 ? 0 : arctangent(std::fabs(y / x));
  if (x > 0) return std::copysign(acute, y);
  return y > 0 ? pi - (acute - tail_of_pi) : acute - tail_of_pi - pi;
}

}  // namespace plain
