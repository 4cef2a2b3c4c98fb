#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "sim/organisms/stores/organism_store.hpp"
#include "sim/organisms/stores/rules.hpp"
#include "sim/organisms/stores/totals.hpp"
#include "sim/settings/rulebook.hpp"
#include "sim/settings/species.hpp"

namespace loam {

// A turn and a thrust for each organism of a species, by ascending id.
struct StandingOrders {
  std::span<const double> turn, thrust;
  std::vector<std::size_t> first_rows;  // Of each block.
  std::vector<EntityId> ids;            // Of all, where rules may remove some before they obey.
};

// The organisms of one species. A world without species has one of these.
class Population {
 public:
  Population(const Settings& settings, const Species& own, const SpeciesCode& own_code, std::size_t place,
             BlockSizes sizes);

  // The traits by which a block acts and pays.
  TraitColumns traits_of(const OrganismBlock& block) const {
    if (do_traits_matter_) return block.traits();
    return {founders_.speed, founders_.sight, founders_.turn_rate, founders_.wander};
  }
  // Roughly, and on the generous side. It suits an index to the population.
  double typical_sight() const;
  std::uint64_t vacancies() const { return *rules.organisms.max_count - organisms.size(); }

  // As the settings describe it, without an id, a place or a heading.
  OrganismRow founder() const;
  // What is saved of the variables of `code`, as a founder has them before its `start`.
  std::vector<double> first_state() const;
  double state(RowRef ref, std::size_t column) const { return organisms.states(ref.block)[column][ref.lane]; }
  // For one that was not born here. Its genome, state and ancestry are left to the caller.
  RowRef admit(const OrganismRow& organism);

  const Species species;
  const SpeciesCode& code;
  const std::uint8_t index;  // Among the settings' species.
  const bool eats_food = is_listed(species.eats, food_name);
  const Rules rules;
  const GenomeLayout genome;
  OrganismStore organisms;
  SpeciesTotals totals;                  // Only in a world with species.
  std::optional<StandingOrders> orders;  // Only during a tick that has some.

 private:
  // While all have the founders' traits, or must act as if they had, every block reads these.
  struct alignas(64) {
    Column<double> speed, sight, turn_rate, wander;
  } founders_{};
  bool do_traits_matter_;
};

// Throws InputError unless there is a finite number for each of its organisms.
void check_numbers(std::string_view name, std::span<const double> numbers, const Population& population);

// One block of one species, as a job knows it.
struct SpeciesBlock {
  Population* population;
  std::size_t index;  // Among its blocks.

  OrganismBlock& organisms() const { return population->organisms.blocks()[index]; }
  WritesGenomes genomes() const { return population->organisms.genomes(index); }
  TraitColumns traits() const { return population->traits_of(organisms()); }
  const Rules& rules() const { return population->rules; }
};

}  // namespace loam
