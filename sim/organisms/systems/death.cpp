#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sim/organisms/systems/death.cpp"
#include <hwy/foreach_target.h>

#include "sim/organisms/stores/lanes-inl.hpp"
#include "sim/organisms/systems/death.hpp"

HWY_BEFORE_NAMESPACE();
namespace loam::HWY_NAMESPACE {
namespace {

template <class Real>
LaneSet dying_in(double max_age, const Surroundings& around, std::size_t count, Reads age, Reads energy) {
  LaneSet dying = lanes_where<lanes<Real>>(count, [&](std::size_t lane) HWY_ATTR {
    return bits(load<Real>(energy, lane) <= 0) | bits(load<Real>(age, lane) >= max_age);
  });
  if (around.is_terrain())
    dying.insert_all(lanes_where<1>(count, [&](std::size_t lane) { return bits(around[lane].blocks); }));
  return dying;
}

LaneSet find_dying_tuned(double max_age, const Surroundings& around, std::size_t count, Reads age,
                         Reads energy) {
  return dying_in<Wide>(max_age, around, count, age, energy);
}

}  // namespace
}  // namespace loam::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace loam {

HWY_EXPORT(find_dying_tuned);

death::FindDying* death::find_dying(KernelChoice choice) {
  return choice.pick(HWY_STATIC_DISPATCH(dying_in<double>), HWY_DISPATCH_TABLE(find_dying_tuned));
}

Cause death::cause_of(const Medium& medium, double energy) {
  if (medium.blocks) return Cause::burial;
  if (energy > 0) return Cause::age;
  return medium.harm > 0 ? Cause::hazard : Cause::starvation;
}

std::uint64_t death::energy_of(const LaneSet& dying, const EnergyQuanta& quanta, Reads energy) {
  std::uint64_t held = 0;
  dying.for_each([&](std::size_t lane) { held += quanta.in(energy[lane]); });
  return held;
}

}  // namespace loam
#endif
