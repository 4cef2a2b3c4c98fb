#pragma once

#include <optional>
#include <string>
#include <vector>

#include "loam/settings.hpp"
#include "sim/settings/faults.hpp"
#include "sim/settings/key.hpp"

namespace loam {

// With names in lower case, and every default and glyph filled in. Throws InputError with all faults.
Settings checked(Settings settings);

// The same for a fill that is painted into a world with these checked settings.
Fill checked(Fill fill, const Settings& settings);

// What these settings use that Evo's model lacks.
std::vector<std::string_view> keys_beyond_evo(const Settings& settings);

// Adds a fault if the list has more items than its limit.
void check_count(const std::string& list, std::size_t count, std::size_t limit, Faults& faults);

// Adds the faults, and puts names in lower case.
void check(Settings& settings, Faults& faults);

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

// Whether they are between the same two materials, in either order.
bool same_pair(const Reaction& one, const Reaction& other);

}  // namespace loam
