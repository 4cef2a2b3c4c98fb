#include "core/exact_math.hpp"

#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>

namespace loam::exact {
namespace {

using namespace constants;

template <std::size_t Count>
double polynomial(double z, const std::array<double, Count>& terms) {
  double sum = terms.back();
  for (std::size_t i = Count - 1; i-- > 0;) sum = terms[i] + z * sum;
  return sum;
}

std::int64_t upper_word(double x) { return std::bit_cast<std::int64_t>(std::abs(x)) >> 32; }

// The angle is a + b, where b is what rounding took from a.
double sin_near_zero(double a, double b, bool reduced) {
  if (std::abs(a) < 0x1p-27) return a;
  const double z = a * a;
  const double v = z * a;
  const double p = polynomial(z, sin_terms);
  return reduced ? a - (z * (0.5 * b - v * p) - b - v * sin_cubic) : a + v * (sin_cubic + z * p);
}

double cos_near_zero(double a, double b) {
  const double z = a * a;
  const double p = z * polynomial(z, cos_terms);
  double part = 0;
  if (std::abs(a) >= cos_split_from) part = 0.25 * std::bit_cast<double>(upper_word(a) << 32);
  if (std::abs(a) >= cos_split_until) part = cos_fixed_part;
  return (1 - part) - ((0.5 * z - part) - (z * p - a * b));
}

SinCos<double> sin_cos_of_magnitude(double t) {
  if (t <= quarter_pi) return {sin_near_zero(t, 0, false), cos_near_zero(t, 0)};
  const double quarters = std::floor(t * two_over_pi + 0.5);
  const double rest = t - quarters * half_pi_head;
  const double correction = quarters * half_pi_tail;
  const double a = rest - correction;
  const double b = rest - a - correction;
  const double s = sin_near_zero(a, b, true);
  const double c = cos_near_zero(a, b);
  const double quadrant = quarters - 4 * std::floor(quarters * 0.25);
  if (quadrant == 1) return {c, -s};
  if (quadrant == 2) return {-s, -c};
  if (quadrant == 3) return {-c, s};
  return {s, c};
}

}  // namespace

SinCos<double> sin_cos(double angle) {
  const auto [sin, cos] = sin_cos_of_magnitude(std::abs(angle));
  return {std::signbit(angle) ? -sin : sin, cos};
}

double atan(double t) {
  if (t < 0x1p-29) return t;
  if (t >= 0x1p66) return atan_steep.head + atan_steep.tail;
  AtanRange range{};
  for (const AtanRange& next : atan_ranges) {
    if (t >= next.from) range = next;
  }
  const bool steep = t >= atan_steep.from;
  if (steep) range = atan_steep;
  const double a = steep ? -1 / t : (t - range.pivot) / (1 + range.pivot * t);
  const double z = a * a;
  const double w = z * z;
  const double s = z * polynomial(w, atan_even_terms) + w * polynomial(w, atan_odd_terms);
  return range.head - (a * s - range.tail - a);
}

double atan2(double y, double x) {
  if (x == 1) return std::copysign(exact::atan(std::abs(y)), y);
  if (y == 0) return std::signbit(x) ? std::copysign(pi, y) : y;
  const std::int64_t steepness = (upper_word(y) - upper_word(x)) >> 20;
  if (x == 0 || steepness > 60) return std::copysign(pi / 2, y);
  const double angle = x < 0 && steepness < -60 ? 0 : exact::atan(std::abs(y / x));
  return std::copysign(x > 0 ? angle : pi - (angle - pi_tail), y);
}

// Twice the inverse hyperbolic tangent of (m - 1) / (m + 1), for the mantissa m that is nearest to 1.
double log1p(double x) {
  const int exponent = std::ilogb((1 + x) * std::numbers::sqrt2);
  const double mantissa = std::ldexp(1 + x, -exponent);
  const double s = exponent == 0 ? x / (2 + x) : (mantissa - 1) / (mantissa + 1);
  double series = 0;
  for (int power = 21; power > 0; power -= 2) series = 1.0 / power + s * s * series;
  return exponent * std::numbers::ln2 + 2 * s * series;
}

// Payne and Hanek's reduction: of the bits of 2 / pi, the earlier ones only add whole turns.
ReducedAngle reduce_huge_angle(double angle) {
  __extension__ using Signed = __int128;
  __extension__ using Unsigned = unsigned __int128;
  static constexpr std::array<std::uint64_t, 20> digits{0,
                                                        0xa2f9836e4e441529,
                                                        0xfc2757d1f534ddc0,
                                                        0xdb6295993c439041,
                                                        0xfe5163abdebbc561,
                                                        0xb7246e3a424dd2e0,
                                                        0x06492eea09d1921c,
                                                        0xfe1deb1cb129a73e,
                                                        0xe88235f52ebb4484,
                                                        0xe99c7026b45f7e41,
                                                        0x3991d639835339f4,
                                                        0x9c845f8bbdf9283b,
                                                        0x1ff897ffde05980f,
                                                        0xef2f118b5a0a6d1f,
                                                        0x6d367ecf27cb09b7,
                                                        0x4f463f669e5fea2d,
                                                        0x7527bac7ebe5f17b,
                                                        0x3d0739f78a5292ea,
                                                        0x6bfb5fb11f8d5d08,
                                                        0x56033046fc7b6bab};
  if (!std::isfinite(angle)) return {0, angle * 0, 0};

  const int exponent = std::ilogb(angle) - 52;
  const auto mantissa = static_cast<Unsigned>(std::ldexp(std::abs(angle), -exponent));
  const auto word = [&](int index) {
    const int first = exponent + 62 + 64 * index;
    return static_cast<std::uint64_t>(
        (Unsigned{digits[first / 64]} << 64 | digits[first / 64 + 1]) << first % 64 >> 64);
  };
  Unsigned turn = (mantissa * word(0) << 64) + mantissa * word(1) + (mantissa * word(2) >> 64);
  if (angle < 0) turn = -turn;

  // The leading bits of the rest and of pi / 2 have an exact product.
  const Signed rest = static_cast<Signed>(turn << 2) / 4;
  const auto head = static_cast<double>(static_cast<float>(rest));
  const auto tail = static_cast<double>(rest - static_cast<Signed>(head));
  const double large = head * 0x1.921fb5p+0;
  const double small = head * 0x1.110b4611a6263p-26 + tail * (pi / 2);
  const double sum = large + small;
  return {static_cast<double>((turn + (Unsigned{1} << 125)) >> 126), sum * 0x1p-126,
          (small - (sum - large)) * 0x1p-126};
}

}  // namespace loam::exact
