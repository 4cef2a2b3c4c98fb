#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <exception>
#include <limits>

#include "core/exact_math.hpp"
#include "sim/organisms/systems/decision.hpp"

namespace loam {

void decision::consult(const Controller& controller, const Ecosystem& world, const OrganismBlock& block,
                       const LaneSet& seeing, const Steering& steering) {
  const auto failure = [&](const std::string& what) {
    return SimulationError(
        fmt::format("at tick {}, the controller \"{}\" {}", world.clock.tick, controller.name, what));
  };
  if (block.count == 0) return;
  Column<double> distance;
  Column<double> bearing;
  for (std::size_t lane = 0; lane < block.count; ++lane) {
    const bool sees = seeing.contains(lane);
    distance[lane] = sees ? std::sqrt(squared_distance(block.position(lane), block.memory.food_at(lane)))
                          : std::numeric_limits<double>::infinity();
    bearing[lane] = sees ? steering.turn[lane] : 0;
    steering.turn[lane] = steering.thrust[lane] = 0;
  }

  Perception seen{block.columns(), world.clock.tick, world.rules.dt, block.used(distance),
                  block.used(bearing)};
  for_each_trait(
      [&](const char* /*name*/, auto& told, const auto& in_effect) { told = block.used(in_effect); }, seen,
      world.traits_of(block));
  try {
    controller.decide(seen, Random(world.rules.seed, world.clock.tick), steering);
  } catch (const std::exception& error) {
    std::throw_with_nested(failure(fmt::format("threw: {}", error.what())));
  } catch (...) {
    std::throw_with_nested(failure("threw"));
  }

  for (std::size_t lane = 0; lane < block.count; ++lane) {
    double& turn = steering.turn[lane];
    double& thrust = steering.thrust[lane];
    if (!std::isfinite(turn) || !std::isfinite(thrust)) {
      throw failure(fmt::format("gave organism {} a turn of {} and a thrust of {}; both must be finite",
                                block.id[lane], turn, thrust));
    }
    turn = std::clamp(turn, -exact::pi, exact::pi);
    thrust = std::clamp(thrust, 0.0, 1.0);
  }
}

}  // namespace loam
