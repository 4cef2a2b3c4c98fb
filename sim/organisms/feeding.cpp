#include "sim/organisms/feeding.hpp"

#include <algorithm>

#include "sim/organisms/systems/metabolism.hpp"
#include "sim/settings/limits.hpp"

namespace loam {
namespace {

// Beyond its radius, to a cell's center. So it reaches the cells that stop it.
constexpr double grazing_reach = 1.5;

EventType event_for(ClaimTarget::Kind kind) {
  switch (kind) {
    case ClaimTarget::Kind::food: return EventType::resource_consumed;
    case ClaimTarget::Kind::prey: return EventType::prey_consumed;
    case ClaimTarget::Kind::cell: break;
  }
  return EventType::cell_consumed;
}

}  // namespace

// The nearest meal so far of each organism that has one. Of two as near, it keeps the first.
class Feeding::Choices {
 public:
  void offer(std::size_t lane, ClaimTarget target, Point offset) {
    if (lanes_.contains(lane) && squared_length(offset) >= distances_[lane]) return;
    lanes_.insert(lane);
    targets_[lane] = target;
    distances_[lane] = squared_length(offset);
  }

  void for_each(auto visit) const {
    lanes_.for_each([&](std::size_t lane) { visit(lane, targets_[lane]); });
  }

 private:
  LaneSet lanes_;
  Column<ClaimTarget> targets_;
  Column<double> distances_;
};

Feeding::Feeding(Life& life, const Settings& settings, std::span<const SpeciesPlan> plans,
                 const Sensing& sensing, Contests& contests, KernelChoice choice)
    : life_(life),
      plans_(plans),
      sensing_(sensing),
      contests_(contests),
      kernel_(choice.kernel),
      food_kernels_(choice),
      nearest_cell_(cell_search::nearest(choice)),
      prey_(plans.size()) {
  for (const Population& it : life.populations) no_energies_.push_back(no_energies(it.species, settings));
}

Feeding::Energies Feeding::no_energies(const Species& eater, const Settings& settings) {
  double largest_meal = limits::smallest;
  const auto serve = [&](std::string_view name, double energy) {
    if (is_listed(eater.eats, name)) largest_meal = std::max(largest_meal, energy);
  };
  serve(food_name, settings.life->resources.energy_value);
  for (const Species& it : settings.life->species) serve(it.name, it.organisms.max_energy);
  if (settings.terrain) {
    for (const Material& it : settings.terrain->matter.materials) serve(it.name, it.nutrition);
  }
  return {FixedSum(std::min(eater.organisms.max_energy, largest_meal)), FixedSum(largest_meal)};
}

void Feeding::begin_tick(std::span<const SpeciesBlock> blocks, std::span<const std::size_t> first_jobs) {
  blocks_ = blocks;
  first_jobs_ = first_jobs;
  make_room_for(bent_, blocks.size());
  make_room_for(notes_, blocks.size());
}

void Feeding::note_paths(std::size_t job, std::span<const Waypoint> bent) {
  bent_[job] = bent;
  const SpeciesBlock& block = blocks_[job];
  if (plans_[block.population->index].is_hunted)
    notes_[job].longest_stride = Paths{block.organisms(), block.rules().dt, bent}.longest();
}

void Feeding::list_prey() {
  for (std::size_t hunter = 0; hunter < plans_.size(); ++hunter) {
    prey_[hunter].clear();
    for (const std::size_t species : plans_[hunter].eats.species) {
      double longest = 0;
      for (std::size_t job = first_jobs_[species]; job < first_jobs_[species + 1]; ++job)
        longest = std::max(longest, notes_[job].longest_stride);
      prey_[hunter].push_back(
          {sensing_.index_of(species), std::span(bent_).subspan(first_jobs_[species]), longest});
    }
  }
}

void Feeding::claim(std::size_t job) {
  const SpeciesBlock& block = blocks_[job];
  const Targets& eats = plans_[block.population->index].eats;
  const Paths paths{block.organisms(), block.rules().dt, bent_[job]};
  Choices choices;
  if (eats.food && life_.food.store.size() > 0) reach_for_food(block, paths, choices);
  if (eats.cells) reach_for_cells(block, paths, choices);
  if (!eats.species.empty()) strike(job, choices);
  choices.for_each([&](std::size_t lane, ClaimTarget /*target*/) { prefetch_line(&paths.block.id[lane]); });
  choices.for_each([&](std::size_t lane, ClaimTarget target) { contests_.claim(job, lane, target); });
}

void Feeding::reach_for_food(const SpeciesBlock& block, const Paths& paths, Choices& choices) const {
  const Positions positions = paths.block.positions();
  const TargetCache& cache = paths.block.targets;
  const FoodSearch food = life_.food_search();
  const Space space = block.rules().space();
  const double reach = block.rules().reach;
  const TargetCache::StrideBound stride(space, paths.dt);
  const Reads speed = block.traits().speed;

  // `shift` leads to the world's copy that is searched.
  const auto search = [&](std::size_t lane, Point shift) {
    const Path path = paths[lane];
    const Point from = along(path.end(), shift, 1);
    const auto [low, high] = path.bounds(space.padded(reach));
    const Box bounds{along(low, shift, 1), along(high, shift, 1)};
    const auto is_met = [&](Point place) { return food.is_met(path, along(place, shift, -1), reach); };
    const Slot slot = food.grid.nearest(food.store, {from, space.padded(reach + path.extent()), bounds,
                                                     is_met, [](Slot /*any*/) { return true; }});
    if (slot != no_slot)
      choices.offer(lane, ClaimTarget::food(slot), offset_between(from, food.store.position(slot)));
  };
  const auto has_met_target = [&](std::size_t lane) {
    const Point target = cache.food_at(lane);
    const double distance = squared_distance(positions[lane], target);
    if (distance <= reach * reach && food.is_visible(positions[lane], target)) return true;
    const double farthest = space.padded(reach + speed[lane] * stride.dt + stride.rounding);
    return distance <= farthest * farthest && food.is_met(paths[lane], target, reach);
  };
  LaneSet diners = food_kernels_.may_reach(paths.block, reach, speed, stride);
  for (const Waypoint& it : paths.bent) diners.insert(it.lane);
  diners.for_each([&](std::size_t lane) {
    const bool is_alone = cache.clearance[lane] > reach;
    if ((is_alone || cache.is_nearest(lane, positions[lane])) && has_met_target(lane)) {
      choices.offer(lane, ClaimTarget::food(cache.food[lane]),
                    offset_between(positions[lane], cache.food_at(lane)));
    } else if (!is_alone) {
      search(lane, {});
    }
  });
  for (std::size_t lane = 0; space.wraps && lane < positions.count; ++lane) {
    space.for_each_copy(positions[lane], space.padded(reach + speed[lane] * stride.dt),
                        [&](Point /*copy*/, int columns, int rows) {
                          search(lane, {columns * space.width, rows * space.height});
                        });
  }
}

void Feeding::reach_for_cells(const SpeciesBlock& block, const Paths& paths, Choices& choices) const {
  const Positions positions = paths.block.positions();
  const SoughtCells& sought = *plans_[block.population->index].eats.cells;
  Column<double> reach;
  std::fill_n(reach.begin(), positions.count, block.rules().organisms.radius + grazing_reach);
  Column<CellCoord> cells;
  nearest_cell_({sought, positions, &paths, reach, life_.priorities()}, cells)
      .for_each([&](std::size_t lane) {
        choices.offer(lane, ClaimTarget::cell(cells[lane]), Habitat::offset_to(cells[lane], positions[lane]));
      });
}

void Feeding::strike(std::size_t job, Choices& choices) {
  const SpeciesBlock& block = blocks_[job];
  const Catching catching(block, bent_[job], life_.habitat(), life_.clock.tick, kernel_);
  for (std::size_t lane = 0; lane < block.organisms().count; ++lane) {
    if (const auto it = catching.catch_by(lane, prey_[block.population->index], notes_[job].contacts))
      choices.offer(lane,
                    ClaimTarget::prey(first_jobs_[it->population->index] + it->victim.block, it->victim.lane),
                    it->offset);
  }
}

void Feeding::eat(std::size_t job, EnergyLedger& ledger, BlockEvents& events) {
  const SpeciesBlock& block = blocks_[job];
  for (const Claim& it : contests_.claims(job)) prefetch_line(&block.organisms().energy[it.lane]);
  Energies energies = no_energies_[block.population->index];
  for (const Claim& it : contests_.claims(job)) {
    if (!it.has_won || it.is_dig) continue;
    const ClaimTarget::Kind kind = it.target.kind;
    const Point place =
        kind == ClaimTarget::Kind::cell ? Habitat::center_of(it.target.as_cell()) : it.position;
    const double edible =
        kind == ClaimTarget::Kind::prey ? it.worth * block.population->species.efficiency : it.worth;
    const double gained = metabolism::eat(
        block, it.lane, {event_for(kind), it.claimant, it.meal, place, it.worth, edible}, ledger, events);
    energies.consumed.add(gained);
    energies.wasted.add(it.worth - gained);
  }
  notes_[job].energies = energies;
}

void Feeding::add_to_metrics() {
  for (Population& population : life_.populations) {
    Energies sum = no_energies_[population.index];
    for (std::size_t job = first_jobs_[population.index]; job < first_jobs_[population.index + 1]; ++job) {
      sum.consumed.add(notes_[job].energies.consumed);
      sum.wasted.add(notes_[job].energies.wasted);
    }
    life_.add_to_metrics(population,
                         {.energy_consumed = sum.consumed.value(), .energy_wasted = sum.wasted.value()});
  }
}

std::uint64_t Feeding::held_bytes() const {
  std::uint64_t bytes = resident_bytes_of(bent_, notes_);
  for (const Notes& it : notes_) bytes += resident_bytes_of(it.contacts);
  return bytes;
}

}  // namespace loam
