// What a World lets its user read.

#include <fmt/format.h>

#include <cmath>

#include "core/float_mode.hpp"
#include "loam/world.hpp"
#include "sim/organisms/census.hpp"
#include "sim/organisms/life.hpp"
#include "sim/particles/terrain.hpp"
#include "sim/simulation.hpp"

namespace loam {
namespace {

static_assert(Chunk::side == chunk_side && sizeof(CellRow) == chunk_side);

void check_query(Point center, double radius) {
  if (std::isfinite(center.x) && std::isfinite(center.y) && radius >= 0) return;
  throw InputError(fmt::format("a query needs a finite center and a radius of 0 or more, not ({}, {}) and {}",
                               center.x, center.y, radius));
}

}  // namespace

const Settings& World::settings() const { return simulation_->settings; }
std::uint64_t World::tick() const { return simulation_->clock.tick; }
double World::time() const { return simulation_->clock.time(); }

Work World::work() const {
  Work work;
  if (const auto& life = simulation_->life) work.organism_ticks = life->organism_ticks();
  if (const auto& terrain = simulation_->terrain) {
    work.cell_moves = terrain->mover.cell_moves();
    work.awake_chunk_ticks = terrain->mover.awake_chunk_ticks();
  }
  return work;
}

bool World::is_extinct() const {
  return simulation_->life && simulation_->life->world.totals.extinction_tick;
}

std::optional<LifeSummary> World::life() const {
  return simulation_->life ? std::optional(summary_of(simulation_->life->world)) : std::nullopt;
}

Census World::census() const {
  const DefaultFloatMode mode;
  return simulation_->life ? census_of(simulation_->life->world) : Census{};
}

std::vector<OrganismColumns> World::organisms() const {
  if (!simulation_->life) return {};
  std::vector<OrganismColumns> views;
  for (const OrganismBlock& block : simulation_->life->world.organisms.blocks()) {
    if (block.count > 0) views.push_back(block.columns());
  }
  return views;
}

void World::for_each_resource(const std::function<void(const Resource&)>& visit) const {
  if (simulation_->life) simulation_->life->world.food.store.for_each(visit);
}

std::array<std::span<const Event>, 2> World::events() const {
  if (!simulation_->life) return {};
  return simulation_->life->world.log.retained();
}

std::vector<Organism> World::organisms_near(Point center, double radius) const {
  check_query(center, radius);
  if (!simulation_->life) return {};
  const DefaultFloatMode mode;
  return simulation_->life->neighbors.near(simulation_->life->world, center, radius);
}

std::vector<Resource> World::resources_near(Point center, double radius) const {
  check_query(center, radius);
  if (!simulation_->life) return {};
  const DefaultFloatMode mode;
  return loam::resources_near(simulation_->life->world.food, center, radius);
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
  auto version = seen.versions_.begin();
  cells.for_each_chunk([&](ChunkCoord chunk) {
    if (std::exchange(*version++, terrain->version(chunk)) == terrain->version(chunk)) return;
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
    snapshot.organisms = life->world.organisms.list();
    snapshot.resources = life->world.food.store.list();
  }
  if (simulation_->terrain) snapshot.cells = simulation_->terrain->listed_cells();
  return snapshot;
}

}  // namespace loam
