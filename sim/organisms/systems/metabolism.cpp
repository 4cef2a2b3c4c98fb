#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sim/organisms/systems/metabolism.cpp"
#include <hwy/foreach_target.h>

#include "core/wide-inl.hpp"
#include "sim/organisms/systems/metabolism.hpp"

HWY_BEFORE_NAMESPACE();
namespace loam::HWY_NAMESPACE {
namespace {

using metabolism::Upkeep;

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
std::uint64_t burn_energy(const Rules& shared_rules, const Surroundings& around, const Upkeep& upkeep,
                          Writes energy, Writes age) {
  // Copies, which no store can alias.
  const Rules rules = shared_rules;
  const auto [count, vxs, vys, traits] = upkeep;
  Column<double> harm;
  if (around.is_terrain()) {
    for (std::size_t lane = 0; lane < count; ++lane) harm[lane] = around[lane].harm;
    clear_padding(harm, count);
  }

  clear_padding(energy, count);  // Then it has nothing to spend.
  Real spent = 0;
  for (std::size_t lane = 0; lane < count; lane += lanes<Real>) {
    const Real vx = load<Real>(vxs, lane);
    const Real vy = load<Real>(vys, lane);
    Real cost = rules.organisms.basal_cost + rules.organisms.movement_cost * (vx * vx + vy * vy);
    if (rules.reproduction.enabled) cost = cost + trait_cost<Real>(rules.reproduction, traits, lane);
    if (around.is_terrain()) cost = cost + load<Real>(harm, lane);
    const Real held = load<Real>(energy, lane);
    const Real left = held - cost * rules.dt;
    store(energy, lane, left);
    store(age, lane, load<Real>(age, lane) + rules.dt);
    spent = spent + (quanta_in(held, rules.quanta.per_unit()) - quanta_in(left, rules.quanta.per_unit()));
  }
  return static_cast<std::uint64_t>(exact_sum(spent));
}

std::uint64_t burn_tuned(const Rules& rules, const Surroundings& around, const Upkeep& upkeep, Writes energy,
                         Writes age) {
  return burn_energy<Wide>(rules, around, upkeep, energy, age);
}

}  // namespace
}  // namespace loam::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace loam {

HWY_EXPORT(burn_tuned);

metabolism::Burn* metabolism::burn(KernelChoice choice) {
  return choice.pick(HWY_STATIC_DISPATCH(burn_energy<double>), HWY_DISPATCH_TABLE(burn_tuned));
}

}  // namespace loam
#endif
