// From vector comparisons to a set of lanes.

#if defined(LOAM_LANES_INL) == defined(HWY_TARGET_TOGGLE)  // Once for each instruction set.
#ifdef LOAM_LANES_INL
#undef LOAM_LANES_INL
#else
#define LOAM_LANES_INL
#endif

#include "core/wide-inl.hpp"
#include "sim/organisms/stores/column.hpp"

HWY_BEFORE_NAMESPACE();
namespace loam::HWY_NAMESPACE {

// test(lane) gives a bit for each lane of the vector that starts there.
template <std::size_t Lanes, class Test>
HWY_INLINE LaneSet lanes_where(std::size_t count, Test test) {
  const std::size_t padded = (count + Lanes - 1) / Lanes * Lanes;
  LaneSet found;
  for (std::size_t first = 0; first < count; first += 64) {
    std::uint64_t word = 0;
    for (std::size_t lane = first, end = HWY_MIN(first + 64, padded); lane < end; lane += Lanes)
      word |= test(lane) << lane % 64;
    found.insert(first, word);
  }
  found.trim(count);
  return found;
}

}  // namespace loam::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
