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

// These add a fault for a key that is above its cap, for a rectangle that leaves the world, for a name that
// does not fit into a dotted key or a typed list, and for a world that is not made of cells though `what`
// needs that.
void check_at_most(const std::string& key, double value, const std::string& cap_key, double cap,
                   Faults& faults);
void check_fits(const std::string& table, std::string_view what, const Region& rectangle,
                const Settings& settings, Faults& faults);
void check_name(const std::string& table, const std::string& name, Faults& faults);
void check_whole_sides(std::string_view what, const Settings& settings, Faults& faults);

Region region_of(const auto& fill) {
  return {1.0 * fill.x, 1.0 * fill.y, 1.0 * fill.width, 1.0 * fill.height};
}

void check_terrain(const Settings& settings, Faults& faults);
// Gives each material that has none a glyph of its own, from its name where it can.
void assign_glyphs(std::vector<Material>& materials);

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
