// The plain statement of pressure. For a light gas, all is upside down.
//
//     t t t t t                 t  a top: it has air, or falling liquid, on it
//     ~ ~ ~ ~ ~ e  ->  gives    e  an end: it has an open cell beside it
//     ~ ~ ~ ~ ~ ~ e
//     ~ ~ ~ ~ ~ ~ ~ e  ->  takes
//
// Ends above the middle retreat and those below it advance, each by its distance from the middle, so a wall
// slumps. Where the ends do not suffice, as in a U-tube, the highest tops give and the lowest rise.

#include "sim/particles/reference/pressure_rule.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <tuple>
#include <utility>
#include <vector>

#include "sim/particles/grid/constants.hpp"
#include "sim/particles/reference/step.hpp"

namespace loam::reference {
namespace {

// So many cells along a row, from this one.
struct Stretch {
  CellCoord cell;
  int dx;
  std::int64_t count;
  int height;
};

struct End {
  CellCoord cell;
  int side;
  CellCoord open;  // Beside it, or behind a curtain of falling liquid.
  int height;      // One less at a brink, so that even a puddle of one layer runs off there.
  bool is_roofed;
  bool is_spout;  // A hole in a wall, which takes at any height.
};

struct Body {
  Cell material;
  int up;
  std::int64_t size = 0;
  int left = std::numeric_limits<int>::max();
  int right = 0;
  bool falls_on_left = false;  // Beside any of its cells.
  bool falls_on_right = false;
  std::vector<End> ends;
  std::vector<CellCoord> tops;
  std::vector<CellCoord> roofed;
  std::vector<CellCoord> open_above;  // The open cells themselves.
  CellCoord first;                    // Of its lowest row, the leftmost.

  int height(CellCoord cell) const { return up * cell.y; }
};

void add_cell(const StepContext& it, Body& body) {
  const int up = body.up;
  const bool is_covered = it.is_alike(0, up) && it.rests(0, up);
  const bool is_roofed = !it.is_alike(0, up) && !it.gives_way(0, up);
  ++body.size;
  body.left = std::min(body.left, it.place.x);
  body.right = std::max(body.right, it.place.x);
  body.falls_on_left |= it.pace(-1, 0) == Pace::falling;
  body.falls_on_right |= it.pace(1, 0) == Pace::falling;
  if (!is_covered) (is_roofed ? body.roofed : body.tops).push_back(it.place);
  if (it.gives_way(0, up)) body.open_above.push_back(it.place + Offset{0, up});
  for (const int side : {-1, 1}) {
    int dx = side;
    while (side * dx <= rules::thickest_curtain && it.is_alike(dx, 0) && !it.rests(dx, 0)) dx += side;
    if (!it.gives_way(dx, 0)) continue;
    const bool is_drop_near =
        it.gives_way(side, -up) || (it.gives_way(2 * side, 0) && it.gives_way(2 * side, -up));
    const bool is_brink = dx == side && !is_roofed && !it.is_alike(0, -up) && is_drop_near;
    body.ends.push_back({it.place, side, it.place + Offset{dx, 0}, body.height(it.place) - (is_brink ? 1 : 0),
                         is_roofed, is_roofed || (is_covered && !it.gives_way(side, up))});
  }
}

// A body is the resting cells of one runny material that share edges.
std::vector<Body> find_bodies(const Ground& ground) {
  const int width = ground.cells.width();
  std::vector<bool> is_found(static_cast<std::size_t>(width) * ground.cells.height());
  const auto claim = [&](CellCoord cell) {
    auto found = is_found[static_cast<std::size_t>(cell.y) * width + cell.x];
    const bool is_new = !found;
    found = true;
    return is_new;
  };
  std::vector<Body> bodies;
  for (CellCoord first{0, 0}; first.y < ground.cells.height();
       first = {(first.x + 1) % width, first.y + (first.x + 1) / width}) {
    const Cell material = ground.cells[first];
    if (!ground.materials.is(material, kinds::runny) || ground.pace(first) != Pace::resting || !claim(first))
      continue;
    Body& body =
        bodies.emplace_back(Body{.material = material, .up = ground.materials.up(material), .first = first});
    for (std::vector<CellCoord> waiting{first}; !waiting.empty();) {
      const StepContext it{ground, waiting.back()};
      waiting.pop_back();
      add_cell(it, body);
      for (const auto [dx, dy] : {Offset{-1, 0}, Offset{1, 0}, Offset{0, -1}, Offset{0, 1}}) {
        const CellCoord next = it.place + Offset{dx, dy};
        if (it.is_alike(dx, dy) && it.rests(dx, dy) && claim(next)) waiting.push_back(next);
      }
    }
  }
  return bodies;
}

// What a body would like to move, decided from the grid as it stood.
struct Wish {
  std::vector<Stretch> sources;
  std::vector<Stretch> targets;
  std::int64_t cells = 0;
};

void share_among_ends(const Body& body, int top, int low, std::int64_t reach, const Draws& draws,
                      Wish& wish) {
  const auto pull_of = [&](const End& end) -> std::int64_t {
    if (end.height > top) return 0;
    return end.is_spout && end.height < top ? 2 * (top - end.height) : top + low - 2 * end.height;
  };
  std::int64_t all_taking = 0;
  std::int64_t all_giving = 0;
  for (const End& end : body.ends) (pull_of(end) > 0 ? all_taking : all_giving) += std::abs(pull_of(end));

  std::int64_t taken = 0;
  std::int64_t given = 0;
  for (const End& end : body.ends) {
    const std::int64_t pull = pull_of(end);
    if (pull == 0) continue;
    const std::int64_t exact = std::abs(pull) * wish.cells * 65536 / (pull > 0 ? all_taking : all_giving);
    const std::int64_t share = (exact + draws.rounding()) / 65536;
    if (share == 0) continue;
    if (pull > 0) {
      const auto jet = 1 + static_cast<std::int64_t>(std::sqrt((top - end.height) / 4));
      wish.targets.push_back({end.open, end.side, std::min({share, reach, jet}), end.height});
      taken += share;
    } else {
      wish.sources.push_back({end.cell, -end.side, std::min(share, reach), body.height(end.cell)});
      given += share;
    }
  }
  const int way = draws.pressure_direction();
  std::ranges::stable_sort(wish.sources, std::greater(), [&](const Stretch& it) {
    return std::tuple(body.height(it.cell), way * it.cell.x, -way * it.dx);
  });
  std::ranges::stable_sort(wish.targets, {}, [&](const Stretch& it) {
    return std::tuple(body.height(it.cell), way * it.cell.x, way * it.dx);
  });
  if (all_taking > 0 && all_giving > 0) wish.cells = std::max({taken, given, std::int64_t{1}});
}

// At its highest roof: if it has no free surface, or if that roof is higher and ends a blind arm. One that
// lies over or between the places where it meets the air may be the crest of a siphon.
bool lets_air_in(const Body& body) {
  if (body.tops.empty() || body.roofed.empty()) return body.tops.empty();
  const auto height = [&](CellCoord cell) { return body.height(cell); };
  const int highest = height(std::ranges::max(body.roofed, {}, height));
  if (highest <= height(std::ranges::max(body.tops, {}, height))) return false;
  std::vector<CellCoord> roof = body.roofed;
  std::erase_if(roof, [&](CellCoord cell) { return height(cell) < highest; });
  std::vector<CellCoord> open = body.tops;
  for (const End& end : body.ends) open.push_back(end.cell);
  const auto [roof_left, roof_right] = std::ranges::minmax(roof, {}, &CellCoord::x);
  const auto [open_left, open_right] = std::ranges::minmax(open, {}, &CellCoord::x);
  return roof_right.x < open_left.x || roof_left.x > open_right.x;
}

// It has no cells if the body is level.
Wish wish_of(Body& body, std::int64_t reach, const Draws& draws) {
  const auto width = static_cast<std::int64_t>(body.tops.size() + body.roofed.size());
  if (lets_air_in(body)) body.tops = body.roofed;
  int top = std::numeric_limits<int>::min();
  int low = std::numeric_limits<int>::max();
  for (const CellCoord cell : body.tops) top = std::max(top, body.height(cell));
  for (const CellCoord cell : body.open_above) low = std::min(low, body.height(cell));
  for (const End& end : body.ends) {
    low = std::min(low, end.height);
    if (end.is_roofed) top = std::max(top, body.height(end.cell));
  }
  if (top <= low || body.size == 1) return {};

  Wish wish;
  wish.cells =
      std::max<std::int64_t>(1, std::min(width * 3 / 4, reach * (top - low + rules::spare_head) / 64));
  share_among_ends(body, top, low, reach, draws, wish);
  // The tops give from the side that is further from the first outlet.
  const int way = wish.targets.empty() ? draws.pressure_direction() : wish.targets.front().dx;
  std::ranges::stable_sort(body.tops, {},
                           [&](CellCoord it) { return std::pair(-body.height(it), way * it.x); });
  std::ranges::stable_sort(body.open_above, {},
                           [&](CellCoord it) { return std::pair(body.height(it), way * it.x); });
  for (const CellCoord cell : body.tops) wish.sources.push_back({cell, 0, 1, body.height(cell)});
  for (const CellCoord cell : body.open_above) wish.targets.push_back({cell, 0, 1, body.height(cell)});
  return wish;
}

// Oil on rising water is lifted, and not sent to the other arm of a U-tube. That takes air somewhere above
// it.
void make_room(Ground& ground, const Body& body, CellCoord target) {
  const auto at = [&](int y) { return ground.cells[{target.x, y}]; };
  int air = target.y;
  for (; at(air) != ground.materials.air(); air += body.up) {
    if (!ground.materials.displaces(body.material, at(air))) return;
  }
  for (int y = air - body.up; air != target.y; y -= body.up) {
    if (y == target.y || at(y) != at(y - body.up))
      ground.trade({target.x, y}, {target.x, std::exchange(air, y)});
  }
}

// Both ends of each step are checked again, since earlier steps have changed the grid.
std::uint64_t grant(Ground& ground, const Body& body, Wish wish) {
  std::int64_t moves = 0;
  auto source = wish.sources.begin();
  auto target = wish.targets.begin();
  while (moves < wish.cells && source != wish.sources.end() && target != wish.targets.end()) {
    const StepContext it{ground, source->cell};
    const bool can_give = source->count > 0 && it.self() == body.material && it.rests(0, 0) &&
                          !(it.is_alike(0, body.up) && it.rests(0, body.up));
    const bool can_take =
        target->count > 0 && ground.materials.displaces(body.material, ground.cells[target->cell]);
    const bool is_downhill = source->height > target->height;
    if (!can_give || (can_take && !is_downhill && source->dx != 0)) {
      ++source;
    } else if (!can_take || (!is_downhill && target->dx != 0)) {
      ++target;
    } else if (!is_downhill) {
      break;
    } else {
      if (ground.cells[target->cell] != it.at(0, body.up)) make_room(ground, body, target->cell);
      ground.trade(source->cell, target->cell);
      for (Stretch* stretch : {&*source, &*target}) {
        stretch->cell.x += stretch->dx;
        --stretch->count;
      }
      ++moves;
    }
  }
  return moves;
}

}  // namespace

std::uint64_t press_bodies(Ground& ground) {
  std::vector<Body> bodies = find_bodies(ground);
  if (ground.draws.presses_highest_body_first()) std::ranges::reverse(bodies);
  std::uint64_t moves = 0;
  for (Body& body : bodies) {
    if (rules::is_jam(body.size, body.right - body.left + 1, body.falls_on_left && body.falls_on_right))
      continue;
    Wish wish = wish_of(body, ground.materials[body.material].reach, ground.draws);
    if (wish.cells == 0) continue;
    ground.activity.note(body.first.chunk(), Change::at(body.first));
    if (rules::is_drop(body.size) && !rules::is_turn_of_drops(ground.clock.tick)) continue;
    moves += grant(ground, body, std::move(wish));
  }
  return moves;
}

}  // namespace loam::reference
