// World's edits. Each checks all that it is given before it changes anything.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/exact_math.hpp"
#include "core/float_mode.hpp"
#include "loam/world.hpp"
#include "sim/organisms/starter.hpp"
#include "sim/particles/terrain.hpp"
#include "sim/settings/check.hpp"
#include "sim/settings/limits.hpp"
#include "sim/simulation.hpp"

namespace loam {
namespace {

void check_room_at(const Life& life, Point position) {
  if (!life.contains(position))
    throw InputError(fmt::format("({}, {}) is outside the world", position.x, position.y));
  if (!life.has_room_at(position)) {
    throw InputError(
        fmt::format("({}, {}) is in a cell that is solid, powder or harmful", position.x, position.y));
  }
}

void check_range(std::string_view name, double value, double low, double high) {
  if (value >= low && value <= high) return;
  throw InputError(fmt::format("{} must be from {} to {}, not {}", name, low, high, value));
}

OrganismRow checked_founder(const Newcomer& it, const Population& population, const Life& life) {
  check_room_at(life, it.position);
  if (!(std::abs(it.heading) <= limits::turn_per_tick))
    throw InputError(fmt::format("{} is no heading", it.heading));
  if (!it.genes.empty() && it.genes.size() != population.genome.genes())
    throw InputError(
        fmt::format("such an organism has {} genes, not {}", population.genome.genes(), it.genes.size()));
  for (const double gene : it.genes) check_range("a gene", gene, -1, 1);

  OrganismRow founder = population.founder();
  founder.x = it.position.x;
  founder.y = it.position.y;
  founder.heading = exact::wrap(it.heading);
  founder.energy = it.energy.value_or(founder.energy);
  founder.set_traits(it.traits.value_or(population.rules.founder));
  check_range("energy", founder.energy, 0, population.rules.organisms.max_energy);
  for_each_trait([&](const char* name, double trait,
                     double founders) { check_range(name, trait, 0, population.rules.most_of(founders)); },
                 founder, population.rules.founder);
  return founder;
}

void check_vacancies(const Population& population, std::uint64_t newcomers) {
  if (newcomers <= population.vacancies()) return;
  const std::string& name = population.species.name;
  throw InputError(fmt::format("the population is at {} of {}.max_count = {}, and has no room for {} more",
                               population.organisms.size(), name.empty() ? "organisms" : "species." + name,
                               *population.rules.organisms.max_count, newcomers));
}

std::vector<EntityId> ascending(std::span<const EntityId> ids, std::string_view kind) {
  std::vector<EntityId> sorted(ids.begin(), ids.end());
  std::ranges::stable_sort(sorted);
  if (const auto twice = std::ranges::adjacent_find(sorted); twice != sorted.end())
    throw InputError(fmt::format("{} {} is listed twice", kind, *twice));
  return sorted;
}

}  // namespace

void World::paint(const Fill& fill) {
  simulation_->require_whole();
  const DefaultFloatMode mode;
  const Fill allowed = checked(fill, settings());
  simulation_->terrain->painter.paint_now(allowed, simulation_->executor);
}

void World::set_cells(std::span<const std::uint8_t> cells) {
  if (!settings().terrain) throw InputError("this world has no terrain");
  if (static_cast<double>(cells.size()) != settings().width * settings().height)
    throw InputError(fmt::format("this world has {} x {} cells, not {}", settings().width, settings().height,
                                 cells.size()));
  const std::size_t materials = settings().terrain->matter.materials.size();
  if (const std::uint8_t highest = std::ranges::max(cells); highest >= materials)
    throw InputError(
        fmt::format("this world has {} materials, so no cell can be number {}", materials, highest));
  simulation_->change([&] { simulation_->terrain->set_cells(cells); });
}

EntityId World::add_organism(Point position, double heading) {
  return add_organisms(std::array{Newcomer{.position = position, .heading = heading}});
}

EntityId World::add_organisms(std::span<const Newcomer> newcomers) {
  Life& life = simulation_->require_life();
  const DefaultFloatMode mode;
  const EntityId first = life.totals.next_id;
  Starter starter(life);
  std::vector<Founder> founders;
  std::array<std::uint64_t, max_species> counts{};
  for (const Newcomer& it : newcomers) {
    const std::size_t species = it.species.empty() ? 0 : species_named(it.species, settings());
    const Population& population = life.populations[species];
    OrganismRow row = checked_founder(it, population, life);
    if (starter.is_taken(population, it.position))
      throw InputError(fmt::format("the cell at ({}, {}) is taken", it.position.x, it.position.y));
    row.id = first + founders.size();
    founders.push_back(starter.ready(population, row, [&] { return it.position; }));
    ++counts[species];
  }
  for (const Population& it : life.populations) check_vacancies(it, counts[it.index]);
  simulation_->change([&] {
    for (std::size_t i = 0; i < founders.size(); ++i) life.add_founder(founders[i], newcomers[i].genes);
  });
  return first;
}

void World::remove_organisms(std::span<const EntityId> ids) {
  Life& life = simulation_->require_life();
  std::vector<std::vector<RowRef>> refs(life.populations.size());
  for (const EntityId id : ascending(ids, "organism")) {
    const auto [population, ref] = life.find(id);
    refs[population->index].push_back(ref);
  }
  simulation_->change([&] {
    for (Population& it : life.populations) life.remove(it, refs[it.index]);
  });
}

void World::set_energy(EntityId id, double energy) {
  Life& life = simulation_->require_life();
  const auto found = life.find(id);
  check_range("energy", energy, 0, found.first->rules.organisms.max_energy);
  simulation_->change([&] { life.set_energy(*found.first, found.second, energy); });
}

EntityId World::add_resource(Point position) { return add_resources(std::array{position}); }

EntityId World::add_resources(std::span<const Point> positions) {
  Life& life = simulation_->require_life();
  for (const Point position : positions) check_room_at(life, position);
  if (life.food.store.size() + positions.size() > life.rules.resources.max_count) {
    throw InputError(fmt::format("the food is at {} of resources.max_count = {}, and has no room for {} more",
                                 life.food.store.size(), life.rules.resources.max_count, positions.size()));
  }
  const EntityId first = life.totals.next_id;
  simulation_->change([&] { life.add_resources(positions); });
  return first;
}

void World::remove_resources(std::span<const EntityId> ids) {
  Life& life = simulation_->require_life();
  std::vector<Slot> slots;
  for (const EntityId id : ascending(ids, "resource")) {
    if (slots.emplace_back(life.food.store.find(id)) == no_slot)
      throw InputError(fmt::format("no resource has the id {}", id));
  }
  simulation_->change([&] { life.remove_resources(slots); });
}

}  // namespace loam
