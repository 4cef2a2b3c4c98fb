#include "loam/world.hpp"

#include <fmt/format.h>

#include <cmath>
#include <utility>

#include "core/float_mode.hpp"
#include "sim/fields/fields.hpp"
#include "sim/organisms/life.hpp"
#include "sim/organisms/systems/heredity.hpp"
#include "sim/particles/terrain.hpp"
#include "sim/settings/reader.hpp"
#include "sim/settings/warnings.hpp"
#include "sim/simulation.hpp"
#include "sim/state/checkpoint.hpp"
#include "sim/state/fork.hpp"
#include "sim/state/state_hash.hpp"
#include "sim/state/upgrade.hpp"

namespace loam {
namespace {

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

World World::from_bytes(std::string_view bytes, Options options, std::optional<Controller> controller) {
  return Simulation::start(checkpoint::unpacked(bytes), {std::move(options), std::move(controller)});
}

std::string World::to_bytes() const {
  simulation_->require_whole();
  return checkpoint::packed(simulation_->saved());
}

std::string World::notice() const {
  if (simulation_->restored_rules == terrain_rules || is_evo(settings())) return "";
  return "this world was saved " + checkpoint::notice_of_new_rules(simulation_->restored_rules);
}

World World::fork(const std::vector<std::string>& changes, Options options) const {
  const std::string hash = state_hash();
  Origin parent = simulation_->saved();
  parent.state->rules = simulation_->restored_rules;
  const WrittenSettings changed = settings_of_fork(parent, changes);
  Warnings warnings;
  warnings.add(changed);
  warnings.refuse_idle(keys_in(changes));
  return Simulation::start(forked(std::move(parent), changed.settings, hash),
                           {std::move(options), simulation_->controller});
}

void World::step() { simulation_->step(); }

void World::run(std::uint64_t ticks) {
  for (; ticks > 0; --ticks) step();
}

const Settings& World::settings() const { return *simulation_->present_settings; }
std::uint64_t World::tick() const { return simulation_->clock.tick; }
double World::time() const { return simulation_->clock.time(); }

Work World::work() const {
  Work work;
  if (const auto& life = simulation_->life) work.organism_ticks = life->organism_ticks;
  if (const auto& terrain = simulation_->terrain) {
    work.cell_moves = terrain->cell_moves();
    work.awake_chunk_ticks = terrain->awake_chunk_ticks();
  }
  if (const auto& fields = simulation_->fields) work.cell_updates = fields->work().updates;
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
  return simulation_->life->everybody().views();
}

std::vector<SpeciesSummary> World::species() const {
  std::vector<SpeciesSummary> all;
  if (!has_species(settings())) return all;
  for (const Population& it : simulation_->life->populations)
    all.push_back({it.organisms.size(), it.totals.founders, it.totals.metrics});
  return all;
}

Census World::census_of(std::string_view species) const {
  const std::size_t index = species_named(species, settings());
  const DefaultFloatMode mode;
  return simulation_->life->census(&simulation_->life->populations[index]);
}

std::vector<OrganismColumns> World::organisms_of(std::string_view species) const {
  const std::size_t index = species_named(species, settings());
  return simulation_->life->populations[index].organisms.views();
}

std::vector<double> World::genes_of(EntityId id) const {
  const auto [population, ref] = simulation_->require_life().find(id);
  return heredity::genes_of(*population, ref);
}

std::vector<Ancestry> World::ancestry() const {
  return simulation_->life ? simulation_->life->ancestry() : std::vector<Ancestry>{};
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
  return loam::resources_near(simulation_->life->food, simulation_->life->rules.space(), center, radius);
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

std::vector<std::uint8_t> World::cells() const {
  return simulation_->terrain ? simulation_->terrain->listed_cells() : std::vector<std::uint8_t>{};
}

std::vector<Chunk> World::changed_chunks(SeenChunks& seen) const {
  const auto& terrain = simulation_->terrain;
  if (!terrain) return {};
  const CellGrid& cells = terrain->grid.cells;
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
    snapshot.organisms = life->published();
    snapshot.resources = life->food.store.published();
  }
  snapshot.cells = cells();
  snapshot.state = state();
  for (const Field& it : settings().fields) snapshot.fields.push_back(field(it.name));
  return snapshot;
}

std::string World::state_hash() const {
  simulation_->require_whole();
  return hashes_of(simulation_->layers()).whole;
}

std::vector<Violation> World::validate() const { return simulation_->validate(); }

}  // namespace loam
