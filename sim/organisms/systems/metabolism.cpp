#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sim/organisms/systems/metabolism.cpp"
#include <hwy/foreach_target.h>

#include "sim/organisms/stores/lanes-inl.hpp"
#include "sim/organisms/systems/metabolism.hpp"

HWY_BEFORE_NAMESPACE();
namespace loam::HWY_NAMESPACE {
namespace {

template <class Real>
HWY_INLINE Real trait_cost(const ReproductionSettings& prices, const TraitColumns& traits, std::size_t lane) {
  return prices.speed_cost * load<Real>(traits.speed, lane) +
         prices.sight_cost * load<Real>(traits.sight, lane) +
         prices.turn_rate_cost * load<Real>(traits.turn_rate, lane) +
         prices.wander_cost * load<Real>(traits.wander, lane);
}

// EnergyQuanta::in, as whole numbers in doubles.
template <class Real>
HWY_INLINE Real quanta_in(Real energy, double per_unit) {
  return floor(only_if(energy > 0, energy) * per_unit);
}

template <class Real>
LaneSet burn_in(const SpeciesBlock& block, std::span<const double> harm, EnergyLedger& ledger) {
  OrganismBlock& it = block.organisms();
  const TraitColumns traits = block.traits();
  const Rules rules = block.rules();   // A copy, which no store can alias.
  clear_padding(it.energy, it.count);  // Then it has nothing to spend.

  Real spent = 0;
  const LaneSet dying = lanes_where<lanes<Real>>(it.count, [&](std::size_t lane) HWY_ATTR {
    const Real vx = load<Real>(it.vx, lane);
    const Real vy = load<Real>(it.vy, lane);
    Real cost = rules.organisms.basal_cost + rules.organisms.movement_cost * (vx * vx + vy * vy);
    if (rules.reproduction.enabled) cost = cost + trait_cost<Real>(rules.reproduction, traits, lane);
    if (!harm.empty()) cost = cost + load<Real>(harm, lane);
    const Real held = load<Real>(it.energy, lane);
    const Real left = held - cost * rules.dt;
    const Real age = load<Real>(it.age, lane) + rules.dt;
    store(it.energy, lane, left);
    store(it.age, lane, age);
    spent = spent + (quanta_in(held, rules.quanta.per_unit()) - quanta_in(left, rules.quanta.per_unit()));
    return bits(least(left, rules.organisms.max_age - age) <= 0);
  });
  ledger.spent += static_cast<std::uint64_t>(exact_sum(spent));
  return dying;
}

LaneSet burn_tuned(const SpeciesBlock& block, std::span<const double> harm, EnergyLedger& ledger) {
  return burn_in<Wide>(block, harm, ledger);
}

}  // namespace
}  // namespace loam::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace loam {

HWY_EXPORT(burn_tuned);

metabolism::Burn* metabolism::burn(KernelChoice choice) {
  return choice.pick(HWY_STATIC_DISPATCH(burn_in<double>), HWY_DISPATCH_TABLE(burn_tuned));
}

}  // namespace loam
#endif
