#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "core/function_ref.hpp"
#include "loam/settings.hpp"
#include "loam/snapshot.hpp"

namespace loam {

// It is empty for nobody.
inline std::string id_field(EntityId id) { return id == no_entity ? "" : std::to_string(id); }

// Those CSV fields of an organism that depend on its world's settings.
class OrganismFields {
 public:
  explicit OrganismFields(const Settings& settings);

  // Empty in a world without species.
  const std::string& species(std::size_t index) const { return species_[index].name; }

  // Rules add `mate` and each name of state to the end of a row. Each field follows a comma.
  std::string names_from_rules() const;
  // `state_at` takes a place in the `state` of that species.
  void add_from_rules(std::string& row, std::size_t species, EntityId mate,
                      FunctionRef<double(std::size_t)> state_at) const;

 private:
  struct OfSpecies {
    std::string name;
    std::vector<std::optional<std::size_t>> places;  // Of each column, if it has that.
  };

  bool has_rules_;
  std::vector<StateColumn> columns_;
  std::vector<OfSpecies> species_;
};

}  // namespace loam
