// A controller that outlives the built-in forager, which always runs and eats even when it is full.

#include <cstdlib>
#include <iostream>
#include <loam/scenario.hpp>
#include <loam/world.hpp>

namespace {

// Moving costs the square of the speed, so this one strolls, and only when it is hungry.
void stroll(const loam::Perception& seen, const loam::Random& random, const loam::Steering& steering) {
  for (std::size_t i = 0; i < seen.size(); ++i) {
    const bool sees_food = seen.food_distance[i] <= seen.sight[i];
    steering.turn[i] = sees_food ? seen.food_bearing[i] : (random.unit(seen.id[i]) - 0.5) / 2;
    steering.thrust[i] = seen.energy[i] < 70 ? 0.35 : 0;
  }
}

std::uint64_t survivors(const std::optional<loam::Controller>& controller) {
  loam::World world(loam::load_scenario("default", {"organisms.initial_count=60"}), {}, controller);
  world.run(4000);
  return world.life()->population;
}

}  // namespace

int main() {
  const std::uint64_t built_in = survivors(std::nullopt);
  const std::uint64_t thrifty = survivors(loam::Controller{"thrifty", stroll});
  std::cout << "Of 60 organisms, " << built_in << " survive as built-in foragers and " << thrifty
            << " as thrifty ones\n";
  return thrifty > built_in ? EXIT_SUCCESS : EXIT_FAILURE;
}
