// Wide is a vector of doubles that reads like a double. A rule written as a template over `Real` is the
// reference kernel with double and the tuned one with Wide. Only operations that round alike on every
// instruction set are offered. Highway includes this file once per instruction set.

#if defined(LOAM_WIDE_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef LOAM_WIDE_INL
#undef LOAM_WIDE_INL
#else
#define LOAM_WIDE_INL
#endif

#include <hwy/highway.h>

#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>

HWY_BEFORE_NAMESPACE();
namespace loam::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using Doubles = hn::CappedTag<double, 8>;
inline constexpr std::size_t half_width = hn::MaxLanes(Doubles());

// Two registers, because trigonometry is one long chain of operations, and a second chain fills its waits.
struct Wide {
  HWY_INLINE Wide(hn::Vec<Doubles> first, hn::Vec<Doubles> second) : low(first), high(second) {}
  HWY_INLINE Wide(double value) : low(hn::Set(Doubles(), value)), high(low) {}

  hn::Vec<Doubles> low, high;
};

struct WideMask {
  hn::Mask<Doubles> low, high;
};

template <class Real>
constexpr bool is_tuned = std::is_same_v<Real, Wide>;
template <class Real>
constexpr std::size_t lanes = is_tuned<Real> ? 2 * half_width : 1;

HWY_INLINE Wide operator+(Wide a, Wide b) { return {hn::Add(a.low, b.low), hn::Add(a.high, b.high)}; }
HWY_INLINE Wide operator-(Wide a, Wide b) { return {hn::Sub(a.low, b.low), hn::Sub(a.high, b.high)}; }
HWY_INLINE Wide operator*(Wide a, Wide b) { return {hn::Mul(a.low, b.low), hn::Mul(a.high, b.high)}; }
HWY_INLINE Wide operator/(Wide a, Wide b) { return {hn::Div(a.low, b.low), hn::Div(a.high, b.high)}; }
HWY_INLINE Wide operator-(Wide a) { return {hn::Neg(a.low), hn::Neg(a.high)}; }
// On the bits.
HWY_INLINE Wide operator&(Wide a, Wide b) { return {hn::And(a.low, b.low), hn::And(a.high, b.high)}; }
HWY_INLINE Wide operator^(Wide a, Wide b) { return {hn::Xor(a.low, b.low), hn::Xor(a.high, b.high)}; }

HWY_INLINE WideMask operator<(Wide a, Wide b) { return {hn::Lt(a.low, b.low), hn::Lt(a.high, b.high)}; }
HWY_INLINE WideMask operator<=(Wide a, Wide b) { return {hn::Le(a.low, b.low), hn::Le(a.high, b.high)}; }
HWY_INLINE WideMask operator==(Wide a, Wide b) { return {hn::Eq(a.low, b.low), hn::Eq(a.high, b.high)}; }
HWY_INLINE WideMask operator>(Wide a, Wide b) { return b < a; }
HWY_INLINE WideMask operator>=(Wide a, Wide b) { return b <= a; }
HWY_INLINE WideMask operator|(WideMask a, WideMask b) {
  return {hn::Or(a.low, b.low), hn::Or(a.high, b.high)};
}
HWY_INLINE bool any(bool condition) { return condition; }
HWY_INLINE bool any(WideMask condition) {
  return !hn::AllFalse(Doubles(), hn::Or(condition.low, condition.high));
}

using std::abs;
using std::floor;
using std::sqrt;
HWY_INLINE Wide sqrt(Wide a) { return {hn::Sqrt(a.low), hn::Sqrt(a.high)}; }
HWY_INLINE Wide abs(Wide a) { return {hn::Abs(a.low), hn::Abs(a.high)}; }
HWY_INLINE Wide floor(Wide a) { return {hn::Floor(a.low), hn::Floor(a.high)}; }

// Instruction sets differ on zeros of two signs, and on what is no number. Where those can occur, take
// `least`.
HWY_INLINE Wide min(Wide a, Wide b) { return {hn::Min(a.low, b.low), hn::Min(a.high, b.high)}; }
HWY_INLINE Wide max(Wide a, Wide b) { return {hn::Max(a.low, b.low), hn::Max(a.high, b.high)}; }

HWY_INLINE double choose(bool condition, double yes, double no) { return condition ? yes : no; }
HWY_INLINE Wide choose(WideMask condition, Wide yes, Wide no) {
  return {hn::IfThenElse(condition.low, yes.low, no.low), hn::IfThenElse(condition.high, yes.high, no.high)};
}

// Otherwise 0. It is cheaper than choosing.
HWY_INLINE double only_if(bool condition, double value) { return condition ? value : 0; }
HWY_INLINE Wide only_if(WideMask condition, Wide value) {
  return {hn::IfThenElseZero(condition.low, value.low), hn::IfThenElseZero(condition.high, value.high)};
}

template <class Real>
HWY_INLINE Real clamp(Real value, std::type_identity_t<Real> low, std::type_identity_t<Real> high) {
  return choose(value < low, low, choose(value > high, high, value));
}

template <class Real>
HWY_INLINE Real least(Real a, std::type_identity_t<Real> b) {
  return choose(b < a, b, a);
}

// A bit for each lane where the condition holds.
HWY_INLINE std::uint64_t bits(bool condition) { return condition ? 1 : 0; }
HWY_INLINE std::uint64_t bits(WideMask condition) {
  std::array<std::uint8_t, 8> low{};
  std::array<std::uint8_t, 8> high{};
  hn::StoreMaskBits(Doubles(), condition.low, low.data());
  hn::StoreMaskBits(Doubles(), condition.high, high.data());
  return low[0] | std::uint64_t{high[0]} << half_width;
}

// The order of the additions differs between instruction sets, so the sum must be exact.
HWY_INLINE double exact_sum(double value) { return value; }
HWY_INLINE double exact_sum(Wide values) {
  return hn::GetLane(hn::SumOfLanes(Doubles(), hn::Add(values.low, values.high)));
}

// These may run past the span's end, up to a multiple of 16: the memory behind it must be padded.
template <class Real>
HWY_INLINE Real load(std::span<const double> column, std::size_t index) {
  if constexpr (is_tuned<Real>) {
    return {hn::LoadU(Doubles(), column.data() + index),
            hn::LoadU(Doubles(), column.data() + index + half_width)};
  } else {
    return column[index];
  }
}
HWY_INLINE Wide gather(std::span<const double> column, const std::int64_t* indices) {
  const hn::RebindToSigned<Doubles> tag;
  return {hn::GatherIndex(Doubles(), column.data(), hn::LoadU(tag, indices)),
          hn::GatherIndex(Doubles(), column.data(), hn::LoadU(tag, indices + half_width))};
}
HWY_INLINE void store(std::span<double> column, std::size_t index, double value) { column[index] = value; }
HWY_INLINE void store(std::span<double> column, std::size_t index, Wide values) {
  hn::StoreU(values.low, Doubles(), column.data() + index);
  hn::StoreU(values.high, Doubles(), column.data() + index + half_width);
}

}  // namespace loam::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
