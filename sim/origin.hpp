#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "loam/settings.hpp"
#include "sim/organisms/life_state.hpp"
#include "sim/particles/terrain_state.hpp"

namespace loam {

// All that a world has come to, as a plain value.
struct WorldState {
  std::uint64_t tick = 0;
  std::optional<std::string> controller;  // Its name.
  std::optional<LifeState> life;
  std::optional<TerrainState> terrain;

  friend bool operator==(const WorldState&, const WorldState&) = default;
};

// What a world starts from: a scenario, or with a state, a checkpoint.
struct Origin {
  Settings settings;
  std::optional<WorldState> state;

  std::uint64_t tick() const { return state ? state->tick : 0; }
};

}  // namespace loam
