// Feeds the checkpoint reader what lies behind the checksum. Whatever it accepts must also run.

#include "sim/checkpoint/checkpoint.hpp"
#include "sim/io/settings/memory.hpp"
#include "sim/simulation.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer calls it by this name.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    const loam::Origin origin = loam::checkpoint::from_bytes({data, size});
    const auto& life = origin.settings.life;
    if (loam::memory_needed(origin.settings) > 2e7 || (life && life->resources.max_count > 10'000)) return 0;
    loam::World world = loam::Simulation::start(origin, {{.threads = 1}});
    world.run(2);
    world.state_hash();
  } catch (const loam::InputError&) {
    return 0;
  } catch (const loam::FieldError&) {
    return 0;
  } catch (const loam::SimulationError&) {
    return 0;  // A sum of finite numbers may overflow, and then there is no hash.
  }
  return 0;
}
