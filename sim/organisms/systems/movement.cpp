#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sim/organisms/systems/movement.cpp"
#include <hwy/foreach_target.h>

#include "sim/organisms/senses/angles-inl.hpp"
#include "sim/organisms/stores/lanes-inl.hpp"
#include "sim/organisms/systems/movement.hpp"

HWY_BEFORE_NAMESPACE();
namespace loam::HWY_NAMESPACE {
namespace {

using movement::Outcome;

template <class Real>
HWY_INLINE void set_velocities(const SpeciesBlock& block, Reads turn, Reads thrust) {
  OrganismBlock& it = block.organisms();
  const TraitColumns traits = block.traits();
  const Rules& rules = block.rules();
  const double dt = rules.dt;
  for (std::size_t lane = 0; lane < it.count; lane += lanes<Real>) {
    const Real most = load<Real>(traits.turn_rate, lane) * dt;
    store(it.heading, lane, wrap(load<Real>(it.heading, lane) + clamp(load<Real>(turn, lane), -most, most)));
  }
  const TargetCache::StrideBound bound(rules.space(), dt);
  for (std::size_t lane = 0; lane < it.count; lane += lanes<Real>) {
    const Real speed = load<Real>(thrust, lane) * load<Real>(traits.speed, lane);
    const auto [sin, cos] = direction_of(load<Real>(it.heading, lane));
    store(it.vx, lane, cos * speed);
    store(it.vy, lane, sin * speed);
    store(it.targets.clearance, lane,
          load<Real>(it.targets.clearance, lane) - (speed * bound.dt + bound.rounding));
  }
}

HWY_INLINE Stride stride_of(const OrganismBlock& it, std::size_t lane, double dt, Outcome& outcome) {
  return {lane, it.positions()[lane], {it.vx[lane], it.vy[lane]}, it.heading[lane], dt, outcome.bent};
}

HWY_INLINE void arrive(const Stride& stride, OrganismBlock& it, std::size_t lane) {
  it.x[lane] = stride.position.x;
  it.y[lane] = stride.position.y;
  it.vx[lane] = stride.velocity.x;
  it.vy[lane] = stride.velocity.y;
  it.heading[lane] = stride.heading;
}

template <class Real>
HWY_INLINE void move_in_the_open(OrganismBlock& it, Space space, double dt, Outcome& outcome) {
  const LaneSet crossing = lanes_where<lanes<Real>>(it.count, [&](std::size_t lane) HWY_ATTR {
    const Real x = load<Real>(it.x, lane) + load<Real>(it.vx, lane) * dt;
    const Real y = load<Real>(it.y, lane) + load<Real>(it.vy, lane) * dt;
    const auto is_outside = least(least(x, y), least(space.width - x, space.height - y)) < 0;
    store(it.x, lane, choose(is_outside, load<Real>(it.x, lane), x));
    store(it.y, lane, choose(is_outside, load<Real>(it.y, lane), y));
    return bits(is_outside);
  });
  crossing.for_each([&](std::size_t lane) HWY_ATTR {
    if (space.wraps) {
      it.x[lane] = Space::wrapped(it.x[lane] + it.vx[lane] * dt, space.width);
      it.y[lane] = Space::wrapped(it.y[lane] + it.vy[lane] * dt, space.height);
      it.targets.clearance[lane] = 0;
      return;
    }
    Stride stride = stride_of(it, lane, dt, outcome);
    stride.cross_open(space);
    arrive(stride, it, lane);
  });
}

// The commonest stride ends in a neighboring cell, with one material all around. Takes those, and returns the
// others.
LaneSet take_free_steps(OrganismBlock& it, const Habitat& habitat, double dt) {
  const CellGrid::Reader cells = habitat.cells().reader();
  Vectors ends;
  LaneSet others = lanes_where<lanes<Wide>>(it.count, [&](std::size_t lane) HWY_ATTR {
    const auto step = [&](Reads positions, Reads velocities, Writes end) HWY_ATTR {
      const Wide from = load<Wide>(positions, lane);
      const Wide to = from + load<Wide>(velocities, lane) * dt;
      const WideMask is_far = (abs(to - from) >= 1) | (to < 0);
      store(end, lane, choose(is_far, from, to));
      return is_far;
    };
    return bits(step(it.x, it.vx, ends.x) | step(it.y, it.vy, ends.y));
  });
  others.insert_all(lanes_where<1>(it.count, [&](std::size_t lane) {
    const auto whole = [](double coordinate) { return static_cast<std::ptrdiff_t>(coordinate); };
    const std::ptrdiff_t from = CellGrid::Reader::across(whole(it.x[lane]));
    const std::ptrdiff_t to = CellGrid::Reader::across(whole(ends.x[lane]));
    const Cell* first_row = cells.origin + cells.up(whole(it.y[lane]));
    const Cell* last_row = cells.origin + cells.up(whole(ends.y[lane]));
    const Cell own = first_row[from];
    return bits(((first_row[to] ^ own) | (last_row[from] ^ own) | (last_row[to] ^ own)) != 0) |
           bits(habitat.blocks(own));
  }));
  others.for_each([&](std::size_t lane) { ends.set(lane, it.positions()[lane]); });
  std::copy_n(ends.x.begin(), it.count, it.x.begin());
  std::copy_n(ends.y.begin(), it.count, it.y.begin());
  return others;
}

template <class Real>
void move_in_terrain(OrganismBlock& it, const Rules& rules, const Habitat& habitat, Outcome& outcome) {
  const CellGrid::Reader cells = habitat.cells().reader();
  outcome.harm.resize(padded_count(it.count));
  for (std::size_t lane = 0; lane < it.count; ++lane) {
    const Medium& medium = habitat.medium_of(cells[Habitat::cell_at(it.positions()[lane])]);
    it.vx[lane] *= 1 - medium.drag;
    it.vy[lane] *= 1 - medium.drag;
    outcome.harm[lane] = medium.harm;
  }
  const LaneSet others = is_tuned<Real> ? take_free_steps(it, habitat, rules.dt) : LaneSet().others(it.count);
  others.for_each([&](std::size_t lane) HWY_ATTR {
    Stride stride = stride_of(it, lane, rules.dt, outcome);
    stride.cross_terrain(habitat, it.energy[lane], rules.organisms.dig_reserve * rules.organisms.max_energy,
                         outcome.digs);
    arrive(stride, it, lane);
    outcome.harm[lane] = stride.harm;
    if (habitat.at(stride.position).blocks) outcome.enclosed.push_back(lane);
  });
}

template <class Real>
void move_in(const SpeciesBlock& block, const Habitat* habitat, Reads turn, Reads thrust, Outcome& outcome) {
  outcome.bent.clear();
  outcome.digs.clear();
  outcome.enclosed.clear();
  set_velocities<Real>(block, turn, thrust);
  if (habitat) {
    move_in_terrain<Real>(block.organisms(), block.rules(), *habitat, outcome);
  } else {
    move_in_the_open<Real>(block.organisms(), block.rules().space(), block.rules().dt, outcome);
  }
}

void move_tuned(const SpeciesBlock& block, const Habitat* habitat, Reads turn, Reads thrust,
                Outcome& outcome) {
  move_in<Wide>(block, habitat, turn, thrust, outcome);
}

}  // namespace
}  // namespace loam::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace loam {

HWY_EXPORT(move_tuned);

movement::Move* movement::move(KernelChoice choice) {
  return choice.pick(HWY_STATIC_DISPATCH(move_in<double>), HWY_DISPATCH_TABLE(move_tuned));
}

}  // namespace loam
#endif
