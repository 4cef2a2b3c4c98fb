// Rows of a bit plane as vectors.

#if defined(LOAM_BIT_PLANE_INL) == defined(HWY_TARGET_TOGGLE)  // Once for each instruction set.
#ifdef LOAM_BIT_PLANE_INL
#undef LOAM_BIT_PLANE_INL
#else
#define LOAM_BIT_PLANE_INL
#endif

#include <hwy/highway.h>

#include "sim/organisms/coupling/bit_plane.hpp"

HWY_BEFORE_NAMESPACE();
namespace loam::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

inline constexpr hn::CappedTag<BitPlane::Word, 8> word_tag;
inline constexpr hn::RebindToFloat<decltype(word_tag)> float_tag;
inline constexpr int rows_per_vector = static_cast<int>(hn::MaxLanes(word_tag));
using Words = hn::Vec<decltype(word_tag)>;
using Floats = hn::Vec<decltype(float_tag)>;

HWY_INLINE Words words(auto value) { return hn::Set(word_tag, static_cast<BitPlane::Word>(value)); }
HWY_INLINE Floats floats(double value) { return hn::Set(float_tag, static_cast<float>(value)); }
HWY_INLINE bool has_any(Words bits) { return !hn::AllTrue(word_tag, hn::Eq(bits, words(0))); }

// Each lane is a row, from this cell upward. Its lowest bit is that cell's column.
HWY_INLINE Words patch_at(const BitPlane& plane, CellCoord corner) {
  const BitPlane::Word* first = plane.word(corner);
  const int shift = corner.x & (BitPlane::strip_width - 1);
  const Words next = hn::ShiftLeft<1>(hn::LoadU(word_tag, first + plane.stride()));
  return hn::Or(hn::ShiftRightSame(hn::LoadU(word_tag, first), shift),
                hn::ShiftLeftSame(next, BitPlane::strip_width - 1 - shift));
}

}  // namespace loam::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
