#include "sim/organisms/decision.hpp"

#include <cmath>

#include <fmt/format.h>

#include <algorithm>
#include <exception>

#include "core/exact_math.hpp"
#include "loam/error.hpp"

namespace loam {
namespace {

// Holds vectors as a controller is told them.
class Polars {
 public:
  Polars(const OrganismBlock& block, bearings::Measure* measure) : block_(block), measure_(measure) {}

  Polar of(const Vectors& vectors) {
    auto& [length, bearing] = columns_[used_++];
    measure_(block_.count, block_.heading, vectors, bearing);
    for (std::size_t lane = 0; lane < block_.count; ++lane)
      length[lane] = std::sqrt(squared_length(vectors[lane]));
    return {block_.used(length), block_.used(bearing)};
  }

  Polar of(const Sightings& sightings) {
    auto& [length, bearing] = columns_[used_++];
    measure_(block_.count, block_.heading, sightings.offset, bearing);
    for (std::size_t lane = 0; lane < block_.count; ++lane) {
      const bool sees = sightings.distance[lane] != out_of_sight;
      const double seen_bearing = bearing[lane];
      length[lane] = std::sqrt(sightings.distance[lane]);
      bearing[lane] = sees ? seen_bearing : 0;
    }
    return {block_.used(length), block_.used(bearing)};
  }

 private:
  const OrganismBlock& block_;
  bearings::Measure* measure_;
  std::size_t used_ = 0;
  std::array<std::array<Column<double>, 2>, 5> columns_;  // A meal, a threat and three of kin.
};

}  // namespace

Decision::Decision(KernelChoice choice, const std::optional<Controller>& controller)
    : controller_(controller),
      forage_(steering::forage(choice)),
      flock_(steering::flock(choice)),
      think_(brain::think(choice)),
      measure_(bearings::measure(choice)) {}

void Decision::decide(const SpeciesBlock& block, const SpeciesPlan& plan, std::uint64_t tick,
                      const Percepts& percepts, Writes turn, Writes thrust) const {
  OrganismBlock& it = block.organisms();
  const Rules& rules = block.rules();
  switch (plan.policy) {
    case Policy::forage: forage_(block, tick, percepts, turn, thrust); break;
    case Policy::flock: flock_(block, tick, percepts, turn, thrust); break;
    case Policy::brain:
      think_(rules, block.population->genome, {tick, it.count, block.traits(), it.energy, block.genomes()},
             percepts, turn, thrust);
      break;
    case Policy::ahead:
      std::ranges::fill(it.used(turn), 0);
      std::ranges::fill(it.used(thrust), 1);
      break;
    case Policy::controller:
      with_perception(block, plan.senses, tick, percepts, [&](const Perception& seen) {
        ask(*controller_, rules.seed, seen, {it.used(turn), it.used(thrust)});
      });
      break;
    case Policy::orders: obey_orders(block, {it.used(turn), it.used(thrust)}); break;
  }
  if (block.population->species.exclusive) std::ranges::fill(it.used(thrust), 0);
  clear_padding(turn, it.count);
  clear_padding(thrust, it.count);
}

void Decision::with_perception(const SpeciesBlock& block, const Senses& senses, std::uint64_t tick,
                               const Percepts& percepts, FunctionRef<void(const Perception&)> use) const {
  const OrganismBlock& it = block.organisms();
  Perception seen = own_state_of(block, tick);
  Polars polars(it, measure_);
  if (senses.meal) {
    const Polar meal = polars.of(percepts.meal);
    seen.food_distance = meal.length;
    seen.food_bearing = meal.bearing;
  }
  if (senses.threat) seen.threat = polars.of(percepts.threat);
  if (senses.kin)
    seen.kin = {it.used(percepts.kin_count), polars.of(percepts.center), polars.of(percepts.crowding),
                polars.of(percepts.kin_ahead)};
  if (senses.whiskers) {
    const auto told = [&](const WhiskerColumns& columns) {
      return Whiskers{it.used(columns[0]), it.used(columns[1]), it.used(columns[2])};
    };
    seen.wall = told(percepts.wall);
    seen.harm = told(percepts.harm);
  }
  use(seen);
}

void obey_orders(const SpeciesBlock& block, const Steering& steering) {
  const StandingOrders& orders = *block.population->orders;
  const std::size_t first = orders.first_rows[block.index];
  for (std::size_t lane = 0; lane < steering.turn.size(); ++lane) {
    const std::size_t row =
        orders.ids.empty()
            ? first + lane
            : std::ranges::lower_bound(orders.ids, block.organisms().id[lane]) - orders.ids.begin();
    steering.turn[lane] = std::clamp(orders.turn[row], -exact::pi, exact::pi);
    steering.thrust[lane] = std::clamp(orders.thrust[row], 0.0, 1.0);
  }
}

Perception own_state_of(const SpeciesBlock& block, std::uint64_t tick) {
  const OrganismBlock& it = block.organisms();
  Perception seen{it.published(), tick, block.rules().dt};
  for_each_trait([&](const char* /*name*/, auto& told, Reads in_effect) { told = it.used(in_effect); }, seen,
                 block.traits());
  seen.genes = Genes(block.genomes().first, block.genomes().stride, block.population->genome.own_genes);
  return seen;
}

void ask(const Controller& controller, std::uint32_t seed, const Perception& seen, const Steering& steering) {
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
