#include "sim/organisms/stores/variables.hpp"

#include "core/exact_math.hpp"

namespace loam::variables {

double* column_of(const SpeciesBlock& block, std::uint32_t variable) {
  if (Column<double>* column = member_of(block.organisms(), variable)) return column->data();
  const std::vector<std::uint32_t>& stored = block.population->code.stored;
  const auto found = std::ranges::find(stored, variable);
  return found == stored.end() ? nullptr
                               : block.population->organisms.states(block.index)[found - stored.begin()];
}

double value_of(const SpeciesBlock& block, std::size_t lane, std::uint32_t variable) {
  if (const double* column = column_of(block, variable)) return column[lane];
  switch (variable) {
    case id: return static_cast<double>(block.organisms().id[lane]);
    case generation: return static_cast<double>(block.organisms().generation[lane]);
    case species: return block.population->index;
    case catch_chance: return block.population->species.catch_chance;
    default: return 0;
  }
}

const double* read(const SpeciesBlock& block, std::uint32_t variable, Column<double>& spare) {
  if (const double* column = column_of(block, variable)) return column;
  const OrganismBlock& it = block.organisms();
  if (variable == id || variable == generation) {
    std::ranges::transform(
        it.used(variable == id ? it.id : it.generation), spare.begin(),
        [](std::uint64_t whole) { return static_cast<double>(static_cast<std::int64_t>(whole)); });
  } else {
    std::fill_n(spare.begin(), it.count, value_of(block, 0, variable));
  }
  return spare.data();
}

void assign(const Rules& rules, std::uint32_t variable, std::span<const double> values, double* to) {
  constexpr double endless = std::numeric_limits<double>::infinity();
  const auto [low, high] = [&]() -> std::pair<double, double> {
    switch (variable) {
      case energy: return {-endless, rules.organisms.max_energy};
      case speed: return {0, rules.most_of(rules.founder.speed)};
      case sight: return {0, rules.most_of(rules.founder.sight)};
      case turn_rate: return {0, rules.most_of(rules.founder.turn_rate)};
      case wander: return {0, rules.most_of(rules.founder.wander)};
      case catch_chance: return {0, 1};
      default: return {-endless, endless};
    }
  }();
  // Adding 0 turns -0 into 0, which the hash takes it for.
  for (std::size_t i = 0; i < values.size(); ++i) to[i] = std::min(std::max(values[i], low), high) + 0.0;
  for (std::size_t i = 0; variable == heading && i < values.size(); ++i) {
    if (std::abs(to[i]) > exact::pi) to[i] = language::apply(language::Op::wrap_angle, to[i]) + 0.0;
  }
}

}  // namespace loam::variables
