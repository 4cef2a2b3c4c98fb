#pragma once

#include <fmt/format.h>

#include <string>
#include <vector>

#include "tests/support/worlds.hpp"

namespace loam::test {

// A scenario whose species have no founders, cost nothing and get no food, unless it says otherwise.
inline Settings menagerie(const std::string& text, const std::vector<std::string>& changes = {}) {
  return parse_scenario(
      "organisms = { initial_count = 0, basal_cost = 0, movement_cost = 0, radius = 1, initial_energy = 50 "
      "}\n"
      "resources = { initial_count = 0, spawn_rate = 0, radius = 1, max_count = 1000 }\n" +
          text,
      changes);
}

inline EntityId release(World& world, const std::string& species, Point position, double heading = 0) {
  return world.add_organisms(std::array{Newcomer{species, position, heading}});
}

inline std::optional<Organism> living(const World& world, EntityId id) {
  for (const Organism& it : world.snapshot().organisms) {
    if (it.id == id) return it;
  }
  return std::nullopt;
}

}  // namespace loam::test
