#pragma once

#include "tests/sim/rules/rule_worlds.hpp"

namespace loam::test {

// A world with the fields a and b, and `more` after them.
inline Settings cells(int width, int height, const std::string& more,
                      const std::vector<std::string>& changes = {}) {
  return parse_scenario(
      fmt::format(
          "timestep = 1\nworld = {{ width = {}, height = {} }}\nfields = {{ a = {{}}, b = {{}} }}\n{}\n",
          width, height, more),
      changes, "cells.toml");
}

inline double total_of(const World& world, std::size_t field = 0) {
  return world.fields()[field].mean * world.settings().width * world.settings().height;
}

}  // namespace loam::test
