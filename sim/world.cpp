#include "loam/world.hpp"

#include <utility>

#include "sim/simulation.hpp"

namespace loam {

World::World(Settings settings, Options options)
    : simulation_(std::make_unique<Simulation>(std::move(settings), std::move(options))) {}
World::World(World&&) noexcept = default;
World& World::operator=(World&&) noexcept = default;
World::~World() = default;

void World::step() { simulation_->step(); }
void World::run(std::uint64_t ticks) { simulation_->run(ticks); }

const Settings& World::settings() const { return simulation_->settings; }
std::uint64_t World::tick() const { return simulation_->clock.tick; }
double World::time() const { return simulation_->clock.time(); }

Snapshot World::snapshot() const { return simulation_->snapshot(); }
Work World::work() const { return simulation_->work(); }
std::string World::state_hash() const { return simulation_->state_hash(); }
std::vector<Violation> World::validate() const { return simulation_->validate(); }

}  // namespace loam
