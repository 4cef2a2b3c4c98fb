#pragma once

#include <optional>
#include <string>
#include <vector>

#include "loam/settings.hpp"
#include "sim/settings/faults.hpp"
#include "sim/settings/key.hpp"

namespace loam {

// The names that keys may refer to.
class MaterialNames {
 public:
  explicit MaterialNames(const Settings& settings);

  // A message if the key names a material that the world lacks.
  std::optional<std::string> fault_of(const Key& key) const;
  std::optional<std::string> fault_of(const std::string& name) const;

 private:
  std::vector<std::string> names_;
};

// Of what is allowed, but hardly meant.
std::vector<std::string> warnings_of(const Settings& settings);

// The name of a material or a species has to fit into a dotted key and a list typed on a command line.
void check_name(const std::string& table, const std::string& name, Faults& faults);

// The rules that relate materials and reactions to each other.
void check_matter(const Matter& matter, Faults& faults);

// Gives each material that has none a glyph of its own, from its name where it can.
void assign_glyphs(std::vector<Material>& materials);

// Whether they are between the same two materials, in either order.
bool same_pair(const Reaction& one, const Reaction& other);

}  // namespace loam
