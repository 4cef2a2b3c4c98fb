// The numbers of the rules. docs/particles.md gives their reasons.

#pragma once

#include <cstdint>

namespace loam::rules {

inline constexpr int push_reach = 8;         // How many cells of a row a powder's weight acts through.
inline constexpr int seep_reach = 64;        // And how many a liquid seeps through.
inline constexpr int thickest_curtain = 63;  // And how much falling liquid pressure acts through.

// Drops, and narrow jams that matter falls past on both sides, are many and short-lived. Flow serves them in
// most ticks, and pressure only in a few. The span is from a body's leftmost column to its rightmost.
constexpr bool is_minor_body(std::int64_t cells, int span, bool is_in_torrent) {
  return cells < 16 || (is_in_torrent && span <= 12 && cells < 256);
}
constexpr bool is_turn_of_minor_bodies(std::uint64_t tick) { return tick % 32 == 0; }

// A body with a reach of 64 moves as many cells in a tick as its head is high, and these.
inline constexpr std::int64_t spare_head = 16;

}  // namespace loam::rules
