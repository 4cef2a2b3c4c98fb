#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sim/evo/motion.cpp"
#include <hwy/foreach_target.h>

#include "core/exact_math-inl.hpp"
#include "sim/evo/motion.hpp"

HWY_BEFORE_NAMESPACE();
namespace loam::HWY_NAMESPACE {
namespace {

template <class Real>
void aim_in(const OrganismBlock& it, const LaneSet& seeing, Writes turn) {
  for (std::size_t lane = 0; lane < it.count; lane += lanes<Real>) {
    it.prefetch_ahead(lane);
    if (!seeing.contains_any(lane, lanes<Real>)) continue;
    const Real dx = load<Real>(it.targets.food_x, lane) - load<Real>(it.x, lane);
    const Real dy = load<Real>(it.targets.food_y, lane) - load<Real>(it.y, lane);
    store(turn, lane, wrap(angle_of(dx, dy) - load<Real>(it.heading, lane)));
  }
}

template <class Real>
void move_as_evo(const SpeciesBlock& block, Reads turn, Reads thrust) {
  OrganismBlock& it = block.organisms();
  const TraitColumns traits = block.traits();
  const Space space = block.rules().space();
  const double dt = block.rules().dt;
  const TargetCache::StrideBound bound(space, dt);
  for (std::size_t lane = 0; lane < it.count; lane += lanes<Real>) {
    const Real most = load<Real>(traits.turn_rate, lane) * dt;
    store(it.heading, lane, wrap(load<Real>(it.heading, lane) + clamp(load<Real>(turn, lane), -most, most)));
  }
  for (std::size_t lane = 0; lane < it.count; lane += lanes<Real>) {
    const Real speed = load<Real>(thrust, lane) * load<Real>(traits.speed, lane);
    const auto [sin, cos] = sin_cos(load<Real>(it.heading, lane));
    store(it.vx, lane, cos * speed);
    store(it.vy, lane, sin * speed);
    store(it.targets.clearance, lane,
          load<Real>(it.targets.clearance, lane) - (speed * bound.dt + bound.rounding));
  }
  for (std::size_t lane = 0; lane < it.count; lane += lanes<Real>) {
    store(it.x, lane, clamp(load<Real>(it.x, lane) + load<Real>(it.vx, lane) * dt, 0, space.width));
    store(it.y, lane, clamp(load<Real>(it.y, lane) + load<Real>(it.vy, lane) * dt, 0, space.height));
  }
}

void aim_tuned(const OrganismBlock& block, const LaneSet& seeing, Writes turn) {
  aim_in<Wide>(block, seeing, turn);
}

void move_as_evo_tuned(const SpeciesBlock& block, Reads turn, Reads thrust) {
  move_as_evo<Wide>(block, turn, thrust);
}

}  // namespace
}  // namespace loam::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace loam {

HWY_EXPORT(aim_tuned);
HWY_EXPORT(move_as_evo_tuned);

evo::Aim* evo::aim(KernelChoice choice) {
  return choice.pick(HWY_STATIC_DISPATCH(aim_in<double>), HWY_DISPATCH_TABLE(aim_tuned));
}

evo::Move* evo::move(KernelChoice choice) {
  return choice.pick(HWY_STATIC_DISPATCH(move_as_evo<double>), HWY_DISPATCH_TABLE(move_as_evo_tuned));
}

}  // namespace loam
#endif
