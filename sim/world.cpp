#include "loam/world.hpp"

#include <fmt/format.h>

#include <cmath>
#include <utility>

#include "core/float_mode.hpp"
#include "sim/organisms/life_phases.hpp"
#include "sim/particles/terrain.hpp"
#include "sim/settings/check.hpp"
#include "sim/settings/limits.hpp"
#include "sim/simulation.hpp"
#include "sim/state/checkpoint.hpp"
#include "sim/state/state_hash.hpp"

namespace loam {
namespace {

Life& with_room_at(Simulation& simulation, Point position) {
  simulation.require_whole();
  if (!simulation.life) throw InputError("this world has no organism layer to add to");
  Life& life = *simulation.life;
  if (!life.contains(position))
    throw InputError(fmt::format("({}, {}) is outside the world", position.x, position.y));
  if (life.habitat() != nullptr && !life.habitat()->at(position).is_habitable()) {
    throw InputError(
        fmt::format("({}, {}) is in a cell that is solid, powder or harmful", position.x, position.y));
  }
  return life;
}

static_assert(Chunk::side == chunk_side && sizeof(CellRow) == chunk_side);

void check_query(Point center, double radius) {
  if (std::isfinite(center.x) && std::isfinite(center.y) && radius >= 0) return;
  throw InputError(fmt::format("a query needs a finite center and a radius of 0 or more, not ({}, {}) and {}",
                               center.x, center.y, radius));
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
  Life& life = with_room_at(*simulation_, position);
  if (!(std::abs(heading) <= limits::turn_per_tick))
    throw InputError(fmt::format("{} is no heading", heading));
  if (life.organisms.size() == life.rules.organisms.max_count)
    throw InputError("the population is at organisms.max_count");
  const EntityId id = life.totals.next_id;
  simulation_->change([&] { life.add_founder(position, heading); });
  return id;
}

EntityId World::add_resource(Point position) {
  Life& life = with_room_at(*simulation_, position);
  if (life.food.store.size() == life.rules.resources.max_count)
    throw InputError("the food is at resources.max_count");
  const EntityId id = life.totals.next_id;
  simulation_->change([&] { life.add_resource(position); });
  return id;
}

const Settings& World::settings() const { return simulation_->settings; }
std::uint64_t World::tick() const { return simulation_->clock.tick; }
double World::time() const { return simulation_->clock.time(); }

Work World::work() const {
  Work work;
  if (const auto& phases = simulation_->life_phases) work.organism_ticks = phases->organism_ticks();
  if (const auto& terrain = simulation_->terrain) {
    work.cell_moves = terrain->cell_moves();
    work.awake_chunk_ticks = terrain->awake_chunk_ticks();
  }
  return work;
}

bool World::is_extinct() const { return simulation_->life && simulation_->life->totals.extinction_tick; }

std::optional<LifeSummary> World::life() const {
  return simulation_->life ? std::optional(simulation_->life->summary()) : std::nullopt;
}

Census World::census() const {
  const DefaultFloatMode mode;
  return simulation_->life ? simulation_->life->census() : Census{};
}

std::vector<OrganismColumns> World::organisms() const {
  if (!simulation_->life) return {};
  std::vector<OrganismColumns> views;
  for (const OrganismBlock& block : simulation_->life->organisms.blocks()) {
    if (block.count > 0) views.push_back(block.published());
  }
  return views;
}

void World::for_each_resource(const std::function<void(const Resource&)>& visit) const {
  if (!simulation_->life) return;
  simulation_->life->food.store.for_each([&](const ResourceRow& row) { visit(row.published()); });
}

std::array<std::span<const Event>, 2> World::events() const {
  if (!simulation_->life) return {};
  return simulation_->life->log.retained();
}

std::vector<Organism> World::organisms_near(Point center, double radius) const {
  check_query(center, radius);
  if (!simulation_->life) return {};
  const DefaultFloatMode mode;
  return simulation_->life->organisms_near(center, radius);
}

std::vector<Resource> World::resources_near(Point center, double radius) const {
  check_query(center, radius);
  if (!simulation_->life) return {};
  const DefaultFloatMode mode;
  return loam::resources_near(simulation_->life->food, center, radius);
}

std::optional<TerrainSummary> World::terrain() const {
  return simulation_->terrain ? std::optional(simulation_->terrain->summary()) : std::nullopt;
}

const Material& World::material_at(int x, int y) const {
  const auto& terrain = simulation_->terrain;
  if (!terrain || x < 0 || y < 0 || x >= settings().width || y >= settings().height) {
    throw InputError(fmt::format("this world has no cell ({}, {})", x, y));
  }
  return terrain->materials()[terrain->at({x, y})];
}

std::vector<Chunk> World::changed_chunks(SeenChunks& seen) const {
  const auto& terrain = simulation_->terrain;
  if (!terrain) return {};
  const CellGrid& cells = terrain->ground.cells;
  if (seen.world_.lock() != simulation_->identity) {
    seen.world_ = simulation_->identity;
    seen.versions_.assign(static_cast<std::size_t>(cells.chunk_columns()) * cells.chunk_rows(),
                          ~std::uint64_t{0});
  }
  std::vector<Chunk> changed;
  auto seen_version = seen.versions_.begin();
  cells.for_each_chunk([&](ChunkCoord chunk) {
    if (std::exchange(*seen_version++, terrain->version(chunk)) == terrain->version(chunk)) return;
    const auto rows = cells.chunk(chunk);
    changed.push_back({chunk.x * chunk_side,
                       chunk.y * chunk_side,
                       cells.columns_in(chunk),
                       cells.rows_in(chunk),
                       {reinterpret_cast<const Cell*>(rows.data()), rows.size_bytes()},
                       terrain->materials().all()});
  });
  return changed;
}

Snapshot World::snapshot() const {
  simulation_->require_whole();
  Snapshot snapshot{.tick = tick()};
  if (const auto& life = simulation_->life) {
    snapshot.organisms = life->organisms.published();
    snapshot.resources = life->food.store.published();
  }
  if (simulation_->terrain) snapshot.cells = simulation_->terrain->listed_cells();
  return snapshot;
}

std::string World::state_hash() const {
  simulation_->require_whole();
  return loam::state_hash(simulation_->layers());
}

std::vector<Violation> World::validate() const { return simulation_->validate(); }

}  // namespace loam
