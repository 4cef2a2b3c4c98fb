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
    // Whole species stand still. Adding 0 makes the sign of their velocity the same on either path.
    const auto [sin, cos] =
        any(abs(speed) > 0) ? direction_of(load<Real>(it.heading, lane)) : exact::SinCos<Real>{0, 0};
    store(it.vx, lane, cos * speed + 0);
    store(it.vy, lane, sin * speed + 0);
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

// Where in memory some cells lie. A whole number is in the low bits of its sum with the bias.
class Offsets {
 public:
  HWY_INLINE void set(std::size_t lane, Wide offsets) { store(sums_, lane, offsets + bias); }
  std::ptrdiff_t operator[](std::size_t lane) const {
    return std::bit_cast<std::ptrdiff_t>(sums_[lane]) - std::bit_cast<std::ptrdiff_t>(bias);
  }

 private:
  static constexpr double bias = 0x1.8p52;
  alignas(64) Column<double> sums_;
};

// The commonest stride ends in a neighboring cell at most, with one material all around. Takes those, and
// returns the others.
LaneSet take_free_steps(OrganismBlock& it, const Habitat& habitat, double dt, std::span<double> harm) {
  const CellGrid::Reader cells = habitat.cells().reader();
  const Cell wall = habitat.materials().wall();
  Offsets start;
  Offsets beside;
  Offsets rise;
  for (std::size_t lane = 0; lane < it.count; lane += lanes<Wide>) {
    // Without drag, which can only shorten it.
    const auto ends = [&](Reads places, Reads velocities, double per_cell, double per_chunk) HWY_ATTR {
      const auto offset = [&](Wide place) HWY_ATTR {
        return floor(place) * per_cell + floor(floor(place) * (1.0 / chunk_side)) * per_chunk;
      };
      const Wide step = load<Wide>(velocities, lane) * dt;
      return std::array{offset(load<Wide>(places, lane)),
                        offset(load<Wide>(places, lane) + only_if(abs(step) < 1, step))};
    };
    const auto [left, right] = ends(it.x, it.vx, 1, CellGrid::Reader::chunk_cells - chunk_side);
    const auto [bottom, top] = ends(it.y, it.vy, chunk_side, static_cast<double>(cells.gain_of_band));
    start.set(lane, left + bottom);
    beside.set(lane, right + bottom);
    rise.set(lane, top - bottom);
  }
  alignas(64) Column<double> drags;
#pragma GCC unroll 2
  for (std::size_t lane = 0; lane < it.count; ++lane) {
    const Cell* own = cells.origin + start[lane];
    const Cell* other = cells.origin + beside[lane];
    const bool is_even = ((*other ^ *own) | (own[rise[lane]] ^ *own) | (other[rise[lane]] ^ *own)) == 0;
    const Medium& medium = habitat.medium_of(is_even ? *own : wall);
    drags[lane] = medium.drag;
    harm[lane] = medium.harm;
  }
  clear_padding(drags, it.count);
  return lanes_where<lanes<Wide>>(it.count, [&](std::size_t lane) HWY_ATTR {
    const Wide drag = load<Wide>(drags, lane);
    const WideMask is_other = (drag == Medium::impassable) | (abs(load<Wide>(it.vx, lane) * dt) >= 1) |
                              (abs(load<Wide>(it.vy, lane) * dt) >= 1);
    const auto step = [&](Writes places, Writes velocities) HWY_ATTR {
      const Wide slowed = load<Wide>(velocities, lane) * (1 - drag);
      store(places, lane, choose(is_other, load<Wide>(places, lane), load<Wide>(places, lane) + slowed * dt));
      store(velocities, lane, choose(is_other, load<Wide>(velocities, lane), slowed));
    };
    step(it.x, it.vx);
    step(it.y, it.vy);
    return bits(is_other);
  });
}

template <class Real>
void move_in_terrain(OrganismBlock& it, const Rules& rules, const Habitat& habitat, Outcome& outcome) {
  outcome.harm.resize(padded_count(it.count));
  const LaneSet others =
      is_tuned<Real> ? take_free_steps(it, habitat, rules.dt, outcome.harm) : LaneSet().others(it.count);
  others.for_each([&](std::size_t lane) HWY_ATTR {
    if (const Medium& medium = habitat.at(it.positions()[lane]); !medium.blocks) {
      it.vx[lane] *= 1 - medium.drag;
      it.vy[lane] *= 1 - medium.drag;
    }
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
