#if defined(LOAM_BEARINGS_INL) == defined(HWY_TARGET_TOGGLE)  // Once for each instruction set.
#ifdef LOAM_BEARINGS_INL
#undef LOAM_BEARINGS_INL
#else
#define LOAM_BEARINGS_INL
#endif

#include "core/exact_math-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace loam::HWY_NAMESPACE {

// The turn that would face along a vector, or 0 for one without length.
template <class Real>
HWY_INLINE Real bearing_of(Real x, Real y, Real heading) {
  const auto has_length = abs(x) + abs(y) > 0;
  return only_if(has_length,
                 wrap(angle_of(choose(has_length, x, Real(1)), choose(has_length, y, Real(1))) - heading));
}

}  // namespace loam::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
