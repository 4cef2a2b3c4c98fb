#include "sim/organisms/coupling/stride.hpp"

#include <algorithm>

#include "core/exact_math.hpp"
#include "sim/organisms/coupling/ray.hpp"

namespace loam {
namespace {

constexpr int most_bounces = 64;  // Which bounds the cost of any speed.

bool can_dig(const Medium& medium, double spare_energy) {
  return medium.dig_cost > 0 && medium.dig_cost < spare_energy;
}

// A point on a cell's edge, moved inside by more than any rounding.
Point inside(CellCoord cell, Point point) {
  constexpr double margin = 0x1p-30;
  return {std::clamp(point.x, cell.x + margin, cell.x + 1 - margin),
          std::clamp(point.y, cell.y + margin, cell.y + 1 - margin)};
}

// Of the way, at which it leaves [0, side]. Above 1 if it does not.
double share_to_edge(double from, double way, double side) {
  if (from + way < 0) return from / -way;
  return from + way > side ? std::min((side - from) / way, 1.0) : 2;
}

}  // namespace

void Stride::advance(double share) {
  position = along(position, way_, share);
  way_ = along({}, way_, 1 - share);
  time_left_ *= 1 - share;
}

// Returns whether it goes on.
bool Stride::bounce(bool is_sideways) {
  for (Point* vector : {&way_, &velocity}) (is_sideways ? vector->x : vector->y) *= -1;
  heading = exact::wrap(is_sideways ? exact::pi - heading : -heading);
  return ++bounces_ < most_bounces;
}

void Stride::note_waypoint() {
  if (bent_.empty() || bent_.back().lane != lane_) bent_.push_back({lane_, 0, start_});
  bent_.push_back({lane_, 1 - time_left_, position});
}

void Stride::finish() {
  time_left_ = 0;
  if (!bent_.empty() && bent_.back().lane == lane_) note_waypoint();
}

void Stride::cross_open(const Space& space) {
  for (bool goes_on = true; goes_on;) {
    const double across = share_to_edge(position.x, way_.x, space.width);
    const double up = share_to_edge(position.y, way_.y, space.height);
    advance(std::min({across, up, 1.0}));
    if (std::min(across, up) > 1) break;
    position = {std::clamp(position.x, 0.0, space.width), std::clamp(position.y, 0.0, space.height)};
    note_waypoint();
    goes_on = bounce(across <= up);
  }
  finish();
}

// Each turn of the loop takes it through one material.
void Stride::cross_terrain(const Habitat& habitat, double energy, double reserve, std::vector<Dig>& digs) {
  const CellGrid::Reader cells = habitat.cells().reader();
  const std::size_t first_dig = digs.size();
  const Medium* medium = &habitat.at(position);
  if (medium->blocks) {
    if (can_dig(*medium, energy)) digs.push_back({lane_, Habitat::cell_at(position)});
    note_waypoint();
  }
  const auto medium_at = [&](CellCoord cell) {
    const bool is_dug = std::ranges::count(std::span(digs).subspan(first_dig), cell, &Dig::cell) > 0;
    return is_dug ? &habitat.air() : &habitat.medium_of(cells[cell]);
  };
  for (bool goes_on = !medium->blocks; goes_on;) {
    Ray ray(habitat.cells(), position, along(position, way_, 1));
    const Medium* next = medium;
    while (next == medium && ray.advance()) next = medium_at(ray.cell());
    const double share = next == medium ? 1 : ray.share();
    harm += medium->harm * (time_left_ * share);
    advance(share);
    if (next == medium) break;

    if (next->blocks && can_dig(*next, energy - reserve)) {
      goes_on = digs.size() - first_dig + 1 < most_digs;
      digs.push_back({lane_, ray.cell()});
      energy -= next->dig_cost;
      next = &habitat.air();
    }
    position = inside(next->blocks ? ray.last_cell() : ray.cell(), position);
    note_waypoint();
    if (next->blocks) {
      goes_on = bounce(ray.went_sideways());
    } else {
      way_ = along({}, way_, (1 - next->drag) / (1 - medium->drag));
      medium = next;
    }
  }
  harm += medium->harm * time_left_;
  finish();
}

}  // namespace loam
