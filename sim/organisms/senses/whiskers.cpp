#include "sim/organisms/senses/whiskers.hpp"

#include <numbers>

#include "sim/organisms/coupling/ray.hpp"

namespace loam::whiskers {
namespace {

struct Touch {
  double wall = out_of_sight;
  double harm = out_of_sight;
};

// Along one axis, to either end of [0, side].
double distance_to_leave(double from, double direction, double side) {
  return direction == 0 ? out_of_sight : ((direction > 0 ? side : 0) - from) / direction;
}

Touch feel_edge(const Space& space, Point from, Point direction, double length) {
  const double edge = std::min(distance_to_leave(from.x, direction.x, space.width),
                               distance_to_leave(from.y, direction.y, space.height));
  return space.wraps || edge > length ? Touch{} : Touch{.wall = edge};
}

Touch feel_terrain(const Habitat& habitat, Point from, Point direction, double length) {
  Ray ray(habitat.cells(), from, along(from, direction, length));
  Touch touch;
  for (bool is_first = true; is_first || ray.advance(); is_first = false) {
    const Medium& medium = habitat.at(ray.cell());
    if (medium.is_habitable()) continue;
    const double distance = is_first ? 0 : ray.share() * length;
    if (medium.blocks) return {distance, touch.harm};
    touch.harm = std::min(touch.harm, distance);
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
