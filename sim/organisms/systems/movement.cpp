#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sim/organisms/systems/movement.cpp"
#include <hwy/foreach_target.h>

#include "core/exact_math-inl.hpp"
#include "sim/organisms/coupling/surroundings.hpp"
#include "sim/organisms/stores/lanes-inl.hpp"
#include "sim/organisms/systems/movement.hpp"

HWY_BEFORE_NAMESPACE();
namespace loam::HWY_NAMESPACE {
namespace {

using movement::Bodies;
using movement::Motives;

template <class Real>
HWY_INLINE void turn_bodies(double dt, Reads turn_rate, Reads turn, Bodies bodies) {
  for (std::size_t lane = 0; lane < bodies.count; lane += lanes<Real>) {
    const Real most = load<Real>(turn_rate, lane) * dt;
    store(bodies.heading, lane,
          wrap(load<Real>(bodies.heading, lane) + clamp(load<Real>(turn, lane), -most, most)));
  }
}

template <class Real>
HWY_INLINE void set_velocities(const Rules& rules, Reads top_speed, Reads thrust, Bodies bodies) {
  // A stride as it is rounded may be a little longer than speed x time.
  const double longest_dt = rules.dt * (1 + 0x1p-30);
  const double rounding = std::max(rules.width, rules.height) * 0x1p-48;
  for (std::size_t lane = 0; lane < bodies.count; lane += lanes<Real>) {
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

// For one who has crossed an edge along this axis. A stride may be many sides long.
void bounce(double& position, double& velocity, double& heading, double side, double mirror) {
  position = Space::wrapped(position, 2 * side);
  if (position <= side) return;
  position = 2 * side - position;
  velocity = -velocity;
  heading = exact::wrap(mirror - heading);
}

template <class Real>
HWY_INLINE void advance_over_edges(const Rules& rules, Writes position, Writes velocity, Bodies bodies,
                                   double side, double mirror) {
  const double dt = rules.dt;
  const LaneSet outside = lanes_where<lanes<Real>>(bodies.count, [&](std::size_t lane) HWY_ATTR {
    const Real to = load<Real>(position, lane) + load<Real>(velocity, lane) * dt;
    store(position, lane, to);
    return bits(to < 0) | bits(to > side);
  });
  clear_padding(position, bodies.count);
  outside.for_each([&](std::size_t lane) {
    if (rules.edge == Edge::bounces) {
      bounce(position[lane], velocity[lane], bodies.heading[lane], side, mirror);
    } else {
      position[lane] = Space::wrapped(position[lane], side);
      bodies.clearance[lane] = 0;
    }
  });
}

Column<double> slowed_by_drag(const Habitat& habitat, const Positions& positions, Reads thrust) {
  const Surroundings around(&habitat, positions);
  Column<double> slowed;
  for (std::size_t lane = 0; lane < positions.count; ++lane)
    slowed[lane] = thrust[lane] * (1 - around[lane].drag);
  clear_padding(slowed, positions.count);
  return slowed;
}

// The commonest stride ends in a neighboring cell, and nothing nearby blocks. Takes those, and returns the
// others.
LaneSet take_free_steps(const Habitat& habitat, double dt, Bodies bodies) {
  const CellGrid::Reader cells = habitat.cells().reader();
  std::array<Column<double>, 2> ends;
  LaneSet others = lanes_where<lanes<Wide>>(bodies.count, [&](std::size_t lane) HWY_ATTR {
    const auto step = [&](Writes positions, Writes velocities, Writes end) HWY_ATTR {
      const Wide from = load<Wide>(positions, lane);
      const Wide to = from + load<Wide>(velocities, lane) * dt;
      const WideMask is_far = (abs(to - from) >= 1) | (to < 0);
      store(end, lane, choose(is_far, from, to));
      return is_far;
    };
    return bits(step(bodies.x, bodies.vx, ends[0]) | step(bodies.y, bodies.vy, ends[1]));
  });
  others.insert_all(lanes_where<1>(bodies.count, [&](std::size_t lane) {
    const auto whole = [](double coordinate) { return static_cast<std::ptrdiff_t>(coordinate); };
    const std::array columns{CellGrid::Reader::across(whole(bodies.x[lane])),
                             CellGrid::Reader::across(whole(ends[0][lane]))};
    std::uint64_t is_blocked = 0;
    for (const Cell* row :
         {cells.origin + cells.up(whole(bodies.y[lane])), cells.origin + cells.up(whole(ends[1][lane]))})
      is_blocked |= bits(habitat.blocks(row[columns[0]])) | bits(habitat.blocks(row[columns[1]]));
    return is_blocked;
  }));
  others.for_each([&](std::size_t lane) {
    ends[0][lane] = bodies.x[lane];
    ends[1][lane] = bodies.y[lane];
  });
  std::copy_n(ends[0].begin(), bodies.count, bodies.x.begin());
  std::copy_n(ends[1].begin(), bodies.count, bodies.y.begin());
  return others;
}

template <class Real>
void advance_through_terrain(const Rules& rules, const Habitat& habitat, Reads energy, Bodies bodies,
                             std::vector<Dig>& digs) {
  const double dt = rules.dt;
  const double reserve = rules.organisms.dig_reserve * rules.organisms.max_energy;
  const LaneSet striders =
      is_tuned<Real> ? take_free_steps(habitat, dt, bodies) : LaneSet().others(bodies.count);
  striders.for_each([&](std::size_t lane) {
    const Point from{bodies.x[lane], bodies.y[lane]};
    const Point offset{bodies.vx[lane] * dt, bodies.vy[lane] * dt};
    const Arrival arrival = stride(habitat, {from, bodies.heading[lane], energy[lane], reserve}, offset);
    bodies.x[lane] = arrival.position.x;
    bodies.y[lane] = arrival.position.y;
    bodies.heading[lane] = arrival.heading;
    if (arrival.digs) digs.push_back({lane, *arrival.digs});
  });
}

template <class Real>
void move_bodies(const Rules& rules, const Habitat* habitat, const Motives& motives, const Bodies& bodies,
                 std::vector<Dig>& digs) {
  turn_bodies<Real>(rules.dt, motives.turn_rate, motives.turn, bodies);
  if (habitat) {
    const Column<double> thrust =
        slowed_by_drag(*habitat, {bodies.x, bodies.y, bodies.count}, motives.thrust);
    set_velocities<Real>(rules, motives.speed, thrust, bodies);
    digs.clear();
    advance_through_terrain<Real>(rules, *habitat, motives.energy, bodies, digs);
    return;
  }
  set_velocities<Real>(rules, motives.speed, motives.thrust, bodies);
  if (rules.edge == Edge::stops) {
    advance<Real>(bodies.x, bodies.vx, bodies.count, rules.dt, rules.width);
    advance<Real>(bodies.y, bodies.vy, bodies.count, rules.dt, rules.height);
  } else {
    advance_over_edges<Real>(rules, bodies.x, bodies.vx, bodies, rules.width, exact::pi);
    advance_over_edges<Real>(rules, bodies.y, bodies.vy, bodies, rules.height, 0);
  }
}

void move_tuned(const Rules& rules, const Habitat* habitat, const Motives& motives, const Bodies& bodies,
                std::vector<Dig>& digs) {
  move_bodies<Wide>(rules, habitat, motives, bodies, digs);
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

}  // namespace loam
#endif
