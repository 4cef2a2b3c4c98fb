#include "sim/simulation.hpp"

#include <fmt/format.h>

#include <utility>

#include "core/float_mode.hpp"
#include "core/hash.hpp"
#include "sim/io/settings/check.hpp"
#include "sim/io/settings/limits.hpp"
#include "sim/io/settings/memory.hpp"
#include "sim/organisms/invariants.hpp"
#include "sim/organisms/life.hpp"
#include "sim/organisms/life_hash.hpp"
#include "sim/organisms/systems/environment.hpp"
#include "sim/particles/terrain.hpp"

namespace loam {
namespace {

constexpr std::uint32_t extension_version = 1;

Isa choose_isa(const std::string& name) {
  try {
    return Isa::named(name);
  } catch (const std::invalid_argument& unknown) {
    throw InputError(unknown.what());
  }
}

unsigned allowed_threads(unsigned threads) {
  if (threads <= limits::threads) return threads;
  throw InputError(fmt::format("{} threads are more than the limit of {}", threads, limits::threads));
}

void check_controller(const Origin& origin, const std::optional<Controller>& given) {
  if (given && !given->decide) throw InputError("the controller has no decide function");
  if (given && !origin.settings.life) throw InputError("a controller needs a world with organisms");
  if (given && given->name.size() > limits::controller_name) {
    throw InputError(fmt::format("a controller's name has at most {} bytes", limits::controller_name));
  }
  if (!origin.state || !origin.state->controller) return;
  const std::string& needed = *origin.state->controller;
  if (given && given->name == needed) return;
  throw InputError(
      fmt::format("this checkpoint needs the controller \"{}\"{}", needed,
                  given ? fmt::format(", not \"{}\"", given->name) : "; load it from a program that has it"));
}

}  // namespace

std::string describe(const std::vector<Violation>& violations) {
  std::string text;
  for (const Violation& broken : violations)
    text += fmt::format("\n  {}: {}", broken.invariant, broken.detail);
  return text;
}

Simulation::Simulation(const Origin& origin, const Setup& setup)
    : settings(fitting_in_memory(checked(origin.settings))),
      options(setup.options),
      isa(choose_isa(options.isa)),
      clock{.tick = origin.tick(), .dt = settings.timestep},
      executor({allowed_threads(options.threads), setup.schedule, setup.schedule_seed, setup.cpus}) {
  check_controller(origin, setup.controller);
  if (settings.terrain) terrain = std::make_unique<Terrain>(settings, options, isa, clock);
  if (settings.life)
    life = std::make_unique<Life>(settings, options, isa, clock, terrain.get(), setup.controller);
  if (life && setup.block_size != 0) life->world.organisms = OrganismStore(setup.block_size);
  if (origin.state) {
    restore(*origin.state);
  } else {
    create();
  }
  build_tick();
}

Simulation::~Simulation() = default;

World Simulation::start(const Origin& origin, const Setup& setup) {
  const DefaultFloatMode mode;
  return World(std::make_unique<Simulation>(origin, setup));
}

void Simulation::create() {
  if (terrain) terrain->create(*settings.terrain, executor);
  if (life) environment::populate(life->world);
}

// The kernels trust the invariants, so a state that breaks one never runs.
// NOLINTNEXTLINE(readability-make-member-function-const): it rewrites the layers that it owns.
void Simulation::restore(const WorldState& state) {
  if (terrain) terrain->restore(*state.terrain);
  if (life) life->world.restore(*state.life);
  if (const auto broken = validate(); !broken.empty())
    throw InputError("the saved world is invalid:" + describe(broken));
  if (life) environment::index_food(life->world, 0);
}

void Simulation::require_whole() const {
  if (is_whole_) return;
  throw SimulationError(fmt::format("tick {} stopped halfway, so this world cannot go on", clock.tick));
}

void Simulation::change(FunctionRef<void()> work) {
  require_whole();
  const DefaultFloatMode mode;
  is_whole_ = false;
  work();
  is_whole_ = true;
}

void Simulation::step() {
  change([&] {
    ++clock.tick;
    graph.run(worth_sharing());
  });
  if (options.validate_every == 0 || clock.tick % options.validate_every != 0) return;
  if (const auto broken = validate(); !broken.empty()) {
    throw SimulationError(fmt::format("the world is invalid at tick {}:{}", clock.tick, describe(broken)));
  }
}

Origin Simulation::saved() const {
  WorldState state{.tick = clock.tick};
  if (life && life->controller()) state.controller = life->controller()->name;
  if (life) state.life = life->world.state();
  if (terrain) state.terrain = terrain->state();
  return {settings, std::move(state)};
}

std::vector<Violation> Simulation::validate() const {
  const DefaultFloatMode mode;
  std::vector<Violation> broken;
  if (life) broken = violations_in(life->world);
  if (terrain) std::ranges::move(terrain->validate(), std::back_inserter(broken));
  return broken;
}

std::uint64_t Simulation::held_bytes() const {
  return (life ? life->held_bytes() : 0) + (terrain ? terrain->held_bytes() : 0);
}

void Simulation::write_opening(FieldWriter& out) const {
  for (const char letter : std::string_view("EVOH")) out.u8(letter);
  out.u32(1);
  out.u32(settings.seed);
  for (const double value : {static_cast<double>(clock.tick), clock.time(), clock.dt}) out.f64(value);
}

std::string Simulation::state_hash() const {
  require_whole();
  return hash_fields([&](FieldWriter& out) {
    write_opening(out);
    if (life) write_kernel_sections(life->world, out);
    out.u32(extension_version);
    out.u8((life ? 1 : 0) | (terrain ? 2 : 0));
    if (life) write_life_extension(life->world, out);
    if (terrain) terrain->hash(out);
  });
}

std::string Simulation::life_hash() const {
  return hash_fields([&](FieldWriter& out) {
    write_kernel_sections(life->world, out);
    write_life_extension(life->world, out);
  });
}

std::string Simulation::terrain_hash() const {
  return hash_fields([&](FieldWriter& out) { terrain->hash(out); });
}

std::string Simulation::kernel_hash() const {
  return hash_fields([&](FieldWriter& out) {
    write_opening(out);
    write_kernel_sections(life->world, out);
  });
}

}  // namespace loam
