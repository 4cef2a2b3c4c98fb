#include "sim/organisms/stores/population.hpp"

#include <algorithm>

namespace loam {

Population::Population(const Settings& settings, const Species& own, std::size_t place, BlockSizes sizes)
    : species(own),
      index(static_cast<std::uint8_t>(place)),
      rules(settings, own),
      genome(own, has_terrain(settings)),
      organisms(sizes, genome.size()),
      do_traits_matter_(own.reproduction.enabled && !own.reproduction.neutral && !own.fixed_traits) {
  for_each_trait([](const char* /*name*/, double trait, Column<double>& column) { column.fill(trait); },
                 rules.founder, founders_);
  if (own.reproduction.enabled) organisms.keep_ancestry();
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

RowRef Population::admit(const OrganismRow& organism) {
  if (organism.published().traits != rules.founder && !rules.is_neutral()) do_traits_matter_ = true;
  return organisms.append(organism);
}

}  // namespace loam
