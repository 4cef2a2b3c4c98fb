#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sim/organisms/systems/decision.cpp"
#include <hwy/foreach_target.h>

#include "core/exact_math-inl.hpp"
#include "sim/organisms/systems/decision.hpp"

HWY_BEFORE_NAMESPACE();
namespace loam::HWY_NAMESPACE {
namespace {

template <class Real>
void aim_at_food(const OrganismBlock& block, const LaneSet& seeing, Writes turn) {
  for (std::size_t lane = 0; lane < block.count; lane += lanes<Real>) {
    if (!seeing.contains_any(lane, lanes<Real>)) continue;
    const Real dx = load<Real>(block.memory.food_x, lane) - load<Real>(block.x, lane);
    const Real dy = load<Real>(block.memory.food_y, lane) - load<Real>(block.y, lane);
    store(turn, lane, wrap(angle_of(dx, dy) - load<Real>(block.heading, lane)));
  }
}

void aim_tuned(const OrganismBlock& block, const LaneSet& seeing, Writes turn) {
  aim_at_food<Wide>(block, seeing, turn);
}

}  // namespace
}  // namespace loam::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace loam {

HWY_EXPORT(aim_tuned);

decision::Aim* decision::aim(KernelChoice choice) {
  return choice.pick(HWY_STATIC_DISPATCH(aim_at_food<double>), HWY_DISPATCH_TABLE(aim_tuned));
}

void decision::forage(const Ecosystem& world, const OrganismBlock& block, const LaneSet& seeing,
                      RandomStream stream, const Steering& steering) {
  const Reads wander = world.traits_of(block).wander;
  const double dt = world.rules.dt;
  std::ranges::fill(steering.thrust, 1);
  seeing.others(block.count).for_each([&](std::size_t lane) {
    steering.turn[lane] = (stream.draw() * 2 - 1) * (wander[lane] * dt);
    steering.thrust[lane] = 0.5;
  });
}

}  // namespace loam
#endif
