// The numbers of the rules. docs/particles.md gives their reasons.

#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

namespace loam::rules {

inline constexpr int push_reach = 8;         // How many cells of a row a powder's weight acts through.
inline constexpr int seep_reach = 64;        // And how many a liquid seeps through.
inline constexpr int thickest_curtain = 63;  // And how much falling liquid pressure acts through.
inline constexpr int flank = 6;              // How many grains on each side bury a liquid.

// A narrow component is a jam in a torrent, and no pool, if matter falls past both its leftmost and its
// rightmost column. It is left to flow.
constexpr bool is_jam(std::int64_t cells, int span, bool falls_on_both_sides) {
  return falls_on_both_sides && span <= 12 && cells < 256;
}

// Finding the components costs more than any move, so pressure acts on every other tick, and for both.
inline constexpr int pressure_period = 2;
constexpr bool is_pressure_tick(std::uint64_t tick) { return tick % pressure_period == 0; }

// How far a surface may move at once. It sinks by more than a stream brings, so none backs up.
inline constexpr int rising_layers = pressure_period;
inline constexpr int sinking_layers = 2 * pressure_period;

// Droplets are many and short-lived. Flow serves them in most ticks, and pressure only in a few.
constexpr bool is_droplet(std::int64_t cells) { return cells < 16; }
constexpr bool is_droplet_tick(std::uint64_t tick) { return tick % 32 == 0; }

// The cells that a component moves at once. With a reach of 64, that is its head and 16 more for each tick.
constexpr std::int64_t flow_rate(std::int64_t reach, std::int64_t head) {
  return std::max<std::int64_t>(pressure_period * reach * (head + 16) / 64, 1);
}
// The same for one whose surface is so wide, which must sink no faster than matter falls.
constexpr std::int64_t flow_rate(std::int64_t reach, std::int64_t head, std::int64_t width) {
  return std::clamp<std::int64_t>(pressure_period * width * 3 / 4, 1, flow_rate(reach, head));
}
// The cells that leave a hole at once, so far beneath the surface.
inline int jet_length(int depth) { return pressure_period * (1 + static_cast<int>(std::sqrt(depth / 4))); }

}  // namespace loam::rules
