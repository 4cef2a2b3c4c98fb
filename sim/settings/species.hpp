#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "core/function_ref.hpp"
#include "loam/controller.hpp"
#include "loam/settings.hpp"
#include "loam/snapshot.hpp"

// What follows from the settings of a species.
namespace loam {

// In a diet, the resources.
inline constexpr std::string_view food_name = "food";

inline bool is_listed(const std::vector<std::string>& names, std::string_view name) {
  return std::ranges::find(names, name) != names.end();
}

// Its species. A world without any has one, with no name, made of [organisms] and [reproduction].
std::vector<Species> inhabitants_of(const LifeSettings& life);

// As given, or the default for its initial_count.
std::uint64_t max_count_of(const OrganismSettings& organisms);

bool senses_kin(const Species& species);
// By dividing, or by spawn(). Its rules must have been checked.
bool can_breed(const Species& species);
// Each name of state once, without values.
std::vector<StateColumn> state_columns(const Settings& settings);

// A species of behavior "rules" has these values unless it gives its own, and inherits none of them.
Species as_a_blank(Species species);
bool is_key_of_a_blank(const Species& species, std::string_view key);

// Gives each species that has none a colour that no other has, and that shows on a dark background.
void assign_colors(std::vector<Species>& all, FunctionRef<bool(const Species&)> has_color);

// Its index, whatever the case. Throws InputError if there is none.
std::size_t species_named(std::string_view name, const Settings& settings);

// Beside its columns, an organism has a genome of 16-bit numbers:
//
//   | genes for a controller | its brain's weights | its brain's memory |
//
// The first two are its genes. A weight is a byte, since reading them is most of a brain's cost. So each
// number there holds two, with the earlier in its upper half.
struct GenomeLayout {
  // Of a brain: each vector is two, and comes with one more number. Each whisker is two.
  static constexpr std::size_t meal_inputs = 3, threat_inputs = 3, kin_inputs = 7, whisker_inputs = 6;
  static constexpr std::size_t most_inputs = meal_inputs + threat_inputs + kin_inputs + whisker_inputs + 1;

  GenomeLayout(const Species& species, bool has_terrain);

  std::size_t genes() const { return own_genes + weights; }
  std::size_t first_memory() const { return own_genes + (weights + 1) / 2; }
  std::size_t size() const { return first_memory() + hidden; }

  std::size_t own_genes = 0;
  // The rest is empty without a brain.
  Senses senses{.meal = false};
  bool senses_energy = false;
  std::size_t inputs = 0;
  std::size_t hidden = 0;
  std::size_t weights = 0;

  friend bool operator==(const GenomeLayout&, const GenomeLayout&) = default;
};

}  // namespace loam
