#pragma once

#include <array>
#include <string_view>

#include "loam/settings.hpp"
#include "sim/language/scope.hpp"
#include "sim/settings/faults.hpp"

// What the names in a world's rules stand for.
namespace loam {

// In the order of Perception.
inline constexpr auto sense_names = std::to_array<std::string_view>(
    {"food_distance", "food_bearing", "threat_distance", "threat_bearing", "kin_count", "kin_center_length",
     "kin_center_bearing", "kin_crowding_length", "kin_crowding_bearing", "kin_heading_length",
     "kin_heading_bearing", "wall_ahead", "wall_left", "wall_right", "harm_ahead", "harm_left",
     "harm_right"});

namespace variables {
using namespace language::variables;
enum : std::uint8_t {
  vx = species + 1,
  vy,
  age,
  generation,
  energy,
  speed,
  sight,
  turn_rate,
  wander,
  catch_chance,
  won
};
inline constexpr std::uint32_t first_sense = won + 1;
inline constexpr std::uint32_t first_threat_sense = first_sense + 2;
inline constexpr std::uint32_t first_kin_sense = first_threat_sense + 2;
inline constexpr std::uint32_t first_whisker = first_kin_sense + 7;
inline constexpr std::uint32_t first_state =
    first_sense + sense_names.size();  // In the order of state_columns().

constexpr bool is_trait(std::uint32_t it) { return it >= speed && it <= wander; }
constexpr bool is_sense(std::uint32_t it) { return it >= first_sense && it < first_state; }
}  // namespace variables

// The measures follow the parameters.
namespace globals {
using namespace language::globals;
inline constexpr std::uint32_t first_parameter = language::globals::time + 1;
}  // namespace globals

// Adds a fault for what is no name, and for two things with one name.
language::Scope scope_of(const Settings& settings, Faults& faults);
// What of that a cell knows.
language::Scope scope_of_cells(language::Scope world);

}  // namespace loam
