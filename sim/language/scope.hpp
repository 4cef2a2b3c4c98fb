#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "sim/language/program.hpp"

namespace loam::language {

struct Name {
  enum class Kind : std::uint8_t { constant, global, measure, variable, material, species, layer, cells };

  Kind kind;
  std::string_view what;    // For messages, such as "a parameter".
  std::uint32_t index = 0;  // Or for a constant:
  double number = 0;

  // Of a variable.
  enum class Access : std::uint8_t { own, shared, placed, assigned };  // Each allows more than the last.
  Access access = Access::own;
  SpeciesSet owners = ~SpeciesSet{0};
  std::string_view otherwise;  // Why another species cannot read it, unless it is state.
};

// What the names of a world's rules mean.
struct Scope {
  std::map<std::string, Name, std::less<>> names;
  std::vector<std::string> species;
  Geometry geometry;
  bool has_terrain = false;
  std::vector<std::string> fields;
  std::uint32_t globals = 0;
};

// Whose text it is, and when it runs.
struct Author {
  std::size_t species = 0;
  bool is_exclusive = false;
  bool is_start = false;
  bool is_cell = false;
};

// Each throws Fault for the first mistake.
Program check_rules(std::string_view text, const Scope& scope, const Author& author);
MeasureProgram check_measure(std::string_view text, const Scope& scope);

// The functions and actions.
const std::vector<std::string>& function_names();

}  // namespace loam::language
