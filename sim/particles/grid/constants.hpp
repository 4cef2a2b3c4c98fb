// The numbers of the rules. docs/particles.md gives their reasons.

#pragma once

#include <cstdint>

namespace loam::rules {

inline constexpr int push_reach = 8;         // How many cells of a row a powder's weight acts through.
inline constexpr int seep_reach = 64;        // And how many a liquid seeps through.
inline constexpr int thickest_curtain = 63;  // And how much falling liquid pressure acts through.
inline constexpr int flank = 6;              // How many grains on each side bury a liquid.

// A narrow component that matter falls past on both sides is a jam in a torrent, and no pool. It is left to
// flow. The span is from its leftmost column to its rightmost.
constexpr bool is_jam(std::int64_t cells, int span, bool falls_on_both_sides) {
  return falls_on_both_sides && span <= 12 && cells < 256;
}

// Droplets are many and short-lived. Flow serves them in most ticks, and pressure only in a few.
constexpr bool is_droplet(std::int64_t cells) { return cells < 16; }
constexpr bool is_droplet_tick(std::uint64_t tick) { return tick % 32 == 0; }

// A component with a reach of 64 moves as many cells in a tick as its head is high, and these.
inline constexpr std::int64_t spare_head = 16;

}  // namespace loam::rules
