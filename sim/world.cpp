// World's life cycle and edits. Its views are in world_views.cpp.

#include "loam/world.hpp"

#include <fmt/format.h>

#include <cmath>
#include <utility>

#include "core/float_mode.hpp"
#include "sim/checkpoint/checkpoint.hpp"
#include "sim/io/settings/check.hpp"
#include "sim/io/settings/limits.hpp"
#include "sim/organisms/life.hpp"
#include "sim/organisms/systems/environment.hpp"
#include "sim/particles/terrain.hpp"
#include "sim/simulation.hpp"

namespace loam {
namespace {

Ecosystem& with_room_at(Simulation& simulation, Point position) {
  simulation.require_whole();
  if (!simulation.life) throw InputError("this world has no organism layer to add to");
  Ecosystem& world = simulation.life->world;
  if (!world.contains(position))
    throw InputError(fmt::format("({}, {}) is outside the world", position.x, position.y));
  if (world.habitat && !world.habitat->at(position).is_habitable()) {
    throw InputError(
        fmt::format("({}, {}) is in a cell that is solid, powder or harmful", position.x, position.y));
  }
  return world;
}

}  // namespace

World::World(Settings settings, Options options, std::optional<Controller> controller)
    : World(Simulation::start({std::move(settings)}, {std::move(options), std::move(controller)})) {}
World::World(std::unique_ptr<Simulation> simulation) : simulation_(std::move(simulation)) {}
World::World(World&&) noexcept = default;
World& World::operator=(World&&) noexcept = default;
World::~World() = default;

World World::load(const std::filesystem::path& path, Options options, std::optional<Controller> controller) {
  return Simulation::start(checkpoint::read(path), {std::move(options), std::move(controller)});
}

void World::save(const std::filesystem::path& path) const {
  simulation_->require_whole();
  checkpoint::write(path, simulation_->saved());
}

void World::step() { simulation_->step(); }

void World::run(std::uint64_t ticks) {
  for (; ticks > 0; --ticks) step();
}

void World::paint(const Fill& fill) {
  simulation_->require_whole();
  const DefaultFloatMode mode;
  const Fill allowed = checked(fill, settings());
  simulation_->terrain->painter.paint_now(allowed, simulation_->executor);
}

EntityId World::add_organism(Point position, double heading) {
  Ecosystem& world = with_room_at(*simulation_, position);
  if (!(std::abs(heading) <= limits::turn_per_tick))
    throw InputError(fmt::format("{} is no heading", heading));
  if (world.organisms.size() == world.rules.organisms.max_count)
    throw InputError("the population is at organisms.max_count");
  world.totals.extinction_tick.reset();
  const EntityId id = world.totals.next_id;
  simulation_->change([&] { environment::add_founder(world, position, heading); });
  return id;
}

EntityId World::add_resource(Point position) {
  Ecosystem& world = with_room_at(*simulation_, position);
  if (world.food.store.size() == world.rules.resources.max_count)
    throw InputError("the food is at resources.max_count");
  const EntityId id = world.totals.next_id;
  simulation_->change([&] { environment::add_resource(world, position); });
  return id;
}

std::string World::state_hash() const { return simulation_->state_hash(); }
std::vector<Violation> World::validate() const { return simulation_->validate(); }

}  // namespace loam
