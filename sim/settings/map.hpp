#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "core/function_ref.hpp"
#include "loam/settings.hpp"
#include "sim/settings/faults.hpp"

// The rows of a Map, to cells and back. A cell is an index into the legend.
namespace loam {

std::string map_row_of(std::span<const std::uint8_t> cells);

// Calls visit(x, length, cell) for each run. Returns the row's width, or nothing if it is no row.
std::optional<std::size_t> for_each_run(std::string_view row,
                                        FunctionRef<void(std::size_t, std::size_t, std::size_t)> visit);

// Of its first row, or 0.
std::size_t width_of(const Map& map);

// Empty if a map may have so many.
std::string fault_of_cell_count(double cells);

void check_map(const Settings& settings, Faults& faults);

// The map in each of so many tiles, with air in the part of a tile that it does not cover.
Map repeated(const Map& map, std::size_t tile_width, std::size_t tile_height, int columns, int rows);

}  // namespace loam
