#include "sim/simulation.hpp"

#include <fmt/format.h>

#include <utility>

#include "core/float_mode.hpp"
#include "sim/organisms/life_phases.hpp"
#include "sim/particles/terrain.hpp"
#include "sim/settings/check.hpp"
#include "sim/settings/limits.hpp"
#include "sim/settings/memory.hpp"

namespace loam {
namespace {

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

std::optional<Controller> stand_in_for(const Origin& origin) {
  if (!origin.state || !origin.state->controller) return std::nullopt;
  return Controller{
      *origin.state->controller, [](auto&&... /*ignored*/) {
        throw SimulationError("it is not here; only a program that has it can run this world on");
      }};
}

std::string describe(const std::vector<Violation>& violations) {
  std::string text;
  for (const Violation& broken : violations)
    text += fmt::format("\n  {}: {}", broken.invariant, broken.detail);
  return text;
}

Simulation::Simulation(const Origin& origin, const Setup& setup)
    : identity(std::make_shared<Settings>(fitting_in_memory(checked(origin.settings)))),
      options(setup.options),
      isa(choose_isa(options.isa)),
      clock{.tick = origin.tick(), .dt = settings.timestep},
      executor({allowed_threads(options.threads), setup.schedule, setup.schedule_seed, setup.cpus}) {
  check_controller(origin, setup.controller);
  const KernelChoice choice{options.kernel, isa};
  if (settings.terrain)
    terrain = std::make_unique<Terrain>(settings, clock, choice, options.sleep, executor.threads());
  if (settings.life) {
    life = std::make_unique<Life>(settings, clock, terrain.get(), options.on_event, setup.block_size);
    life_phases = std::make_unique<LifePhases>(*life, choice, setup.controller);
  }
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
  if (life) life->populate();
}

// The kernels trust the invariants, so a state that breaks one never runs.
void Simulation::restore(const WorldState& state) {
  earlier_rules_until_ = state.earlier_rules_until;
  if (terrain) loam::restore(state, *terrain);
  if (life) loam::restore(state, *life);
  if (const auto broken = validate(); !broken.empty())
    throw InputError("the saved world is invalid:" + describe(broken));
  if (life) life->index_food(0);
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
  WorldState state = capture(layers());
  state.earlier_rules_until = earlier_rules_until_;
  if (life && life_phases->controller()) state.controller = life_phases->controller()->name;
  return {settings, std::move(state)};
}

std::vector<Violation> Simulation::validate() const {
  const DefaultFloatMode mode;
  std::vector<Violation> broken;
  if (life) broken = life->validate(settings);
  if (terrain) std::ranges::move(terrain->validate(settings), std::back_inserter(broken));
  return broken;
}

std::uint64_t Simulation::held_bytes() const {
  return (life ? life->held_bytes() + life_phases->held_bytes() : 0) + (terrain ? terrain->held_bytes() : 0);
}

}  // namespace loam
