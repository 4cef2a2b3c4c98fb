#include "sim/organisms/sensing.hpp"

#include <cmath>

#include "sim/organisms/senses/nearest.hpp"
#include "sim/organisms/senses/whiskers.hpp"

namespace loam {
namespace {

// Observers share their candidates in groups of 16.
std::size_t observers_per_job(const PlaceIndex& index) {
  return std::clamp<std::size_t>(padded_count(index.entries().size() / 512), 48, 512);
}

}  // namespace

Sensing::Sensing(Life& life, std::span<const Niche> niches, KernelChoice choice)
    : life_(life),
      niches_(niches),
      kernel_(choice.kernel),
      look_for_food_(perception::look(choice)),
      nearest_cell_(cell_search::nearest(choice)),
      sense_kin_(kin::sense(choice)),
      face_(bearings::face(choice)) {
  for (const Population& it : life.populations) {
    const Niche& niche = niches[it.index];
    const auto lattice =
        niche.senses.kin ? std::optional(Lattice(it.rules.space(), it.rules.founder.sight)) : std::nullopt;
    species_.push_back({PlaceIndex(it, lattice), niche.sees_others()});
    has_observers_ = has_observers_ || niche.sees_others();
  }
  for (const Population& seeker : life.populations) {
    const auto seek = [&](const Kinds& kinds, bool before_moving) {
      for (const std::size_t species : kinds.species) {
        OfSpecies& sought = species_[species];
        sought.is_placed = sought.is_placed || before_moving;
        sought.sought_within = std::min(sought.sought_within, seeker.rules.founder.sight);
      }
    };
    const Niche& niche = niches[seeker.index];
    seek(niche.eats, niche.sees_prey());
    if (niche.sees_enemies()) seek(niche.flees, true);
  }
}

// Kin are all within a sight. The nearest of a species is mostly within the usual gap between its members.
double Sensing::strip_height(std::size_t species) const {
  const Population& it = life_.populations[species];
  if (niches_[species].senses.kin) return it.typical_sight();
  const double gap =
      std::sqrt(it.rules.width * it.rules.height / static_cast<double>(it.organisms.size() + 1));
  return std::min(1.5 * gap, 2 * species_[species].sought_within);
}

void Sensing::begin_tick() {
  lots_ = life_.lots();
  for (std::size_t species = 0; species < species_.size(); ++species) {
    OfSpecies& it = species_[species];
    const Niche& niche = niches_[species];
    if (!it.is_placed && !niche.is_hunted) continue;
    it.index.plan(strip_height(species));
    const std::size_t blocks = life_.populations[species].organisms.blocks().size();
    if (niche.senses.kin) {
      it.ahead.resize(blocks);
      it.kin.resize(blocks);
    }
    if (niche.sees_prey()) it.prey.resize(blocks);
    if (niche.sees_enemies()) it.enemies.resize(blocks);
  }
}

jobs::TaskGraph::Node Sensing::add_phases(jobs::TaskGraph& graph, jobs::TaskGraph::Node last,
                                          const List<Troop>& troops) {
  if (!has_observers_) return last;
  last = graph.parallel(
      "post places", last, [&] { return troops.size(); }, [&](auto job) { post(troops[job]); });
  last = graph.parallel("sort by place", last, [&] { return plan_sorting(); }, [&](auto job) { sort(job); });
  return graph.parallel(
      "sense others", last, [&] { return plan_looking(); }, [&](auto job) { look_around(job); });
}

void Sensing::post(const Troop& troop) {
  const std::size_t species = troop.population->index;
  if (!species_[species].is_placed) return;
  Vectors* ahead = niches_[species].senses.kin ? &species_[species].ahead[troop.index] : nullptr;
  if (ahead) face_(troop.block().count, troop.block().heading, *ahead);
  species_[species].index.post(troop.index, ahead);
}

void Sensing::post_prey(const Troop& troop) {
  const std::size_t species = troop.population->index;
  if (niches_[species].is_hunted) species_[species].index.post(troop.index, nullptr);
}

template <class Count>
std::size_t Sensing::plan(Count parts_of) {
  jobs_.clear();
  for (std::size_t species = 0; species < species_.size(); ++species) {
    for (std::size_t part = 0, parts = parts_of(species_[species], niches_[species]); part < parts; ++part)
      jobs_.push_back({species, part});
  }
  return jobs_.size();
}

std::size_t Sensing::plan_sorting() {
  return plan(
      [](const OfSpecies& it, const Niche& /*niche*/) { return it.is_placed ? it.index.band_count() : 0; });
}

std::size_t Sensing::plan_sorting_prey() {
  return plan(
      [](const OfSpecies& it, const Niche& niche) { return niche.is_hunted ? it.index.band_count() : 0; });
}

void Sensing::sort(std::size_t job) { species_[jobs_[job].species].index.sort_band(jobs_[job].part); }

std::size_t Sensing::plan_looking() {
  return plan([](const OfSpecies& it, const Niche& niche) {
    return niche.sees_others()
               ? (it.index.entries().size() + observers_per_job(it.index) - 1) / observers_per_job(it.index)
               : 0;
  });
}

Sensing::Encounter Sensing::meet(const Population& population, const Placed& observer,
                                 std::span<const std::size_t> species, bool is_chased) const {
  NearestOrganism nearest({observer.at, &population, {observer.block, observer.lane}}, life_.habitat(), lots_,
                          kernel_);
  for (const std::size_t other : species) nearest.look_among(species_[other].index, observer.sight);
  if (nearest.found() == nullptr) return {nowhere, 0, observer.lane};
  const Point offset = nearest.offset();
  if (!is_chased || squared_length(offset) == 0) return {offset, 0, observer.lane};
  const OrganismBlock& block = nearest.population().organisms.blocks()[nearest.found()->block];
  const std::size_t lane = nearest.found()->lane;
  return {offset, (block.vx[lane] * offset.x + block.vy[lane] * offset.y) / std::sqrt(squared_length(offset)),
          observer.lane};
}

void Sensing::look_around(std::size_t job) {
  const auto [species, part] = jobs_[job];
  OfSpecies& it = species_[species];
  const Niche& niche = niches_[species];
  const std::size_t first = part * observers_per_job(it.index);
  const std::size_t end = std::min(first + observers_per_job(it.index), it.index.entries().size());
  if (niche.senses.kin) sense_kin_(it.index, life_.habitat(), first, end, it.kin);
  const auto meet_each = [&](const Kinds& kinds, bool is_chased, std::span<Column<Encounter>> results) {
    for (const Placed& observer : it.index.entries().subspan(first, end - first))
      results[observer.block][observer.place] =
          meet(it.index.population(), observer, kinds.species, is_chased);
  };
  if (niche.sees_prey()) meet_each(niche.eats, niche.mind == Mind::forager, it.prey);
  if (niche.sees_enemies()) meet_each(niche.flees, false, it.enemies);
}

void Sensing::perceive(const Troop& troop, Percepts& percepts) const {
  const Niche& niche = niches_[troop.population->index];
  const Senses& senses = niche.senses;
  OrganismBlock& block = troop.block();
  if (!senses.kin && (senses.whiskers || niche.mind == Mind::brain))
    face_(block.count, block.heading, percepts.ahead);
  if (senses.meal) {
    see_meals(troop, percepts);
  } else if (niche.eats.food && life_.food.store.size() > 0) {
    // Eating relies on the cache of targets, which looking keeps true.
    Column<double> reach;
    reach.fill(troop.rules().reach);
    look_for_food_(life_.food_search(), block.positions(), reach, block.targets);
  }
  if (senses.threat) see_threats(troop, percepts.threat);
  if (senses.kin) see_kin(troop, percepts);
  if (senses.whiskers)
    whiskers::feel(troop.rules().space(), life_.habitat(), block.positions(), percepts.ahead,
                   troop.traits().sight, percepts.wall, percepts.harm);
}

void Sensing::see_food(const Troop& troop, Sightings& meal) const {
  OrganismBlock& block = troop.block();
  const Positions positions = block.positions();
  const Reads sight = troop.traits().sight;
  const FoodSearch food = life_.food_search();
  look_for_food_(food, positions, sight, block.targets).for_each([&](std::size_t lane) {
    meal.offer(lane,
               {block.targets.food_x[lane] - block.x[lane], block.targets.food_y[lane] - block.y[lane]});
  });
  const Space space = troop.rules().space();
  for (std::size_t lane = 0; space.wraps && lane < block.count; ++lane) {
    const double radius = std::min(sight[lane], std::sqrt(meal.distance[lane]));
    food.for_each_over_an_edge(space, positions[lane], radius,
                               [&](Slot /*slot*/, Point offset) { meal.offer(lane, offset); });
  }
}

void Sensing::see_cells(const Troop& troop, const Kinds& kinds, Sightings& sightings) const {
  if (!kinds.cells) return;
  const Positions positions = troop.block().positions();
  Column<CellCoord> cells;
  nearest_cell_(*kinds.cells, positions, troop.traits().sight, lots_, cells).for_each([&](std::size_t lane) {
    sightings.offer(lane, Habitat::offset_to(cells[lane], positions[lane]));
  });
}

void Sensing::see_meals(const Troop& troop, Percepts& percepts) const {
  const Niche& niche = niches_[troop.population->index];
  const OfSpecies& it = species_[troop.population->index];
  const std::size_t count = troop.block().count;
  percepts.meal.clear(count);
  std::fill_n(percepts.meal_recession.begin(), padded_count(count), 0);
  if (niche.eats.food && life_.food.store.size() > 0) see_food(troop, percepts.meal);
  see_cells(troop, niche.eats, percepts.meal);
  if (!niche.hunts()) return;
  for (const Encounter& prey : troop.block().used(it.prey[troop.index])) {
    if (percepts.meal.offer(prey.lane, prey.offset)) percepts.meal_recession[prey.lane] = prey.recession;
  }
}

void Sensing::see_threats(const Troop& troop, Sightings& threat) const {
  const Niche& niche = niches_[troop.population->index];
  const OfSpecies& it = species_[troop.population->index];
  threat.clear(troop.block().count);
  see_cells(troop, niche.flees, threat);
  if (!niche.sees_enemies()) return;
  for (const Encounter& enemy : troop.block().used(it.enemies[troop.index]))
    threat.offer(enemy.lane, enemy.offset);
}

void Sensing::see_kin(const Troop& troop, Percepts& percepts) const {
  const OfSpecies& it = species_[troop.population->index];
  const double step = it.index.lattice().step();
  for (const kin::Sums& sums : troop.block().used(it.kin[troop.index])) {
    const double each = 1 / std::max<double>(sums.count, 1);
    const auto mean = [&](double x, double y, double unit) {
      return Point{x * (each * unit), y * (each * unit)};
    };
    percepts.kin_count[sums.lane] = sums.count;
    percepts.center.set(sums.lane, mean(sums.center_x, sums.center_y, step));
    percepts.crowding.set(sums.lane, mean(sums.crowding_x, sums.crowding_y, step));
    percepts.kin_ahead.set(sums.lane, mean(sums.ahead_x, sums.ahead_y, 1 / Lattice::steps_per_heading));
  }
  const std::size_t count = troop.block().count;
  std::copy_n(it.ahead[troop.index].x.begin(), padded_count(count), percepts.ahead.x.begin());
  std::copy_n(it.ahead[troop.index].y.begin(), padded_count(count), percepts.ahead.y.begin());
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
