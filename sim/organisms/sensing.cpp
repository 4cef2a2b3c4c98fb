#include "sim/organisms/sensing.hpp"

#include <cmath>

#include "sim/organisms/senses/nearest.hpp"
#include "sim/organisms/senses/whiskers.hpp"

namespace loam {
namespace {

constexpr std::size_t most_observers = 512;  // In a job.

}  // namespace

Sensing::Sensing(Life& life, std::span<const SpeciesPlan> plans, KernelChoice choice)
    : life_(life),
      plans_(plans),
      kernel_(choice.kernel),
      food_kernels_(choice),
      nearest_cell_(cell_search::nearest(choice)),
      guess_nearest_(nearest_guess::make(choice.isa)),
      sense_kin_(kin::sense(choice)),
      face_(bearings::face(choice)) {
  for (const Population& it : life.populations) {
    const SpeciesPlan& plan = plans[it.index];
    const auto lattice =
        plan.senses.kin ? std::optional(Lattice(it.rules.space(), it.rules.founder.sight)) : std::nullopt;
    species_.push_back({PlaceIndex(it, lattice, life.executor.threads()), plan.sees_others()});
    has_observers_ = has_observers_ || plan.sees_others();
  }
  for (const Population& seeker : life.populations) {
    const auto seek = [&](const Targets& targets, bool before_moving) {
      for (const std::size_t species : targets.species) {
        OfSpecies& sought = species_[species];
        sought.is_placed = sought.is_placed || before_moving;
        sought.sought_within = std::min(sought.sought_within, seeker.rules.founder.sight);
      }
    };
    const SpeciesPlan& plan = plans[seeker.index];
    seek(plan.eats, plan.sees_prey());
    if (plan.sees_enemies()) seek(plan.flees, true);
  }
}

// Kin are all within a sight. The nearest of a species is mostly within the usual gap between its members.
double Sensing::strip_height(std::size_t species) const {
  const Population& it = life_.populations[species];
  if (plans_[species].senses.kin) return it.typical_sight();
  const double gap =
      std::sqrt(it.rules.width * it.rules.height / static_cast<double>(it.organisms.size() + 1));
  return std::min(1.5 * gap, 2 * species_[species].sought_within);
}

// Observers share their candidates in groups of 16.
std::size_t Sensing::observers_per_job(const PlaceIndex& index) const {
  return std::clamp<std::size_t>(padded_count(index.entries().size() / 512),
                                 life_.executor.cuts_finely() ? 16 : 64, most_observers);
}

void Sensing::begin_tick() {
  priorities_ = life_.priorities();
  for (std::size_t species = 0; species < species_.size(); ++species) {
    OfSpecies& it = species_[species];
    const SpeciesPlan& plan = plans_[species];
    if (!it.is_placed && !plan.is_hunted) continue;
    it.index.plan(strip_height(species), life_.executor.cuts_finely() ? 32 : 256);
    const std::size_t blocks = life_.populations[species].organisms.blocks().size();
    if (plan.senses.kin) {
      it.ahead.resize(blocks);
      it.kin.resize(blocks);
    }
    if (plan.sees_prey()) it.prey.resize(blocks);
    if (plan.sees_enemies()) it.enemies.resize(blocks);
  }
}

jobs::TaskGraph::Node Sensing::add_phases(jobs::TaskGraph& graph, jobs::TaskGraph::Node last,
                                          const std::vector<SpeciesBlock>& blocks) {
  if (!has_observers_) return last;
  last = graph.parallel(
      "index places", last, [&] { return blocks.size(); }, [&](auto job) { index_block(blocks[job]); });
  last = graph.parallel(
      "sort by place", last, [&] { return plan_sorting(); },
      [&](auto job, auto worker) { sort(job, worker); });
  return graph.parallel(
      "sense others", last, [&] { return plan_looking(); }, [&](auto job) { look_around(job); });
}

void Sensing::index_block(const SpeciesBlock& block) {
  const std::size_t species = block.population->index;
  if (!species_[species].is_placed) return;
  Vectors* ahead = plans_[species].senses.kin ? &species_[species].ahead[block.index] : nullptr;
  if (ahead) face_(block.organisms().count, block.organisms().heading, *ahead);
  species_[species].index.add_block(block.index, ahead);
}

void Sensing::index_prey(const SpeciesBlock& block) {
  const std::size_t species = block.population->index;
  if (plans_[species].is_hunted) species_[species].index.add_block(block.index, nullptr);
}

template <class Count>
std::size_t Sensing::plan(Count parts_of) {
  jobs_.clear();
  for (std::size_t species = 0; species < species_.size(); ++species) {
    for (std::size_t part = 0, parts = parts_of(species_[species], plans_[species]); part < parts; ++part)
      jobs_.push_back({species, part});
  }
  return jobs_.size();
}

std::size_t Sensing::plan_sorting() {
  return plan([](const OfSpecies& it, const SpeciesPlan& /*plan*/) {
    return it.is_placed ? it.index.band_count() : 0;
  });
}

std::size_t Sensing::plan_sorting_prey() {
  return plan([](const OfSpecies& it, const SpeciesPlan& plan) {
    return plan.is_hunted ? it.index.band_count() : 0;
  });
}

void Sensing::sort(std::size_t job, std::size_t worker) {
  species_[jobs_[job].species].index.sort_band(jobs_[job].part, worker);
}

std::size_t Sensing::plan_looking() {
  return plan([&](const OfSpecies& it, const SpeciesPlan& plan) {
    return plan.sees_others()
               ? (it.index.entries().size() + observers_per_job(it.index) - 1) / observers_per_job(it.index)
               : 0;
  });
}

void Sensing::meet(const PlaceIndex& own, std::span<const IndexEntry> observers,
                   std::span<const std::size_t> species, bool is_chased,
                   std::span<Column<Encounter>> results) const {
  const Habitat* habitat = life_.habitat();
  const PlaceIndex& first = species_[species.front()].index;
  std::array<nearest_guess::Guess, most_observers> guesses;
  const bool has_guesses =
      kernel_ == Kernel::tuned && species.size() == 1 && &first != &own && !first.entries().empty();
  if (has_guesses) guess_nearest_(own, observers, first, guesses);
  for (std::size_t i = 0; i < observers.size(); ++i) {
    const IndexEntry& observer = observers[i];
    Encounter& result = results[observer.block][observer.place] = {nowhere, 0, observer.lane};
    const auto note = [&](const Population& population, const IndexEntry& other) {
      const Point offset = result.offset = own.space().offset(observer.at, other.at);
      if (!is_chased || squared_length(offset) == 0) return;
      const OrganismBlock& block = population.organisms.blocks()[other.block];
      result.recession =
          dot({block.vx[other.lane], block.vy[other.lane]}, offset) / std::sqrt(squared_length(offset));
    };
    if (has_guesses && guesses[i].is_sure) {
      const IndexEntry* guess = guesses[i].nearest;
      if (guess == nullptr) continue;
      if (habitat == nullptr || habitat->is_clear(observer.at, guess->at)) {
        note(first.population(), *guess);
        continue;
      }
    }
    NearestOrganism nearest({observer.at, &own.population(), {observer.block, observer.lane}}, habitat,
                            priorities_, kernel_);
    for (const std::size_t other : species) nearest.look_among(species_[other].index, observer.sight);
    if (nearest.found() != nullptr) note(nearest.population(), *nearest.found());
  }
}

void Sensing::look_around(std::size_t job) {
  const auto [species, part] = jobs_[job];
  OfSpecies& it = species_[species];
  const SpeciesPlan& plan = plans_[species];
  const std::size_t first = part * observers_per_job(it.index);
  const std::size_t end = std::min(first + observers_per_job(it.index), it.index.entries().size());
  if (plan.senses.kin) sense_kin_(it.index, life_.habitat(), first, end, it.kin);
  const auto observers = it.index.entries().subspan(first, end - first);
  if (plan.sees_prey()) meet(it.index, observers, plan.eats.species, plan.policy == Policy::forage, it.prey);
  if (plan.sees_enemies()) meet(it.index, observers, plan.flees.species, false, it.enemies);
}

void Sensing::perceive(const SpeciesBlock& block, Percepts& percepts) const {
  const SpeciesPlan& plan = plans_[block.population->index];
  const Senses& senses = plan.senses;
  OrganismBlock& own = block.organisms();
  if (!senses.kin && (senses.whiskers || plan.policy == Policy::brain))
    face_(own.count, own.heading, percepts.ahead);
  if (senses.meal) {
    see_meals(block, percepts);
  } else if (plan.eats.food && life_.food.store.size() > 0) {
    // Eating relies on the cache of targets, which looking keeps true.
    Column<double> reach;
    std::fill_n(reach.begin(), padded_count(own.count), block.rules().reach);
    food_kernels_.look(life_.food_search(), own.positions(), reach, own.targets);
  }
  if (senses.threat) see_threats(block, percepts.threat);
  if (senses.kin) see_kin(block, percepts);
  if (senses.whiskers)
    whiskers::feel(block.rules().space(), life_.habitat(), own.positions(), percepts.ahead,
                   block.traits().sight, percepts.wall, percepts.harm);
}

void Sensing::see_food(const SpeciesBlock& block, Sightings& meal) const {
  OrganismBlock& own = block.organisms();
  const Positions positions = own.positions();
  const Reads sight = block.traits().sight;
  const FoodSearch food = life_.food_search();
  food_kernels_.offsets(positions, sight, own.targets,
                        food_kernels_.look(food, positions, sight, own.targets), meal);
  const Space space = block.rules().space();
  for (std::size_t lane = 0; space.wraps && lane < own.count; ++lane) {
    const double radius = std::min(sight[lane], std::sqrt(meal.distance[lane]));
    space.for_each_copy(positions[lane], space.padded(radius),
                        [&](Point copy, int /*columns*/, int /*rows*/) {
                          if (const Slot slot = food.nearest(copy, radius); slot != no_slot)
                            meal.offer(lane, offset_between(copy, food.store.position(slot)));
                        });
  }
}

void Sensing::see_cells(const SpeciesBlock& block, const Targets& targets, Sightings& sightings) const {
  if (!targets.cells) return;
  const Positions positions = block.organisms().positions();
  Column<CellCoord> cells;
  nearest_cell_({*targets.cells, positions, nullptr, block.traits().sight, priorities_}, cells)
      .for_each(
          [&](std::size_t lane) { sightings.offer(lane, Habitat::offset_to(cells[lane], positions[lane])); });
}

void Sensing::see_meals(const SpeciesBlock& block, Percepts& percepts) const {
  const SpeciesPlan& plan = plans_[block.population->index];
  const OfSpecies& it = species_[block.population->index];
  const std::size_t count = block.organisms().count;
  if (plan.eats.food && life_.food.store.size() > 0) {
    see_food(block, percepts.meal);
  } else {
    percepts.meal.clear(count);
  }
  see_cells(block, plan.eats, percepts.meal);
  percepts.has_recession = plan.hunts();
  if (!plan.hunts()) return;
  std::fill_n(percepts.meal_recession.begin(), padded_count(count), 0);
  for (const Encounter& prey : block.organisms().used(it.prey[block.index])) {
    if (percepts.meal.offer(prey.lane, prey.offset)) percepts.meal_recession[prey.lane] = prey.recession;
  }
}

void Sensing::see_threats(const SpeciesBlock& block, Sightings& threat) const {
  const SpeciesPlan& plan = plans_[block.population->index];
  const OfSpecies& it = species_[block.population->index];
  threat.clear(block.organisms().count);
  see_cells(block, plan.flees, threat);
  if (!plan.sees_enemies()) return;
  for (const Encounter& enemy : block.organisms().used(it.enemies[block.index]))
    threat.offer(enemy.lane, enemy.offset);
}

void Sensing::see_kin(const SpeciesBlock& block, Percepts& percepts) const {
  const OfSpecies& it = species_[block.population->index];
  const double step = it.index.lattice().step();
  const std::size_t count = block.organisms().count;
  // By lane first, so that the rest is vector code.
  Column<kin::Sums> by_lane;
  for (const kin::Sums& sums : block.organisms().used(it.kin[block.index])) by_lane[sums.lane] = sums;
  for (std::size_t lane = 0; lane < count; ++lane) {
    const kin::Sums& sums = by_lane[lane];
    const double each = 1 / std::max<double>(sums.count, 1);
    const auto mean = [&](double x, double y, double unit) {
      return Point{x * (each * unit), y * (each * unit)};
    };
    percepts.kin_count[lane] = sums.count;
    percepts.center.set(lane, mean(sums.center_x, sums.center_y, step));
    percepts.crowding.set(lane, mean(sums.crowding_x, sums.crowding_y, step));
    percepts.kin_ahead.set(lane, mean(sums.ahead_x, sums.ahead_y, 1 / Lattice::steps_per_heading));
  }
  std::copy_n(it.ahead[block.index].x.begin(), padded_count(count), percepts.ahead.x.begin());
  std::copy_n(it.ahead[block.index].y.begin(), padded_count(count), percepts.ahead.y.begin());
  clear_padding(percepts.kin_count, count);
  for (Vectors* vectors : {&percepts.center, &percepts.crowding, &percepts.kin_ahead}) {
    clear_padding(vectors->x, count);
    clear_padding(vectors->y, count);
  }
}

std::uint64_t Sensing::held_bytes() const {
  std::uint64_t bytes = resident_bytes_of(jobs_);
  for (const OfSpecies& it : species_)
    bytes += it.index.held_bytes() + resident_bytes_of(it.ahead, it.kin, it.prey, it.enemies);
  return bytes;
}

}  // namespace loam
