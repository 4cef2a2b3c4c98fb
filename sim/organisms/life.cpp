#include "sim/organisms/life.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "loam/error.hpp"

namespace loam {
namespace {

// An organism costs several times as much in terrain.
BlockSizes block_sizes_for(const Settings& settings, const jobs::Executor& executor, std::size_t fixed) {
  if (fixed != 0) return {fixed, fixed};
  if (!has_terrain(settings)) return {256, block_capacity, executor.cuts_finely() ? 64U : 16U};
  return executor.cuts_finely() ? BlockSizes{64, block_capacity, 384} : BlockSizes{64, block_capacity, 12};
}

std::deque<Population> populations_of(const Settings& settings, const Rulebook& rulebook, BlockSizes sizes) {
  std::deque<Population> all;
  for (const Species& species : inhabitants_of(*settings.life))
    all.emplace_back(settings, species, rulebook.species[all.size()], all.size(), sizes);
  return all;
}

Box whole_world(const Rules& rules) { return {{}, {rules.width, rules.height}}; }

// Where new food can appear. It is never so small that the rounding of a place would matter.
Box fertile_area(const Rules& rules) {
  const std::vector<Patch>& patches = rules.resources.patches;
  if (rules.resources.spawn_rate > 0 || patches.empty()) return whole_world(rules);
  const auto corner_of = [](const Region& it, double share) {
    return along({it.x, it.y}, {it.width, it.height}, share);
  };
  Box area = Box::around(corner_of(patches.front().region, 0), std::max(rules.width, rules.height) * 0x1p-20);
  for (const Patch& it : patches) {
    for (const double share : {0, 1}) area.widen(corner_of(it.region, share));
  }
  return area.clamped_to(whole_world(rules));
}

}  // namespace

Life::Life(const Settings& settings, const Rulebook& world_rules, const Clock& world_clock,
           jobs::Executor& threads, Terrain* terrain, const GridView& world_grid, KernelChoice choice,
           EventListener listener, std::size_t block_size)
    : rulebook(world_rules),
      sources(settings.sources),
      clock(world_clock),
      grid(world_grid),
      executor(threads),
      populations(populations_of(settings, rulebook, block_sizes_for(settings, threads, block_size))),
      rules(populations.front().rules),
      food(fertile_area(rules)),
      log(clock, totals, rules.events.capacity, std::move(listener)),
      has_species_(has_species(settings)),
      neighbors_(rules.space()) {
  if (terrain) habitat_.emplace(*terrain, *settings.life, choice);
  for (const Population& it : populations)
    nurseries_.push_back(
        it.code.spawns ? std::make_unique<Population>(settings, it.species, it.code, it.index, BlockSizes{})
                       : nullptr);
}

void Life::for_each_row(FunctionRef<void(const Population&, RowRef)> visit) const {
  struct Cursor {
    const Population* population;
    RowRef ref;
    EntityId id;
  };
  // Onto the first organism from its row on, or past all ids.
  const auto settle = [](Cursor& it) {
    const auto blocks = it.population->organisms.blocks();
    while (it.ref.block < blocks.size() && it.ref.lane == blocks[it.ref.block].count)
      it.ref = {it.ref.block + 1, 0};
    it.id = it.ref.block < blocks.size() ? blocks[it.ref.block].id[it.ref.lane] : no_entity;
  };
  std::vector<Cursor> cursors;
  for (const Population& it : populations) settle(cursors.emplace_back(Cursor{&it}));
  for (std::size_t left = population(); left > 0; --left) {
    Cursor& next = *std::ranges::min_element(cursors, {}, &Cursor::id);
    visit(*next.population, next.ref);
    ++next.ref.lane;
    settle(next);
  }
}

std::pair<Population*, RowRef> Life::find(EntityId id) {
  for (Population& it : populations) {
    if (const auto ref = it.organisms.find(id)) return {&it, *ref};
  }
  throw InputError(fmt::format("no living organism has the id {}", id));
}

std::pair<const Population*, RowRef> Life::locate(std::size_t species, EntityId id) const {
  if (const auto ref = populations[species].organisms.find(id)) return {&populations[species], *ref};
  return {nursery_of(species), nursery_of(species)->organisms.find(id).value()};
}

std::vector<Organism> Life::published() const {
  std::vector<Organism> all;
  all.reserve(population());
  for_each_organism([&](const OrganismRow& row) { all.push_back(row.published()); });
  return all;
}

std::vector<Ancestry> Life::ancestry() const {
  std::vector<Ancestry> all;
  all.reserve(population());
  for_each_row([&](const Population& it, RowRef ref) { all.push_back(it.organisms.ancestry(ref)); });
  return all;
}

const OrganismStore& Life::everybody() {
  if (populations.size() == 1) return populations.front().organisms;
  if (std::exchange(merged_at_, now()) != now()) {
    merged_.clear();
    for_each_organism([&](const OrganismRow& row) { merged_.append(row); });
  }
  return merged_;
}

// The grid suits the most numerous of those who eat food.
void Life::plan_index(Slot first) {
  const Population& eaters = *std::ranges::max_element(
      populations, {}, [](const Population& it) { return it.eats_food ? it.organisms.size() + 1 : 0; });
  const double area = rules.width * rules.height;
  const bool afresh = food.grid.refit({.food = static_cast<double>(food.store.size()),
                                       .organisms = static_cast<double>(eaters.organisms.size()),
                                       .sight = std::max(eaters.typical_sight(), eaters.rules.reach),
                                       .room = habitat_ ? static_cast<double>(habitat_->room() + 1) : area,
                                       .terrain_cells = habitat_ ? area : 0});
  food.indexer.plan(first, afresh);
  if (!afresh) return;
  for (Population& it : populations) {
    for (OrganismBlock& block : it.organisms.blocks()) block.targets.forget(0, block.count);
  }
}

void Life::index_food(Slot first) {
  for (Slot slot = first; slot < food.store.end(); ++slot) {
    if (food.store.holds(slot) && !food.grid.area().contains(food.store.position(slot)))
      food.grid.set_area(whole_world(rules));
  }
  plan_index(first);
  food.indexer.do_the_rest(executor);
}

LifeSummary Life::summary() const {
  return {population(),           food.store.size(),     totals.next_id, totals.spawn_carry,
          totals.extinction_tick, totals.events_emitted, totals.metrics};
}

// Sums are of the distance from the founders, so within a species a trait that has not changed has a spread
// of exactly 0.
Census Life::census(const Population* only) const {
  Census census;
  const std::size_t living = only ? only->organisms.size() : population();
  if (living == 0) return census;
  const Traits& founder = (only ? only->rules : rules).founder;
  const auto add = [](const char* /*name*/, double trait, double founders, double& sum, double& squares) {
    sum += trait - founders;
    squares += (trait - founders) * (trait - founders);
  };
  const auto count_in = [&](const OrganismRow& organism) {
    census.mean_generation += static_cast<double>(organism.generation);
    census.max_generation = std::max(census.max_generation, organism.generation);
    for_each_trait(add, organism, founder, census.mean, census.spread);
    if (habitat_ && habitat_->at(Point{organism.x, organism.y}).is_liquid) ++census.swimmers;
  };
  for (const Population& it : populations) {
    if (only == nullptr || only == &it) it.organisms.for_each(count_in);
  }

  const auto count = static_cast<double>(living);
  const auto finish = [&](const char* /*name*/, double founders, double& mean, double& spread) {
    const double shift = mean / count;
    spread = std::sqrt(std::max(spread / count - shift * shift, 0.0));
    mean = founders + shift;
  };
  census.mean_generation /= count;
  for_each_trait(finish, founder, census.mean, census.spread);
  return census;
}

std::vector<Organism> Life::organisms_near(Point center, double radius) {
  return neighbors_.near(everybody(), now(), center, radius);
}

std::uint64_t Life::held_bytes() const {
  std::uint64_t bytes = food.store.held_bytes() + food.grid.held_bytes() + food.indexer.held_bytes() +
                        log.held_bytes() + (habitat_ ? habitat_->held_bytes() : 0);
  for (const Population& it : populations)
    bytes +=
        it.organisms.held_bytes() + (nursery_of(it.index) ? nursery_of(it.index)->organisms.held_bytes() : 0);
  return bytes;
}

}  // namespace loam
