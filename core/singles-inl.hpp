// Singles is a vector of floats that reads like a float, as Wide does for doubles. Highway includes this file
// once per instruction set.

#if defined(LOAM_SINGLES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef LOAM_SINGLES_INL
#undef LOAM_SINGLES_INL
#else
#define LOAM_SINGLES_INL
#endif

#include <hwy/highway.h>

#include <cmath>
#include <cstddef>

HWY_BEFORE_NAMESPACE();
namespace loam::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

struct Singles {
  using Tag = hn::CappedTag<float, 16>;
  static constexpr std::size_t count = hn::MaxLanes(Tag());

  HWY_INLINE explicit Singles(hn::Vec<Tag> vector) : all(vector) {}
  HWY_INLINE Singles(double value) : all(hn::Set(Tag(), static_cast<float>(value))) {}

  static HWY_INLINE Singles at(const float* numbers) { return Singles(hn::LoadU(Tag(), numbers)); }
  HWY_INLINE void store(float* numbers) const { hn::StoreU(all, Tag(), numbers); }

  hn::Vec<Tag> all;
};

struct SinglesMask {
  static HWY_INLINE SinglesMask first(std::size_t lanes) { return {hn::FirstN(Singles::Tag(), lanes)}; }

  hn::Mask<Singles::Tag> all;
};

HWY_INLINE Singles operator+(Singles a, Singles b) { return Singles(hn::Add(a.all, b.all)); }
HWY_INLINE Singles operator-(Singles a, Singles b) { return Singles(hn::Sub(a.all, b.all)); }
HWY_INLINE Singles operator*(Singles a, Singles b) { return Singles(hn::Mul(a.all, b.all)); }
HWY_INLINE Singles operator/(Singles a, Singles b) { return Singles(hn::Div(a.all, b.all)); }
HWY_INLINE Singles operator-(Singles a) { return Singles(hn::Neg(a.all)); }
HWY_INLINE Singles abs(Singles a) { return Singles(hn::Abs(a.all)); }
HWY_INLINE Singles sqrt(Singles a) { return Singles(hn::Sqrt(a.all)); }
// For positive numbers only.
HWY_INLINE Singles min(Singles a, Singles b) { return Singles(hn::Min(a.all, b.all)); }

HWY_INLINE SinglesMask operator<(Singles a, Singles b) { return {hn::Lt(a.all, b.all)}; }
HWY_INLINE SinglesMask operator<=(Singles a, Singles b) { return {hn::Le(a.all, b.all)}; }
HWY_INLINE SinglesMask operator==(Singles a, Singles b) { return {hn::Eq(a.all, b.all)}; }
HWY_INLINE SinglesMask operator>(Singles a, Singles b) { return b < a; }
HWY_INLINE SinglesMask operator>=(Singles a, Singles b) { return b <= a; }
HWY_INLINE SinglesMask operator&(SinglesMask a, SinglesMask b) { return {hn::And(a.all, b.all)}; }
HWY_INLINE bool all_of(SinglesMask condition) { return hn::AllTrue(Singles::Tag(), condition.all); }

HWY_INLINE Singles choose(SinglesMask condition, Singles yes, Singles no) {
  return Singles(hn::IfThenElse(condition.all, yes.all, no.all));
}
HWY_INLINE Singles only_if(SinglesMask condition, Singles value) {
  return Singles(hn::IfThenElseZero(condition.all, value.all));
}

// Halves go to the even one, and no result is -0.
HWY_INLINE Singles nearest_whole(Singles x) {
  const Singles shift = choose(x < 0, -0x1p23, 0x1p23);
  return choose(abs(x) < 0x1p23, (x + shift) - shift, x);
}

}  // namespace loam::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
