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
using WideMask = hn::Mask<Doubles>;

struct Wide {
  HWY_INLINE Wide(hn::Vec<Doubles> values) : raw(values) {}
  HWY_INLINE Wide(double value) : raw(hn::Set(Doubles(), value)) {}

  hn::Vec<Doubles> raw;
};

template <class Real>
constexpr std::size_t lanes = std::is_same_v<Real, Wide> ? hn::MaxLanes(Doubles()) : 1;

HWY_INLINE Wide operator+(Wide a, Wide b) { return hn::Add(a.raw, b.raw); }
HWY_INLINE Wide operator-(Wide a, Wide b) { return hn::Sub(a.raw, b.raw); }
HWY_INLINE Wide operator*(Wide a, Wide b) { return hn::Mul(a.raw, b.raw); }
HWY_INLINE Wide operator/(Wide a, Wide b) { return hn::Div(a.raw, b.raw); }
HWY_INLINE Wide operator-(Wide a) { return hn::Neg(a.raw); }
HWY_INLINE WideMask operator<(Wide a, Wide b) { return hn::Lt(a.raw, b.raw); }
HWY_INLINE WideMask operator>(Wide a, Wide b) { return hn::Gt(a.raw, b.raw); }
HWY_INLINE WideMask operator<=(Wide a, Wide b) { return hn::Le(a.raw, b.raw); }
HWY_INLINE WideMask operator>=(Wide a, Wide b) { return hn::Ge(a.raw, b.raw); }
HWY_INLINE WideMask operator==(Wide a, Wide b) { return hn::Eq(a.raw, b.raw); }

using std::abs;
using std::floor;
HWY_INLINE Wide abs(Wide a) { return hn::Abs(a.raw); }
HWY_INLINE Wide floor(Wide a) { return hn::Floor(a.raw); }

HWY_INLINE double choose(bool condition, double yes, double no) { return condition ? yes : no; }
HWY_INLINE Wide choose(WideMask condition, Wide yes, Wide no) {
  return hn::IfThenElse(condition, yes.raw, no.raw);
}

template <class Real>
HWY_INLINE Real clamp(Real value, std::type_identity_t<Real> low, std::type_identity_t<Real> high) {
  return choose(value < low, low, choose(value > high, high, value));
}

// A bit for each lane where the condition holds.
HWY_INLINE std::uint64_t bits(bool condition) { return condition ? 1 : 0; }
HWY_INLINE std::uint64_t bits(WideMask condition) {
  std::array<std::uint8_t, 8> bytes{};
  hn::StoreMaskBits(Doubles(), condition, bytes.data());
  return bytes[0];
}

// The order of the additions differs between instruction sets, so the sum must be exact.
HWY_INLINE double exact_sum(double value) { return value; }
HWY_INLINE double exact_sum(Wide values) { return hn::GetLane(hn::SumOfLanes(Doubles(), values.raw)); }

// Whether each lane from `index` on lies before `end`.
template <class Real>
HWY_INLINE auto before(std::size_t index, std::size_t end) {
  if constexpr (std::is_same_v<Real, Wide>) {
    return hn::FirstN(Doubles(), HWY_MIN(end - index, lanes<Wide>));
  } else {
    return index < end;
  }
}

// These may run past the span's end, up to a multiple of 8: the memory behind it must be padded.
template <class Real>
HWY_INLINE Real load(std::span<const double> column, std::size_t index) {
  if constexpr (std::is_same_v<Real, Wide>) {
    return hn::LoadU(Doubles(), column.data() + index);
  } else {
    return column[index];
  }
}
HWY_INLINE void store(std::span<double> column, std::size_t index, double value) { column[index] = value; }
HWY_INLINE void store(std::span<double> column, std::size_t index, Wide values) {
  hn::StoreU(values.raw, Doubles(), column.data() + index);
}

}  // namespace loam::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
