#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sim/organisms/systems/steering.cpp"
#include <hwy/foreach_target.h>

#include "sim/organisms/senses/angles-inl.hpp"
#include "sim/organisms/stores/lanes-inl.hpp"
#include "sim/organisms/systems/steering.hpp"
#include "sim/settings/limits.hpp"

HWY_BEFORE_NAMESPACE();
namespace loam::HWY_NAMESPACE {
namespace {

template <class Real>
HWY_INLINE Real threat_distance(const Percepts& percepts, bool may_flee, std::size_t lane) {
  return may_flee ? load<Real>(percepts.threat.distance, lane) : out_of_sight;
}

// The turn toward (x, y), or for those who see a threat, straight away from that.
template <class Real>
HWY_INLINE Real turn_unless_fleeing(Real x, Real y, Reads heading, const Percepts& percepts, bool may_flee,
                                    std::size_t lane) {
  if (may_flee) {
    const auto flees = load<Real>(percepts.threat.distance, lane) < out_of_sight;
    x = choose(flees, -load<Real>(percepts.threat.offset.x, lane), x);
    y = choose(flees, -load<Real>(percepts.threat.offset.y, lane), y);
  }
  return turn_towards(x, y, load<Real>(heading, lane));
}

// It does not overshoot its meal. And it covers at most half the way there in the time that the rest of its
// turn takes, so the meal never comes to lie inside its turning circle.
template <class Real>
HWY_INLINE Real approach_thrust(Real distance, Real recession, Real turn, Real top_speed, Real turn_rate,
                                double dt) {
  const Real closing = distance * (1 / dt) + recession;
  const Real arriving = only_if(closing > 0, closing);
  // The second limit is a fraction, so that one division serves both.
  const Real turn_left = 2 * (abs(turn) - turn_rate * dt);
  const Real turning = choose(turn_rate > 0, turn_rate * distance, Real(out_of_sight));
  const auto is_turning = turning < arriving * turn_left;
  const Real speed = choose(is_turning, turning, arriving);
  const Real most = choose(is_turning, turn_left * top_speed, top_speed);
  return choose(speed < most, speed / most, Real(1));
}

// A random walk, which grows with the root of time. Movement would limit it in proportion to time, so it goes
// straight into the heading.
HWY_INLINE void wander(const SpeciesBlock& block, std::uint64_t tick, const LaneSet& wanderers,
                       Writes thrust) {
  OrganismBlock& it = block.organisms();
  const TraitColumns traits = block.traits();
  const Dice dice = block.rules().dice(LifePurpose::wander, tick);
  const double time = std::sqrt(reference_time * block.rules().dt);
  wanderers.for_each([&](std::size_t lane) {
    const double most = std::min(traits.turn_rate[lane] * time, limits::turn_per_tick);
    const double turn = (dice.with(it.id[lane]).unit() * 2 - 1) * (traits.wander[lane] * time);
    it.heading[lane] += std::max(-most, std::min(turn, most));
    thrust[lane] = 0.5;
  });
}

template <class Real>
void forage_in(const SpeciesBlock& block, std::uint64_t tick, const Percepts& percepts, Writes turns,
               Writes thrusts) {
  const OrganismBlock& it = block.organisms();
  const TraitColumns traits = block.traits();
  const bool may_flee = !block.population->species.flees.empty();
  const double dt = block.rules().dt;
  // Two loops, since each is one long chain of operations, and shorter ones overlap better.
  for (std::size_t lane = 0; lane < it.count; lane += lanes<Real>) {
    it.prefetch_ahead(lane);
    store(
        turns, lane,
        turn_unless_fleeing(load<Real>(percepts.meal.offset.x, lane),
                            load<Real>(percepts.meal.offset.y, lane), it.heading, percepts, may_flee, lane));
  }
  const LaneSet wanderers = lanes_where<lanes<Real>>(it.count, [&](std::size_t lane) HWY_ATTR {
    const Real meal = load<Real>(percepts.meal.distance, lane);
    const Real threat = threat_distance<Real>(percepts, may_flee, lane);
    const Real recession = percepts.has_recession ? load<Real>(percepts.meal_recession, lane) : 0;
    const Real thrust =
        approach_thrust(sqrt(meal), recession, load<Real>(turns, lane), load<Real>(traits.speed, lane),
                        load<Real>(traits.turn_rate, lane), dt);
    store(thrusts, lane, choose(threat < out_of_sight, Real(1), thrust));
    return bits(least(meal, threat) == out_of_sight);
  });
  wander(block, tick, wanderers, thrusts);
}

template <class Real>
void flock_in(const SpeciesBlock& block, std::uint64_t /*tick*/, const Percepts& percepts, Writes turns,
              Writes thrusts) {
  const OrganismBlock& it = block.organisms();
  const bool may_flee = !block.population->species.flees.empty();
  const FlockSettings& rates = block.population->species.flock;
  const double cohere = rates.cohere * block.rules().dt;
  const double separate = rates.separate * block.rules().dt;
  const double match = rates.match * block.rules().dt;
  for (std::size_t lane = 0; lane < it.count; lane += lanes<Real>) {
    const auto wish = [&](Column<double> Vectors::* axis) HWY_ATTR {
      return load<Real>(percepts.ahead.*axis, lane) + (cohere * load<Real>(percepts.center.*axis, lane) -
                                                       separate * load<Real>(percepts.crowding.*axis, lane) +
                                                       match * load<Real>(percepts.kin_ahead.*axis, lane));
    };
    const Real turn =
        turn_unless_fleeing(wish(&Vectors::x), wish(&Vectors::y), it.heading, percepts, may_flee, lane);
    const Real alone = only_if(threat_distance<Real>(percepts, may_flee, lane) < out_of_sight, turn);
    store(turns, lane, choose(load<Real>(percepts.kin_count, lane) > 0, turn, alone));
    store(thrusts, lane, Real(1));
  }
}

void forage_tuned(const SpeciesBlock& block, std::uint64_t tick, const Percepts& percepts, Writes turn,
                  Writes thrust) {
  forage_in<Wide>(block, tick, percepts, turn, thrust);
}

void flock_tuned(const SpeciesBlock& block, std::uint64_t tick, const Percepts& percepts, Writes turn,
                 Writes thrust) {
  flock_in<Wide>(block, tick, percepts, turn, thrust);
}

}  // namespace
}  // namespace loam::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace loam {

HWY_EXPORT(forage_tuned);
HWY_EXPORT(flock_tuned);

steering::Steer* steering::forage(KernelChoice choice) {
  return choice.pick(HWY_STATIC_DISPATCH(forage_in<double>), HWY_DISPATCH_TABLE(forage_tuned));
}

steering::Steer* steering::flock(KernelChoice choice) {
  return choice.pick(HWY_STATIC_DISPATCH(flock_in<double>), HWY_DISPATCH_TABLE(flock_tuned));
}

}  // namespace loam
#endif
