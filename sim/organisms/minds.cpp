#include "sim/organisms/minds.hpp"

#include <cmath>

#include "sim/organisms/systems/decision.hpp"

namespace loam {
namespace {

// Holds vectors as a controller is told them.
class Polars {
 public:
  Polars(const OrganismBlock& block, bearings::Measure* measure) : block_(block), measure_(measure) {}

  Polar of(const Vectors& vectors) {
    auto& [length, bearing] = columns_[used_++];
    measure_(block_.count, block_.heading, vectors, bearing);
    for (std::size_t lane = 0; lane < block_.count; ++lane)
      length[lane] = std::sqrt(squared_length(vectors[lane]));
    return {block_.used(length), block_.used(bearing)};
  }

  Polar of(const Sightings& sightings) {
    auto& [length, bearing] = columns_[used_++];
    measure_(block_.count, block_.heading, sightings.offset, bearing);
    for (std::size_t lane = 0; lane < block_.count; ++lane) {
      const bool sees = sightings.distance[lane] != out_of_sight;
      const double seen_bearing = bearing[lane];
      length[lane] = std::sqrt(sightings.distance[lane]);
      bearing[lane] = sees ? seen_bearing : 0;
    }
    return {block_.used(length), block_.used(bearing)};
  }

 private:
  const OrganismBlock& block_;
  bearings::Measure* measure_;
  std::size_t used_ = 0;
  std::array<std::array<Column<double>, 2>, 5> columns_;  // A meal, a threat and three of kin.
};

}  // namespace

Minds::Minds(KernelChoice choice, const std::optional<Controller>& controller)
    : controller_(controller),
      forage_(steering::forage(choice)),
      flock_(steering::flock(choice)),
      think_(brain::think(choice)),
      measure_(bearings::measure(choice)) {}

void Minds::decide(const Troop& troop, const Niche& niche, std::uint64_t tick, const Percepts& percepts,
                   Writes turn, Writes thrust) const {
  OrganismBlock& it = troop.block();
  const Rules& rules = troop.rules();
  const steering::Selves selves{it.count, it.heading, troop.traits()};
  switch (niche.mind) {
    case Mind::forager:
      forage_(rules.dt, selves, percepts, niche.senses.threat, turn, thrust);
      steering::wander(rules.dt, rules.dice(LifePurpose::wander, tick), it.used(it.id), selves.traits,
                       percepts, niche.senses.threat, it.heading, thrust);
      break;
    case Mind::flocker:
      flock_(troop.population->species.flock, selves, percepts, niche.senses.threat, turn, thrust);
      break;
    case Mind::brain:
      think_(rules, troop.population->genome, {it.count, selves.traits, it.energy, troop.genomes()}, percepts,
             turn, thrust);
      break;
    case Mind::controller:
      brief(troop, niche.senses, tick, percepts, [&](const Perception& seen) {
        decision::ask(*controller_, rules.seed, seen, {it.used(turn), it.used(thrust)});
      });
      break;
    case Mind::orders:
      decision::obey(*troop.population->orders, troop.index, {it.used(turn), it.used(thrust)});
      break;
  }
  clear_padding(turn, it.count);
  clear_padding(thrust, it.count);
}

void Minds::brief(const Troop& troop, const Senses& senses, std::uint64_t tick, const Percepts& percepts,
                  FunctionRef<void(const Perception&)> listen) const {
  const OrganismBlock& it = troop.block();
  Perception seen = decision::introspect(troop, tick);
  Polars polars(it, measure_);
  if (senses.meal) {
    const Polar meal = polars.of(percepts.meal);
    seen.food_distance = meal.length;
    seen.food_bearing = meal.bearing;
  }
  if (senses.threat) seen.threat = polars.of(percepts.threat);
  if (senses.kin)
    seen.kin = {it.used(percepts.kin_count), polars.of(percepts.center), polars.of(percepts.crowding),
                polars.of(percepts.kin_ahead)};
  if (senses.whiskers) {
    const auto told = [&](const WhiskerColumns& columns) {
      return Whiskers{it.used(columns[0]), it.used(columns[1]), it.used(columns[2])};
    };
    seen.wall = told(percepts.wall);
    seen.harm = told(percepts.harm);
  }
  listen(seen);
}

}  // namespace loam
