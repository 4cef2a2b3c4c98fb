#pragma once

#include "viewer/player.hpp"

namespace loam::viewer {

// What stays the same during a run: its materials, species, parameters and colors, and what else could be
// opened. page/frame.js has its shape as the type World.
Json description_of(const Player& player);

}  // namespace loam::viewer
