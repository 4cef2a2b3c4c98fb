// What World shows and takes of users' rules: state, parameters and measures.

#include <fmt/format.h>

#include "core/float_mode.hpp"
#include "loam/world.hpp"
#include "sim/organisms/stages/measures.hpp"
#include "sim/settings/named.hpp"
#include "sim/simulation.hpp"

namespace loam {
// Computes all measures between two ticks.
class MeasureQuery {
 public:
  explicit MeasureQuery(Simulation& it)
      : measures_(it.settings, it.rulebook, it.life.get(), *it.grid, {it.options.kernel, it.isa},
                  it.executor.threads(), false),
        graph_(it.executor) {
    measures_.add_phases(graph_, {}, [&] { return it.clock.tick; });
  }

  const std::vector<double>& compute(bool shared) {
    graph_.run(shared);
    return measures_.values();
  }

 private:
  Measures measures_;
  jobs::TaskGraph graph_;
};

std::vector<std::optional<double>> World::measures() const {
  std::vector<std::optional<double>> values;
  if (settings().measures.empty()) return values;
  simulation_->require_whole();
  const DefaultFloatMode mode;
  std::shared_ptr<MeasureQuery>& query = simulation_->measure_query;
  if (!query) query = std::make_shared<MeasureQuery>(*simulation_);
  for (const double it : query->compute(simulation_->shares()))
    values.push_back(std::isnan(it) ? std::nullopt : std::optional(it));
  return values;
}

std::vector<StateColumn> World::state() const {
  std::vector<StateColumn> columns = state_columns(settings());
  if (columns.empty()) return columns;
  const Life& life = *simulation_->life;
  for (StateColumn& it : columns) it.values.resize(life.population());
  std::size_t row = 0;
  life.for_each_row([&](const Population& population, RowRef ref) {
    for (std::size_t i = 0; i < population.species.state.size(); ++i)
      columns[population.code.stored[i] - variables::first_state].values[row] = population.state(ref, i);
    ++row;
  });
  return columns;
}

std::vector<StateColumn> World::state_of(std::string_view species) const {
  const std::size_t index = index_of(species);
  const Population& population = simulation_->life->populations[index];
  std::vector<StateColumn> columns;
  for (const StateVariable& variable : population.species.state) {
    std::vector<double> values;
    for (std::size_t block = 0; const OrganismBlock& it : population.organisms.blocks())
      std::copy_n(population.organisms.states(block++)[columns.size()], it.count, std::back_inserter(values));
    columns.push_back({variable.name, variable.is_boolean, std::uint64_t{1} << index, std::move(values)});
  }
  return columns;
}

void World::set_state(std::string_view species, std::string_view name, std::span<const double> values) {
  Population& population = simulation_->require_life().populations[index_of(species)];
  const std::string& owner = population.species.name;
  const std::size_t column =
      index_named(name, population.species.state, owner.empty() ? "this world" : owner, "state");
  check_numbers(name, values, population);
  for (std::size_t block = 0; const OrganismBlock& it : population.organisms.blocks()) {
    std::ranges::transform(values.first(it.count), population.organisms.states(block++)[column],
                           [](double value) { return value + 0.0; });
    values = values.subspan(it.count);
  }
}

void World::set_parameter(std::string_view name, double value) {
  simulation_->require_whole();
  const std::size_t index = index_named(name, settings().params, "this world", "parameter");
  if (!std::isfinite(value)) throw InputError(fmt::format("params.{} must be finite, not {}", name, value));
  // Frames share the settings, and never change.
  auto changed = std::make_shared<Settings>(settings());
  simulation_->rulebook.parameters[index] = changed->params[index].value = value + 0.0;
  simulation_->present_settings = std::move(changed);
}

}  // namespace loam
