// Feeds a text to the rules of a small world, as a stage of organisms or cells and as a measure. Whatever is
// accepted must run alike under both kernels, to the same state or the same error.

#include <cstdlib>

#include "loam/scenario.hpp"
#include "loam/world.hpp"

namespace {

std::string outcome_of(const loam::Settings& settings, loam::Kernel kernel) {
  try {
    loam::World world(settings, {.threads = 1, .kernel = kernel});
    world.run(2);
    if (!world.validate().empty()) std::abort();
    std::string outcome = world.state_hash();
    for (const std::optional<double> it : world.measures()) outcome += it ? std::to_string(*it) : "none";
    return outcome;
  } catch (const loam::SimulationError& error) {
    return error.what();
  }
}

void try_both_kernels(const loam::Settings& settings) {
  try {
    if (outcome_of(settings, loam::Kernel::tuned) != outcome_of(settings, loam::Kernel::reference))
      std::abort();
  } catch (const loam::InputError&) {
    return;
  }
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer calls it by this name.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const loam::Settings base = loam::parse_scenario(R"toml(
    world = { width = 8, height = 6 }
    params.p = 2
    fields = { f = { diffusion = 1 }, g = { start = 1 } }
    terrain = { built_in_matter = false, fill = [{ material = "stone", x = 3, y = 0, width = 1, height = 3 }] }
    materials = { air = { phase = "empty", density = 1 }, stone = { phase = "solid" } }
    species.ant = { behavior = "rules", initial_count = 11, max_count = 30, state = { a = 0, b = 1 }, start = "a = id % 3" }
    species.bee = { behavior = "rules", initial_count = 3, max_count = 9, exclusive = true, state = { a = 2 } }
    measures.m = "mean(o.a * p for o in ant)"
  )toml");
  if (size == 0) return 0;
  const std::string text(data + 1, data + size);
  loam::Settings settings = base;
  loam::Species& species = settings.life->species[data[0] % 2];
  switch (data[0] / 2 % 8) {
    case 0: settings.measures.push_back({"n", text}); break;
    case 1: species.start = text; break;
    case 6: settings.cells.start = text; break;
    case 3:
    case 4: settings.cells.rules = {text, text}; break;
    default: species.rules = {text, text};
  }
  try_both_kernels(settings);
  return 0;
}
