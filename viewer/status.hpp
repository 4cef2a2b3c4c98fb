#pragma once

#include "viewer/player.hpp"

// What a frame tells besides its scene. page/frame.js has the same shapes as types.
namespace loam::viewer {

// What stays the same during a run: its materials and species, and what else could be opened.
Json description_of(const Player& player);
// The clock, the counts and the controls.
Json status_of(const Player& player);
// The history and the speed, which a page needs only a few times a second.
Json details_of(const Player& player);
// The material there. Null outside the terrain.
Json cell_at(Point place, const World& world);

}  // namespace loam::viewer
