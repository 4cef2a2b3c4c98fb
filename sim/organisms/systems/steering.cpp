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

// The turn toward (x, y), or for those who see a threat, straight away from that. own(column) loads their
// part.
template <class Real>
HWY_INLINE Real turn_unless_fleeing(Real x, Real y, Reads heading, const Percepts& percepts, bool may_flee,
                                    auto own) {
  if (may_flee) {
    const auto flees = own(percepts.threat.distance) < out_of_sight;
    x = choose(flees, -own(percepts.threat.offset.x), x);
    y = choose(flees, -own(percepts.threat.offset.y), y);
  }
  return turn_towards(x, y, own(heading));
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
template <class Real>
HWY_INLINE void wander(const SpeciesBlock& block, std::uint64_t tick, const LaneSet& wanderers, Writes turns,
                       Writes thrusts) {
  OrganismBlock& it = block.organisms();
  const TraitColumns traits = block.traits();
  const Dice dice = block.rules().dice(LifePurpose::wander, tick);
  alignas(64) Column<double> draws;  // Negative for the others.
  std::fill_n(draws.begin(), padded_count(it.count), -1);
  wanderers.for_each([&](std::size_t lane) { draws[lane] = dice.with(it.id[lane]).unit(); });
  const double time = std::sqrt(reference_time * block.rules().dt);
  for (std::size_t lane = 0; lane < it.count; lane += lanes<Real>) {
    const auto wanders = load<Real>(draws, lane) >= 0;
    const Real most = least(load<Real>(traits.turn_rate, lane) * time, limits::turn_per_tick);
    const Real turn = (load<Real>(draws, lane) * 2 - 1) * (load<Real>(traits.wander, lane) * time);
    const Real heading = load<Real>(it.heading, lane);
    store(it.heading, lane, choose(wanders, heading + clamp(turn, -most, most), heading));
    store(turns, lane, choose(wanders, Real(0), load<Real>(turns, lane)));
    store(thrusts, lane, choose(wanders, Real(0.5), load<Real>(thrusts, lane)));
  }
}

// Steers those who see something. read(column, i) loads what the i-th of them and the next have there.
template <class Real>
HWY_INLINE void approach_or_flee(const SpeciesBlock& block, const Percepts& percepts, std::size_t count,
                                 auto read, Writes turns, Writes thrusts) {
  const OrganismBlock& it = block.organisms();
  const TraitColumns traits = block.traits();
  const bool may_flee = !block.population->species.flees.empty();
  const double dt = block.rules().dt;
  // Two loops, since each is one long chain of operations, and shorter ones overlap better.
  for (std::size_t i = 0; i < count; i += lanes<Real>) {
    it.prefetch_ahead(i);
    const auto own = [&](Reads column) HWY_ATTR { return read(column, i); };
    store(turns, i,
          turn_unless_fleeing(own(percepts.meal.offset.x), own(percepts.meal.offset.y), it.heading, percepts,
                              may_flee, own));
  }
  for (std::size_t i = 0; i < count; i += lanes<Real>) {
    const Real thrust = approach_thrust(
        sqrt(read(percepts.meal.distance, i)), percepts.has_recession ? read(percepts.meal_recession, i) : 0,
        load<Real>(turns, i), read(traits.speed, i), read(traits.turn_rate, i), dt);
    store(thrusts, i,
          may_flee ? choose(read(percepts.threat.distance, i) < out_of_sight, Real(1), thrust) : thrust);
  }
}

// Where few see anything, it pays to gather those.
HWY_INLINE void steer_few(const SpeciesBlock& block, const Percepts& percepts, const LaneList& few,
                          Writes turns, Writes thrusts) {
  Column<std::int64_t> places;
  for (std::size_t i = 0; i < padded_count(few.size()); ++i)
    places[i] = i < few.size() ? static_cast<std::int64_t>(few[i]) : 0;
  alignas(64) Column<double> own_turns;
  alignas(64) Column<double> own_thrusts;
  approach_or_flee<Wide>(
      block, percepts, few.size(),
      [&](Reads column, std::size_t i) HWY_ATTR { return gather(column, &places[i]); }, own_turns,
      own_thrusts);
  for (std::size_t i = 0; i < few.size(); ++i) {
    turns[few[i]] = own_turns[i];
    thrusts[few[i]] = own_thrusts[i];
  }
}

template <class Real>
void forage_in(const SpeciesBlock& block, std::uint64_t tick, const Percepts& percepts, Writes turns,
               Writes thrusts) {
  const std::size_t count = block.organisms().count;
  const bool may_flee = !block.population->species.flees.empty();
  const LaneSet wanderers = lanes_where<lanes<Real>>(count, [&](std::size_t lane) HWY_ATTR {
    return bits(least(load<Real>(percepts.meal.distance, lane),
                      threat_distance<Real>(percepts, may_flee, lane)) == out_of_sight);
  });
  if (is_tuned<Real> && 3 * wanderers.size() > 2 * count) {
    steer_few(block, percepts, LaneList(wanderers.others(count)), turns, thrusts);
  } else {
    approach_or_flee<Real>(
        block, percepts, count,
        [](Reads column, std::size_t lane) HWY_ATTR { return load<Real>(column, lane); }, turns, thrusts);
  }
  if (wanderers.size() > 0) wander<Real>(block, tick, wanderers, turns, thrusts);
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
        turn_unless_fleeing(wish(&Vectors::x), wish(&Vectors::y), it.heading, percepts, may_flee,
                            [&](Reads column) HWY_ATTR { return load<Real>(column, lane); });
    const Real alone = only_if(threat_distance<Real>(percepts, may_flee, lane) < out_of_sight, turn);
    store(turns, lane, choose(load<Real>(percepts.kin_count, lane) > 0, turn, alone));
    store(thrusts, lane, Real(1));
  }
}

HWY_FLATTEN void forage_tuned(const SpeciesBlock& block, std::uint64_t tick, const Percepts& percepts,
                              Writes turn, Writes thrust) {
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
