#include "loam/world.hpp"

#include <utility>

#include "sim/io/settings/check.hpp"
#include "sim/particles/terrain.hpp"
#include "sim/simulation.hpp"

namespace loam {

World::World(Settings settings, Options options)
    : simulation_(std::make_unique<Simulation>(std::move(settings), std::move(options))) {}
World::World(World&&) noexcept = default;
World& World::operator=(World&&) noexcept = default;
World::~World() = default;

void World::step() { simulation_->step(); }
void World::run(std::uint64_t ticks) { simulation_->run(ticks); }

void World::paint(const Fill& fill) {
  const Fill allowed = checked(fill, settings());
  simulation_->terrain->painter.paint_now(allowed, simulation_->executor);
}

const Settings& World::settings() const { return simulation_->settings; }
std::uint64_t World::tick() const { return simulation_->clock.tick; }
double World::time() const { return simulation_->clock.time(); }

std::optional<TerrainSummary> World::terrain() const {
  return simulation_->terrain ? std::optional(simulation_->terrain->summary()) : std::nullopt;
}

Snapshot World::snapshot() const { return simulation_->snapshot(); }
Work World::work() const { return simulation_->work(); }
std::string World::state_hash() const { return simulation_->state_hash(); }
std::vector<Violation> World::validate() const { return simulation_->validate(); }

}  // namespace loam
