#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sim/organisms/systems/steering.cpp"
#include <hwy/foreach_target.h>

#include "sim/organisms/senses/bearings-inl.hpp"
#include "sim/organisms/systems/steering.hpp"
#include "sim/settings/limits.hpp"

HWY_BEFORE_NAMESPACE();
namespace loam::HWY_NAMESPACE {
namespace {

using steering::Selves;

template <class Real>
HWY_INLINE Real threat_distance(const Percepts& percepts, bool senses_threats, std::size_t lane) {
  return senses_threats ? load<Real>(percepts.threat.distance, lane) : out_of_sight;
}

// The turn toward (x, y), or for those who see a threat, straight away from that.
template <class Real>
HWY_INLINE Real turn_unless_fleeing(Real x, Real y, const Selves& selves, const Percepts& percepts,
                                    bool senses_threats, std::size_t lane) {
  if (senses_threats) {
    const auto flees = load<Real>(percepts.threat.distance, lane) < out_of_sight;
    x = choose(flees, -load<Real>(percepts.threat.offset.x, lane), x);
    y = choose(flees, -load<Real>(percepts.threat.offset.y, lane), y);
  }
  return bearing_of(x, y, load<Real>(selves.heading, lane));
}

// It does not overshoot its meal. And it covers at most half the way there in the time that the rest of its
// turn takes, so the meal never comes to lie inside its turning circle.
template <class Real>
HWY_INLINE Real approach_speed(Real distance, Real recession, Real turn, Real turn_rate, double dt) {
  const Real closing = distance * (1 / dt) + recession;
  const Real arriving = only_if(closing > 0, closing);
  const Real turn_left = abs(turn) - turn_rate * dt;
  const Real turning =
      choose(least(turn_left, turn_rate) > 0, turn_rate * distance / (2 * turn_left), arriving);
  return least(arriving, turning);
}

template <class Real>
void forage_in(double dt, const Selves& selves, const Percepts& percepts, bool senses_threats, Writes turns,
               Writes thrusts) {
  for (std::size_t lane = 0; lane < selves.count; lane += lanes<Real>) {
    const Real meal = load<Real>(percepts.meal.distance, lane);
    const Real threat = threat_distance<Real>(percepts, senses_threats, lane);
    const auto has_aim = least(meal, threat) < out_of_sight;
    Real turn = 0;
    Real thrust = 1;
    if (bits(has_aim) != 0) {
      turn = only_if(has_aim, turn_unless_fleeing(load<Real>(percepts.meal.offset.x, lane),
                                                  load<Real>(percepts.meal.offset.y, lane), selves, percepts,
                                                  senses_threats, lane));
      const Real top_speed = load<Real>(selves.traits.speed, lane);
      const Real speed = approach_speed(sqrt(meal), load<Real>(percepts.meal_recession, lane), turn,
                                        load<Real>(selves.traits.turn_rate, lane), dt);
      thrust = choose(threat < out_of_sight, thrust, choose(speed < top_speed, speed / top_speed, thrust));
    }
    store(turns, lane, turn);
    store(thrusts, lane, thrust);
  }
}

template <class Real>
void flock_in(const FlockSettings& weights, const Selves& selves, const Percepts& percepts,
              bool senses_threats, Writes turns, Writes thrusts) {
  for (std::size_t lane = 0; lane < selves.count; lane += lanes<Real>) {
    const auto wish = [&](Column<double> Vectors::* axis) HWY_ATTR {
      return load<Real>(percepts.ahead.*axis, lane) +
             (weights.cohere * load<Real>(percepts.center.*axis, lane) -
              weights.separate * load<Real>(percepts.crowding.*axis, lane) +
              weights.match * load<Real>(percepts.kin_ahead.*axis, lane));
    };
    const Real turn =
        turn_unless_fleeing(wish(&Vectors::x), wish(&Vectors::y), selves, percepts, senses_threats, lane);
    const Real alone = only_if(threat_distance<Real>(percepts, senses_threats, lane) < out_of_sight, turn);
    store(turns, lane, choose(load<Real>(percepts.kin_count, lane) > 0, turn, alone));
    store(thrusts, lane, Real(1));
  }
}

void forage_tuned(double dt, const Selves& selves, const Percepts& percepts, bool senses_threats, Writes turn,
                  Writes thrust) {
  forage_in<Wide>(dt, selves, percepts, senses_threats, turn, thrust);
}

void flock_tuned(const FlockSettings& weights, const Selves& selves, const Percepts& percepts,
                 bool senses_threats, Writes turn, Writes thrust) {
  flock_in<Wide>(weights, selves, percepts, senses_threats, turn, thrust);
}

}  // namespace
}  // namespace loam::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace loam {

HWY_EXPORT(forage_tuned);
HWY_EXPORT(flock_tuned);

steering::Forage* steering::forage(KernelChoice choice) {
  return choice.pick(HWY_STATIC_DISPATCH(forage_in<double>), HWY_DISPATCH_TABLE(forage_tuned));
}

steering::Flock* steering::flock(KernelChoice choice) {
  return choice.pick(HWY_STATIC_DISPATCH(flock_in<double>), HWY_DISPATCH_TABLE(flock_tuned));
}

void steering::wander(double dt, Dice dice, std::span<const EntityId> ids, const TraitColumns& traits,
                      const Percepts& percepts, bool senses_threats, Writes heading, Writes thrust) {
  constexpr double usual_timestep = 0.1;
  const double time = std::sqrt(usual_timestep * dt);
  Column<std::uint16_t> wanderers;
  std::size_t count = 0;
  for (std::size_t lane = 0; lane < ids.size(); ++lane) {
    wanderers[count] = static_cast<std::uint16_t>(lane);
    const double threat = senses_threats ? percepts.threat.distance[lane] : out_of_sight;
    count += std::min(percepts.meal.distance[lane], threat) == out_of_sight ? 1 : 0;
  }
  for (const std::size_t lane : std::span(wanderers).first(count)) {
    const double most = std::min(traits.turn_rate[lane] * time, limits::turn_per_tick);
    const double turn = (dice.with(ids[lane]).unit() * 2 - 1) * (traits.wander[lane] * time);
    heading[lane] += std::max(-most, std::min(turn, most));
    thrust[lane] = 0.5;
  }
}

}  // namespace loam
#endif
