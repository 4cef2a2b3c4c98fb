// The numbers of the rules. docs/particles.md gives their reasons.

#pragma once

#include <cstdint>

namespace loam::rules {

inline constexpr int push_reach = 8;         // How many cells of a row a powder's weight acts through.
inline constexpr int seep_reach = 64;        // And how many a liquid seeps through.
inline constexpr int thickest_curtain = 63;  // And how much falling liquid pressure acts through.

// A body of fewer cells is pressed only on every so many ticks.
inline constexpr std::int64_t small_body = 32;
inline constexpr std::uint64_t small_body_period = 8;

// A body with a reach of 64 moves as many cells in a tick as its head is high, and these.
inline constexpr std::int64_t spare_head = 16;

}  // namespace loam::rules
