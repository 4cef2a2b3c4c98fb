#include "sim/organisms/senses/whiskers.hpp"

#include <numbers>

namespace loam::whiskers {
namespace {

struct Touch {
  double wall = out_of_sight;
  double harm = out_of_sight;
};

// Along one axis, to the far end of the stretch from `low` to `high`.
double distance_to_leave(double from, double direction, double low, double high) {
  return direction == 0 ? out_of_sight : ((direction > 0 ? high : low) - from) / direction;
}

Touch feel_edge(const Space& space, Point from, Point direction, double length) {
  const double edge = std::min(distance_to_leave(from.x, direction.x, 0, space.width),
                               distance_to_leave(from.y, direction.y, 0, space.height));
  return space.wraps || edge > length ? Touch{} : Touch{.wall = edge};
}

// From cell to cell. The wall around the world ends it at the latest.
Touch feel_terrain(const Habitat& habitat, Point from, Point direction, double length) {
  CellCoord cell = Habitat::cell_at(from);
  double next_column = distance_to_leave(from.x, direction.x, cell.x, cell.x + 1);
  double next_row = distance_to_leave(from.y, direction.y, cell.y, cell.y + 1);
  const Point across{1 / std::abs(direction.x), 1 / std::abs(direction.y)};
  Touch touch;
  for (double distance = 0; distance <= length;) {
    const Medium& medium = habitat.at(cell);
    if (medium.blocks) return {distance, touch.harm};
    if (medium.harm > 0) touch.harm = std::min(touch.harm, distance);
    distance = std::min(next_column, next_row);
    if (next_column < next_row) {
      cell.x += direction.x > 0 ? 1 : -1;
      next_column += across.x;
    } else {
      cell.y += direction.y > 0 ? 1 : -1;
      next_row += across.y;
    }
  }
  return touch;
}

}  // namespace

void feel(const Space& space, const Habitat* habitat, const Positions& positions, const Vectors& ahead,
          Reads sight, WhiskerColumns& wall, WhiskerColumns& harm) {
  constexpr double part = std::numbers::sqrt2 / 2;
  for (std::size_t lane = 0; lane < positions.count; ++lane) {
    const auto [x, y] = ahead[lane];
    const std::array<Point, whisker_count> directions{
        {{x, y}, {(x - y) * part, (x + y) * part}, {(x + y) * part, (y - x) * part}}};
    for (std::size_t i = 0; i < whisker_count; ++i) {
      const Touch touch = habitat ? feel_terrain(*habitat, positions[lane], directions[i], sight[lane])
                                  : feel_edge(space, positions[lane], directions[i], sight[lane]);
      wall[i][lane] = touch.wall;
      harm[i][lane] = touch.harm;
    }
  }
  for (std::size_t i = 0; i < whisker_count; ++i) {
    clear_padding(wall[i], positions.count);
    clear_padding(harm[i], positions.count);
  }
}

}  // namespace loam::whiskers
