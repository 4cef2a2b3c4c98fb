#include "sim/simulation.hpp"

#include <fmt/core.h>

#include <utility>

#include "core/hash.hpp"
#include "sim/io/settings/check.hpp"
#include "sim/io/settings/size.hpp"
#include "sim/particles/terrain.hpp"

namespace loam {
namespace {

Isa choose_isa(const std::string& name) {
  try {
    return Isa::named(name);
  } catch (const std::invalid_argument& unknown) {
    throw InputError(unknown.what());
  }
}

}  // namespace

Simulation::Simulation(Settings given, Options how, jobs::Schedule schedule, std::uint64_t schedule_seed)
    : settings(fitting_in_memory(checked(std::move(given)))),
      options(std::move(how)),
      isa(choose_isa(options.isa)),
      clock{.dt = settings.timestep},
      executor({.threads = options.threads, .schedule = schedule, .schedule_seed = schedule_seed}) {
  if (settings.terrain) terrain = std::make_unique<Terrain>(settings, options, isa, clock, executor);
  build_tick();
}

Simulation::~Simulation() = default;

void Simulation::step() {
  if (tick_unfinished_) throw SimulationError(fmt::format("tick {} stopped halfway", clock.tick));
  tick_unfinished_ = true;
  ++clock.tick;
  graph.run(worth_sharing());
  tick_unfinished_ = false;

  if (options.validate_every == 0 || clock.tick % options.validate_every != 0) return;
  std::string report;
  for (const Violation& broken : validate())
    report += fmt::format("\n  {}: {}", broken.invariant, broken.detail);
  if (!report.empty())
    throw SimulationError(fmt::format("the world is invalid at tick {}:{}", clock.tick, report));
}

void Simulation::run(std::uint64_t ticks) {
  for (; ticks > 0; --ticks) step();
}

std::string Simulation::state_hash() const {
  return hash_fields([&](FieldWriter& out) {
    out.u64(clock.tick);
    if (terrain) terrain->hash(out);
  });
}

std::vector<Violation> Simulation::validate() const {
  return terrain ? terrain->validate() : std::vector<Violation>{};
}

Snapshot Simulation::snapshot() const {
  Snapshot snapshot{.tick = clock.tick};
  if (terrain) snapshot.cells = terrain->listed_cells();
  return snapshot;
}

Work Simulation::work() const {
  Work work;
  if (terrain) {
    work.cell_moves = terrain->mover.cell_moves();
    work.awake_chunk_ticks = terrain->mover.awake_chunk_ticks();
  }
  return work;
}

}  // namespace loam
