// Feeds the checkpoint reader a byte for the format version, and then what lies behind the checksum.
// Whatever it accepts must also run.

#include "sim/settings/memory.hpp"
#include "sim/simulation.hpp"
#include "sim/state/checkpoint.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer calls it by this name.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (size == 0 || data[0] == 0 || data[0] > loam::checkpoint::format_version) return 0;
  try {
    const loam::Origin origin = loam::checkpoint::from_bytes({data + 1, size - 1}, data[0]);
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
