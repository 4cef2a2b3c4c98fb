#include "sim/organisms/stores/population.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "loam/error.hpp"

namespace loam {
namespace {

// A product with 0 is 0 for every finite number, and this sum has no branch.
bool are_finite(std::span<const double> numbers) {
  std::array<double, 4> sums{};
  for (; numbers.size() >= sums.size(); numbers = numbers.subspan(sums.size())) {
    for (std::size_t i = 0; i < sums.size(); ++i) sums[i] += numbers[i] * 0;
  }
  for (const double number : numbers) sums[0] += number * 0;
  return sums == decltype(sums){};
}

}  // namespace

Population::Population(const Settings& settings, const Species& own, const SpeciesCode& own_code,
                       std::size_t place, BlockSizes sizes)
    : species(own),
      code(own_code),
      index(static_cast<std::uint8_t>(place)),
      rules(settings, own),
      genome(own, has_terrain(settings)),
      organisms(sizes, genome.size(), code.stored.size(), eats_food),
      do_traits_matter_(!rules.is_neutral() &&
                        (code.assigns_traits || (own.reproduction.enabled && !own.fixed_traits))) {
  for_each_trait([](const char* /*name*/, double trait, Column<double>& column) { column.fill(trait); },
                 rules.founder, founders_);
  if (own.reproduction.enabled || code.spawns) organisms.keep_ancestry();
}

// An average over some of the youngest will do.
double Population::typical_sight() const {
  constexpr std::size_t sample = 64;
  const auto blocks = organisms.blocks();
  if (!do_traits_matter_ || blocks.empty()) return rules.founder.sight;
  const OrganismBlock& young = blocks[blocks.size() - std::min<std::size_t>(blocks.size(), 2)];
  double sum = rules.founder.sight;
  const std::size_t count = std::min(young.count, sample);
  for (const double sight : young.used(young.sight).last(count)) sum += sight;
  return 1.3 * sum / static_cast<double>(count + 1);
}

OrganismRow Population::founder() const {
  OrganismRow row{.energy = rules.organisms.initial_energy, .species = index};
  row.set_traits(rules.founder);
  return row;
}

std::vector<double> Population::first_state() const {
  std::vector<double> values(code.saved, species.catch_chance);
  std::ranges::transform(species.state, values.begin(), &StateVariable::initial);
  return values;
}

RowRef Population::admit(const OrganismRow& organism) {
  if (organism.published().traits != rules.founder && !rules.is_neutral()) do_traits_matter_ = true;
  return organisms.append(organism);
}

void check_numbers(std::string_view name, std::span<const double> numbers, const Population& population) {
  const std::string& species = population.species.name;
  if (numbers.size() != population.organisms.size()) {
    throw InputError(fmt::format("{} has {} numbers, and there are {} organisms{}", name, numbers.size(),
                                 population.organisms.size(),
                                 species.empty() ? "" : " of the species " + species));
  }
  if (are_finite(numbers)) return;
  const auto bad = std::ranges::find_if(numbers, [](double it) { return !std::isfinite(it); });
  throw InputError(fmt::format("{}[{}] is {}, and must be finite", name, bad - numbers.begin(), *bad));
}

}  // namespace loam
