#include "outputs/organism_fields.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>

#include "outputs/figures.hpp"
#include "sim/settings/sections.hpp"
#include "sim/settings/species.hpp"

namespace loam {

OrganismFields::OrganismFields(const Settings& settings)
    : has_rules_(has_rules(settings)), columns_(state_columns(settings)) {
  if (!settings.life) return;
  for (const Species& it : inhabitants_of(*settings.life)) {
    OfSpecies& own = species_.emplace_back(OfSpecies{csv_field(it.name)});
    for (const StateColumn& column : columns_) {
      const auto found = std::ranges::find(it.state, column.name, &StateVariable::name);
      own.places.emplace_back();
      if (found != it.state.end()) own.places.back() = found - it.state.begin();
    }
  }
}

std::string OrganismFields::names_from_rules() const {
  std::string names = has_rules_ ? ",mate" : "";
  for (const StateColumn& it : columns_) names += ',' + csv_field(it.name);
  return names;
}

void OrganismFields::add_from_rules(std::string& row, std::size_t species, EntityId mate,
                                    FunctionRef<double(std::size_t)> state_at) const {
  if (has_rules_) (row += ',') += id_field(mate);
  for (std::size_t column = 0; column < columns_.size(); ++column) {
    row += ',';
    const std::optional<std::size_t> place = species_[species].places[column];
    if (!place) continue;
    if (columns_[column].is_boolean) {
      row += state_at(*place) != 0 ? "true" : "false";
    } else {
      fmt::format_to(std::back_inserter(row), "{}", state_at(*place));
    }
  }
}

}  // namespace loam
