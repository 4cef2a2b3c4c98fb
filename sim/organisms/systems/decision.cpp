#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sim/organisms/systems/decision.cpp"
#include <hwy/foreach_target.h>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <exception>
#include <limits>

#include "core/dice.hpp"
#include "core/exact_math-inl.hpp"
#include "sim/organisms/stores/rules.hpp"
#include "sim/organisms/systems/decision.hpp"

HWY_BEFORE_NAMESPACE();
namespace loam::HWY_NAMESPACE {
namespace {

template <class Real>
void aim_at_food(const Positions& positions, Reads heading, const TargetCache& targets, const LaneSet& seeing,
                 Writes turn) {
  for (std::size_t lane = 0; lane < positions.count; lane += lanes<Real>) {
    if (!seeing.contains_any(lane, lanes<Real>)) continue;
    const Real dx = load<Real>(targets.food_x, lane) - load<Real>(positions.x, lane);
    const Real dy = load<Real>(targets.food_y, lane) - load<Real>(positions.y, lane);
    store(turn, lane, wrap(angle_of(dx, dy) - load<Real>(heading, lane)));
  }
}

void aim_tuned(const Positions& positions, Reads heading, const TargetCache& targets, const LaneSet& seeing,
               Writes turn) {
  aim_at_food<Wide>(positions, heading, targets, seeing, turn);
}

}  // namespace
}  // namespace loam::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace loam {

HWY_EXPORT(aim_tuned);

decision::Aim* decision::aim(KernelChoice choice) {
  return choice.pick(HWY_STATIC_DISPATCH(aim_at_food<double>), HWY_DISPATCH_TABLE(aim_tuned));
}

void decision::forage(const LaneSet& seeing, Reads wander, double dt, RandomStream stream,
                      const Steering& steering) {
  std::ranges::fill(steering.thrust, 1);
  seeing.others(steering.turn.size()).for_each([&](std::size_t lane) {
    steering.turn[lane] = (stream.draw() * 2 - 1) * (wander[lane] * dt);
    steering.thrust[lane] = 0.5;
  });
}

void decision::obey(const StandingOrders& orders, std::size_t block, const Steering& steering) {
  const std::size_t first = orders.first_rows[block];
  for (std::size_t lane = 0; lane < steering.turn.size(); ++lane) {
    steering.turn[lane] = std::clamp(orders.turn[first + lane], -exact::pi, exact::pi);
    steering.thrust[lane] = std::clamp(orders.thrust[first + lane], 0.0, 1.0);
  }
}

Perception decision::introspect(const Troop& troop, std::uint64_t tick) {
  const OrganismBlock& block = troop.block();
  Perception seen{block.published(), tick, troop.rules().dt};
  for_each_trait([&](const char* /*name*/, auto& told, Reads in_effect) { told = block.used(in_effect); },
                 seen, troop.traits());
  seen.genes = Genes(troop.genomes().first, troop.genomes().stride, troop.population->genome.own_genes);
  return seen;
}

void decision::consult(const Controller& controller, std::uint32_t seed, Perception seen,
                       const TargetCache& targets, const LaneSet& seeing, const Steering& steering) {
  Column<double> distance;
  Column<double> bearing;
  if (controller.senses.meal) {
    for (std::size_t lane = 0; lane < seen.size(); ++lane) {
      const bool sees = seeing.contains(lane);
      distance[lane] = sees ? std::sqrt(squared_distance({seen.x[lane], seen.y[lane]}, targets.food_at(lane)))
                            : std::numeric_limits<double>::infinity();
      bearing[lane] = sees ? steering.turn[lane] : 0;
    }
    seen.food_distance = std::span(distance).first(seen.size());
    seen.food_bearing = std::span(bearing).first(seen.size());
  }
  ask(controller, seed, seen, steering);
}

void decision::ask(const Controller& controller, std::uint32_t seed, const Perception& seen,
                   const Steering& steering) {
  const auto failure = [&](const std::string& what) {
    return SimulationError(
        fmt::format("at tick {}, the controller \"{}\" {}", seen.tick, controller.name, what));
  };
  if (seen.size() == 0) return;
  std::ranges::fill(steering.turn, 0);
  std::ranges::fill(steering.thrust, 0);
  try {
    controller.decide(seen, Random(seed, seen.tick), steering);
  } catch (const std::exception& error) {
    std::throw_with_nested(failure(fmt::format("threw: {}", error.what())));
  } catch (...) {
    std::throw_with_nested(failure("threw"));
  }

  for (std::size_t lane = 0; lane < seen.size(); ++lane) {
    double& turn = steering.turn[lane];
    double& thrust = steering.thrust[lane];
    if (!std::isfinite(turn) || !std::isfinite(thrust)) {
      throw failure(fmt::format("gave organism {} a turn of {} and a thrust of {}; both must be finite",
                                seen.id[lane], turn, thrust));
    }
    turn = std::clamp(turn, -exact::pi, exact::pi);
    thrust = std::clamp(thrust, 0.0, 1.0);
  }
}

Random::Random(std::uint32_t seed, std::uint64_t tick)
    : key_(Dice(seed).with(LifePurpose::controller, tick).bits()) {}

double Random::unit(EntityId organism, std::uint64_t draw) const {
  return Dice(key_).with(organism, draw).unit();
}

}  // namespace loam
#endif
