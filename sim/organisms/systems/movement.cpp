#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sim/organisms/systems/movement.cpp"
#include <hwy/foreach_target.h>

#include "core/exact_math-inl.hpp"
#include "sim/coupling/stride.hpp"
#include "sim/organisms/systems/movement.hpp"

HWY_BEFORE_NAMESPACE();
namespace loam::HWY_NAMESPACE {
namespace {

using movement::Bodies;

template <class Real>
HWY_INLINE void turn_bodies(double dt, Reads turn_rate, Reads turn, const Bodies& bodies) {
  for (std::size_t lane = 0; lane < bodies.size(); lane += lanes<Real>) {
    const Real most = load<Real>(turn_rate, lane) * dt;
    store(bodies.heading, lane,
          wrap(load<Real>(bodies.heading, lane) + clamp(load<Real>(turn, lane), -most, most)));
  }
}

template <class Real>
HWY_INLINE void set_velocities(const Rules& rules, Reads top_speed, Reads thrust, const Bodies& bodies) {
  // A stride as it is rounded may be a little longer than speed x time.
  const double longest_dt = rules.dt * (1 + 0x1p-30);
  const double rounding = std::max(rules.width, rules.height) * 0x1p-48;
  for (std::size_t lane = 0; lane < bodies.size(); lane += lanes<Real>) {
    const Real speed = load<Real>(thrust, lane) * load<Real>(top_speed, lane);
    const auto [sin, cos] = sin_cos(load<Real>(bodies.heading, lane));
    store(bodies.vx, lane, cos * speed);
    store(bodies.vy, lane, sin * speed);
    store(bodies.clearance, lane, load<Real>(bodies.clearance, lane) - (speed * longest_dt + rounding));
  }
}

template <class Real>
HWY_INLINE void advance(Writes position, Reads velocity, std::size_t count, double dt, double side) {
  for (std::size_t lane = 0; lane < count; lane += lanes<Real>) {
    store(position, lane, clamp(load<Real>(position, lane) + load<Real>(velocity, lane) * dt, 0, side));
  }
}

void slow_by_drag(const Habitat& habitat, const OrganismBlock& block, Writes thrust) {
  for (std::size_t lane = 0; lane < block.count; ++lane)
    thrust[lane] *= 1 - habitat.at(block.position(lane)).drag;
}

template <class Real>
void advance_through_terrain(const Ecosystem& world, const OrganismBlock& block, const Bodies& bodies,
                             std::vector<Dig>& digs) {
  const double dt = world.rules.dt;
  const double reserve = world.rules.organisms.dig_reserve * world.rules.organisms.max_energy;
  for (std::size_t lane = 0; lane < block.count; ++lane) {
    const Point to{block.x[lane] + block.vx[lane] * dt, block.y[lane] + block.vy[lane] * dt};
    if (is_tuned<Real> && world.habitat->is_free_step(block.position(lane), to)) {
      bodies.x[lane] = to.x;
      bodies.y[lane] = to.y;
      continue;
    }
    const Walker walker{block.position(lane), block.heading[lane], block.energy[lane], reserve};
    const Arrival arrival = stride(*world.habitat, walker, {block.vx[lane] * dt, block.vy[lane] * dt});
    bodies.x[lane] = arrival.position.x;
    bodies.y[lane] = arrival.position.y;
    bodies.heading[lane] = arrival.heading;
    if (arrival.digs) digs.push_back({lane, *arrival.digs});
  }
}

template <class Real>
void move_bodies(const Ecosystem& world, const OrganismBlock& block, const Steering& steering,
                 const Bodies& bodies, std::vector<Dig>& digs) {
  const Rules& rules = world.rules;
  const TraitColumns& traits = world.traits_of(block);
  if (world.habitat) slow_by_drag(*world.habitat, block, steering.thrust);
  turn_bodies<Real>(rules.dt, traits.turn_rate, steering.turn, bodies);
  set_velocities<Real>(rules, traits.speed, steering.thrust, bodies);
  if (world.habitat) {
    advance_through_terrain<Real>(world, block, bodies, digs);
  } else {
    advance<Real>(bodies.x, bodies.vx, bodies.size(), rules.dt, rules.width);
    advance<Real>(bodies.y, bodies.vy, bodies.size(), rules.dt, rules.height);
  }
}

void move_tuned(const Ecosystem& world, const OrganismBlock& block, const Steering& steering,
                const Bodies& bodies, std::vector<Dig>& digs) {
  move_bodies<Wide>(world, block, steering, bodies, digs);
}

}  // namespace
}  // namespace loam::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace loam {

HWY_EXPORT(move_tuned);

movement::Move* movement::move(KernelChoice choice) {
  return choice.pick(HWY_STATIC_DISPATCH(move_bodies<double>), HWY_DISPATCH_TABLE(move_tuned));
}

void movement::note_starts(const OrganismBlock& block, std::vector<Event>& events) {
  for (std::size_t lane = 0; lane < block.count; ++lane) {
    events.push_back(
        {.type = EventType::organism_moved, .organism = block.id[lane], .from = block.position(lane)});
  }
}

void movement::note_ends(const OrganismBlock& block, std::vector<Event>& events) {
  for (std::size_t lane = 0; lane < block.count; ++lane) events[lane].position = block.position(lane);
}

}  // namespace loam
#endif
