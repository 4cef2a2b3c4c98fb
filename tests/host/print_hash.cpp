// Prints a world's hash from within a host: print_hash WORLD TICKS [KEY=VALUE...]

#include <cstdlib>
#include <iostream>
#include <loam/scenario.hpp>
#include <loam/world.hpp>

int main(int argc, char** argv) {
  if (argc < 3) return EXIT_FAILURE;
  loam::World world(loam::load_scenario(argv[1], {argv + 3, argv + argc}), {.threads = 2});
  world.run(std::stoull(argv[2]));
  std::cout << world.state_hash() << '\n';
  return EXIT_SUCCESS;
}
