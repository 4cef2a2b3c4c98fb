#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sim/organisms/senses/bearings.cpp"
#include <hwy/foreach_target.h>

#include "sim/organisms/senses/angles-inl.hpp"
#include "sim/organisms/senses/bearings.hpp"

HWY_BEFORE_NAMESPACE();
namespace loam::HWY_NAMESPACE {
namespace {

template <class Real>
void face_ahead(std::size_t count, Reads heading, Vectors& ahead) {
  for (std::size_t lane = 0; lane < count; lane += lanes<Real>) {
    const auto [sin, cos] = direction_of(load<Real>(heading, lane));
    store(ahead.x, lane, cos);
    store(ahead.y, lane, sin);
  }
}

template <class Real>
void measure_bearings(std::size_t count, Reads heading, const Vectors& vectors, Writes bearing) {
  for (std::size_t lane = 0; lane < count; lane += lanes<Real>)
    store(bearing, lane,
          turn_towards(load<Real>(vectors.x, lane), load<Real>(vectors.y, lane), load<Real>(heading, lane)));
}

void face_tuned(std::size_t count, Reads heading, Vectors& ahead) { face_ahead<Wide>(count, heading, ahead); }

void measure_tuned(std::size_t count, Reads heading, const Vectors& vectors, Writes bearing) {
  measure_bearings<Wide>(count, heading, vectors, bearing);
}

}  // namespace
}  // namespace loam::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace loam {

HWY_EXPORT(face_tuned);
HWY_EXPORT(measure_tuned);

bearings::Face* bearings::face(KernelChoice choice) {
  return choice.pick(HWY_STATIC_DISPATCH(face_ahead<double>), HWY_DISPATCH_TABLE(face_tuned));
}

bearings::Measure* bearings::measure(KernelChoice choice) {
  return choice.pick(HWY_STATIC_DISPATCH(measure_bearings<double>), HWY_DISPATCH_TABLE(measure_tuned));
}

}  // namespace loam
#endif
