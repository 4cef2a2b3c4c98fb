#include "sim/organisms/starter.hpp"

#include <fmt/format.h>

#include "loam/error.hpp"
#include "sim/fields/grid_view.hpp"
#include "sim/language/evaluator.hpp"
#include "sim/organisms/stores/variables.hpp"
#include "sim/settings/rule_sources.hpp"

namespace loam {
namespace {

// Null for what cannot be assigned.
double* value_in(Founder& founder, const Population& population, std::uint32_t variable) {
  if (double* member = variables::member_of(founder.row, variable)) return member;
  const std::size_t column =
      std::ranges::find(population.code.stored, variable) - population.code.stored.begin();
  return column < founder.state.size() ? &founder.state[column] : nullptr;
}

class FounderAsSubject final : public language::Subject {
 public:
  FounderAsSubject(Founder& founder, const Population& population, const GridView& grid)
      : founder_(founder), population_(population), grid_(grid) {}

  double own(std::uint32_t variable) const override {
    if (const double* value = value_in(founder_, population_, variable)) return *value;
    if (variable == variables::id) return static_cast<double>(founder_.row.id);
    if (variable == variables::species) return population_.index;
    return variable == variables::catch_chance ? population_.species.catch_chance : 0;
  }

  double grid_at(std::uint32_t layer, double x, double y) const override { return grid_.at(layer, x, y); }

 private:
  Founder& founder_;
  const Population& population_;
  const GridView& grid_;
};

}  // namespace

Starter::Starter(const Life& life) : life_(life) {
  for (const Population& it : life.populations) {
    if (!it.species.exclusive) continue;
    if (!lattice_) lattice_.emplace(life.rules.width, life.rules.height);
    it.organisms.for_each([&](const OrganismRow& row) { lattice_->take({row.x, row.y}); });
  }
}

bool Starter::is_taken(const Population& population, Point place) const {
  return population.species.exclusive && lattice_->is_taken(Occupancy::center_at(place, life_.rules.space()));
}

void Starter::run_start(const Population& population, Founder& founder, int attempt) {
  const language::Program& start = population.code.start;
  life_.rulebook.set_globals(globals_, life_.clock.tick, life_.clock.dt,
                             life_.rules.dice(LifePurpose::start, life_.clock.tick).with(attempt));
  outputs_.resize(start.outputs());
  try {
    evaluate(start, globals_, FounderAsSubject(founder, population, life_.grid), outputs_);
  } catch (const language::Fault& fault) {
    throw SimulationError(failure_of(fault, start_of(population.species), life_.sources, life_.clock.tick,
                                     fmt::format("organism {}", founder.row.id)));
  }
  for (std::size_t i = 0; const std::uint32_t variable : start.assigned)
    variables::assign(population.rules, variable, {&outputs_[i++], 1},
                      value_in(founder, population, variable));
  founder.row.energy = std::max(founder.row.energy, 0.0);
}

Founder Starter::ready(const Population& population, OrganismRow row, FunctionRef<Point()> place_again) {
  constexpr int most_attempts = 1000;
  const auto stand = [&](OrganismRow& it, Point place) {
    if (population.species.exclusive) place = Occupancy::center_at(place, life_.rules.space());
    it.x = place.x;
    it.y = place.y;
  };
  for (int attempt = 0;; ++attempt) {
    stand(row, attempt == 0 ? Point{row.x, row.y} : place_again());
    Founder founder{row, population.first_state()};
    if (!population.code.start.statements.empty()) run_start(population, founder, attempt);

    const Point wanted{founder.row.x, founder.row.y};
    const std::optional<Point> place =
        wanted == Point{row.x, row.y} ? wanted : life_.landing_at(wanted, population.species);
    if (place && !is_taken(population, *place)) {
      stand(founder.row, *place);
      if (population.species.exclusive) lattice_->take({founder.row.x, founder.row.y});
      return founder;
    }
    if (attempt + 1 < most_attempts) continue;
    throw SimulationError(fmt::format(
        "{}: at tick {}, it finds no place for organism {} in {} tries; the last, ({}, {}), is {}",
        start_of(population.species).key, life_.clock.tick, row.id, most_attempts, wanted.x, wanted.y,
        place ? "taken" : "outside the world or in a wall"));
  }
}

}  // namespace loam
