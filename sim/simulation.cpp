#include "sim/simulation.hpp"

#include <fmt/format.h>

#include <utility>

#include "core/float_mode.hpp"
#include "sim/fields/fields.hpp"
#include "sim/organisms/phases.hpp"
#include "sim/organisms/stages/measures.hpp"
#include "sim/organisms/stages/stage.hpp"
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

std::optional<Controller> allowed_controller(std::optional<Controller> given, const Settings& settings) {
  if (!given) return given;
  if (!given->decide) throw InputError("the controller has no decide function");
  if (!settings.life) throw InputError("a controller needs a world with organisms");
  if (given->name.size() > limits::controller_name) {
    throw InputError(fmt::format("a controller's name has at most {} bytes", limits::controller_name));
  }
  if (is_evo(settings) && (given->senses.threat || given->senses.kin || given->senses.whiskers))
    throw InputError(R"(under model = "evo", a controller senses no threats, kin or whiskers)");
  if (!given->species.empty())
    given->species = settings.life->species[species_named(given->species, settings)].name;
  return given;
}

void check_controller(const Origin& origin, const std::optional<Controller>& given) {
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

std::string hash_of(const Origin& saved) {
  return Simulation::start(saved, {{.threads = 1}, stand_in_for(saved)}).state_hash();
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
      controller(allowed_controller(setup.controller, settings)),
      isa(choose_isa(options.isa)),
      clock{.tick = origin.tick(), .dt = settings.timestep},
      executor(
          {allowed_threads(options.threads), setup.schedule, setup.schedule_seed, setup.cpus, setup.grain}) {
  check_controller(origin, setup.controller);
  const KernelChoice choice{options.kernel, isa};
  if (settings.terrain) terrain = std::make_unique<Terrain>(settings, clock, choice, options.sleep, executor);
  if (has_fields(settings) || has_cell_code(settings))
    fields =
        std::make_unique<Fields>(settings, rulebook, clock, terrain.get(), choice, options.sleep, executor);
  grid = std::make_unique<GridView>(settings, terrain.get(), layers().fields);
  if (settings.life) {
    life = std::make_unique<Life>(settings, rulebook, clock, executor, terrain.get(), *grid, choice,
                                  options.on_event, setup.block_size);
  }
  if (origin.state) {
    restore(*origin.state);
  } else {
    create();
  }
  if (life && life->map()) life->map()->draw(executor);
  build_tick();
}

Simulation::~Simulation() = default;

World Simulation::start(const Origin& origin, const Setup& setup) {
  const DefaultFloatMode mode;
  return World(std::make_unique<Simulation>(origin, setup));
}

void Simulation::create() {
  if (terrain) terrain->create(*settings.terrain, executor);
  if (fields) fields->create();
  if (life) life->populate();
}

// The kernels trust the invariants, so a state that breaks one never runs.
void Simulation::restore(const WorldState& state) {
  restored_rules = state.rules;
  fork = state.fork;
  edits = state.edits;
  if (terrain) loam::restore(state, *terrain);
  if (fields) loam::restore(state, fields->store);
  if (life) loam::restore(state, *life);
  if (const auto broken = validate(); !broken.empty())
    throw InputError("the saved world is invalid:" + describe(broken));
  if (life) life->index_food(0);
}

Layers Simulation::layers() const {
  return {settings, clock, life.get(), terrain.get(), fields ? &fields->store : nullptr};
}

void Simulation::require_whole() const {
  if (is_whole_) return;
  throw SimulationError(fmt::format("tick {} stopped halfway, so this world cannot go on", clock.tick));
}

Life& Simulation::require_life() const {
  require_whole();
  if (!life) throw InputError("this world has no organism layer");
  return *life;
}

void Simulation::change(FunctionRef<void()> work) {
  require_whole();
  const DefaultFloatMode mode;
  is_whole_ = false;
  work();
  is_whole_ = true;
}

std::size_t Simulation::load() const {
  constexpr std::size_t organisms_per_chunk = 32;
  const std::size_t chunks = (terrain ? terrain->awake_chunks() : 0) + (fields ? fields->awake_chunks() : 0);
  return (life ? life->population() : 0) + organisms_per_chunk * chunks;
}

void Simulation::step() {
  change([&] {
    ++clock.tick;
    if (life) life->organism_ticks += life->population();
    if (executor.threads() == 1) {
      graph.run(false);
    } else {
      tuner_.run(load(), [&](bool shared) { graph.run(shared); });
    }
  });
  if (options.validate_every == 0 || clock.tick % options.validate_every != 0) return;
  if (const auto broken = validate(); !broken.empty()) {
    throw SimulationError(fmt::format("the world is invalid at tick {}:{}", clock.tick, describe(broken)));
  }
}

Origin Simulation::saved() const {
  WorldState state = capture(layers());
  state.fork = fork;
  state.edits = edits;
  if (controller) state.controller = controller->name;
  return {*present_settings, std::move(state)};
}

std::vector<Violation> Simulation::validate() const {
  const DefaultFloatMode mode;
  std::vector<Violation> broken;
  if (life) broken = life->validate(settings);
  if (terrain) std::ranges::move(terrain->validate(settings), std::back_inserter(broken));
  if (fields) std::ranges::move(fields->store.validate(settings), std::back_inserter(broken));
  return broken;
}

std::uint64_t Simulation::cell_operations() const {
  return (fields ? fields->work().operations : 0) + (measures_ ? measures_->cell_operations() : 0);
}

std::uint64_t Simulation::held_bytes() const {
  const auto held_by = [](const auto&... parts) { return ((parts ? parts->held_bytes() : 0) + ...); };
  std::uint64_t bytes = held_by(terrain, fields, life, phases_, measures_);
  for (const auto& stage : stages_) bytes += stage->held_bytes();
  return bytes;
}

}  // namespace loam
