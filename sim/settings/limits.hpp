#pragma once

#include <cstddef>

// What input may ask for. docs/scenarios.md states the same figures.
namespace loam::limits {

inline constexpr std::size_t file_bytes = 16'000'000;
inline constexpr std::size_t key_parts = 16;
inline constexpr std::size_t name_length = 40;
inline constexpr std::size_t controller_name = 1000;
inline constexpr std::size_t fills = 1'000'000;
inline constexpr std::size_t patches = 100'000;
inline constexpr std::size_t map_cells = 100'000'000;
inline constexpr std::size_t palette = 1000;
inline constexpr std::size_t parameters = 1000;
inline constexpr std::size_t measures = 256;
inline constexpr std::size_t state = 256;  // Of one species, as is the next.
inline constexpr std::size_t stages = 32;
inline constexpr std::size_t substeps = 1000;
inline constexpr unsigned threads = 4096;

// The models multiply at most a few settings together, so between these nothing overflows or vanishes.
inline constexpr double smallest = 1e-30;
inline constexpr double largest = 1e30;

inline constexpr double ticks = 1e15;  // Exact as a double.
inline constexpr double count = 1e9;
inline constexpr double cap = 4 * count;  // Below 2^32.
inline constexpr double world_side = 1e12;
inline constexpr double terrain_side = 1e6;
inline constexpr double turn_per_tick = 1e9;  // Radians. Far beyond it, an angle cannot be wrapped.

}  // namespace loam::limits
