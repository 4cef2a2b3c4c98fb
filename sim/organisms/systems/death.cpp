#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sim/organisms/systems/death.cpp"
#include <hwy/foreach_target.h>

#include "sim/organisms/lanes-inl.hpp"
#include "sim/organisms/systems/death.hpp"

HWY_BEFORE_NAMESPACE();
namespace loam::HWY_NAMESPACE {
namespace {

template <class Real>
LaneSet dying_in(const Ecosystem& world, const OrganismBlock& block) {
  const double max_age = world.rules.organisms.max_age;
  LaneSet dying = lanes_where<lanes<Real>>(block.count, [&](std::size_t lane) HWY_ATTR {
    return bits(load<Real>(block.energy, lane) <= 0) | bits(load<Real>(block.age, lane) >= max_age);
  });
  for (std::size_t lane = 0; world.habitat && lane < block.count; ++lane) {
    if (world.habitat->at(block.position(lane)).blocks) dying.insert(lane);
  }
  return dying;
}

LaneSet find_dying_tuned(const Ecosystem& world, const OrganismBlock& block) {
  return dying_in<Wide>(world, block);
}

}  // namespace
}  // namespace loam::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace loam {
namespace {

Cause cause_of_death(const Ecosystem& world, Point position, double energy) {
  const Medium medium = world.habitat ? world.habitat->at(position) : Medium{};
  if (medium.blocks) return Cause::burial;
  if (energy > 0) return Cause::age;
  return medium.harm > 0 ? Cause::hazard : Cause::starvation;
}

}  // namespace

HWY_EXPORT(find_dying_tuned);

death::FindDying* death::find_dying(KernelChoice choice) {
  return choice.pick(HWY_STATIC_DISPATCH(dying_in<double>), HWY_DISPATCH_TABLE(find_dying_tuned));
}

void death::record(Ecosystem& world, const OrganismBlock& block, const LaneSet& dying) {
  dying.for_each([&](std::size_t lane) {
    world.totals.ledger.lost += world.rules.grains.in(block.energy[lane]);
    world.log.record({.type = EventType::organism_died,
                      .cause = cause_of_death(world, block.position(lane), block.energy[lane]),
                      .organism = block.id[lane],
                      .position = block.position(lane)});
  });
}

}  // namespace loam
#endif
