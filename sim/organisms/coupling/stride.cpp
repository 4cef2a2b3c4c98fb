#include "sim/organisms/coupling/stride.hpp"

#include <algorithm>

#include "core/exact_math.hpp"

namespace loam {
namespace {

bool can_dig(const Medium& medium, double spare_energy) {
  return medium.dig_cost > 0 && medium.dig_cost < spare_energy;
}

// The share of a stride at which it enters a cell that it crosses, and at which it leaves.
std::pair<double, double> crossing(double from, double offset, int cell) {
  if (offset == 0) return {0, 1};
  return std::minmax({(cell - from) / offset, (cell + 1 - from) / offset});
}

// Halfway through the last free cell. A stride that only grazes that cell is not taken.
Point stop_in(CellCoord cell, Point from, Point offset) {
  if (cell == Habitat::cell_at(from)) return from;
  const auto [enters_column, leaves_column] = crossing(from.x, offset.x, cell.x);
  const auto [enters_row, leaves_row] = crossing(from.y, offset.y, cell.y);
  const double share = (std::max(enters_column, enters_row) + std::min({leaves_column, leaves_row, 1.0})) / 2;
  const Point stop{from.x + offset.x * share, from.y + offset.y * share};
  const bool inside = stop.x >= cell.x && stop.x < cell.x + 1 && stop.y >= cell.y && stop.y < cell.y + 1;
  return inside ? stop : from;
}

}  // namespace

Arrival stride(const Habitat& habitat, const Walker& walker, Point offset) {
  const Point from = walker.position;
  if (const Medium& around = habitat.at(from); around.blocks) {
    return {from, walker.heading,
            can_dig(around, walker.energy) ? std::optional(Habitat::cell_at(from)) : std::nullopt};
  }
  const Point to{from.x + offset.x, from.y + offset.y};
  const auto obstacle = habitat.first_obstacle(from, to);
  if (!obstacle) return {to, walker.heading};

  const Point stop = stop_in(obstacle->before, from, offset);
  if (can_dig(habitat.at(obstacle->cell), walker.energy - walker.reserve))
    return {stop, walker.heading, obstacle->cell};
  const bool upright = obstacle->cell.x != obstacle->before.x;
  return {stop, exact::wrap(upright ? exact::pi - walker.heading : -walker.heading)};
}

}  // namespace loam
