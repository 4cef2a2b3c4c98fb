// The plain statement of pressure. For a light gas, all is upside down.
//
//     t t t t t                 t  a top: it has air, or falling liquid, on it
//     ~ ~ ~ ~ ~ e  ->  gives    e  an end: it has an open cell beside it
//     ~ ~ ~ ~ ~ ~ e
//     ~ ~ ~ ~ ~ ~ ~ e  ->  takes
//
// Ends above the middle retreat and those below it advance, each by its distance from the middle, so a wall
// slumps. Where the ends do not suffice, as in a U-tube, the highest tops give and the lowest rise.

#include <algorithm>
#include <cmath>
#include <limits>
#include <tuple>
#include <utility>
#include <vector>

#include "sim/particles/reference/rules.hpp"

namespace loam::reference {
namespace {

// So many cells along a row, from this one.
struct CellRun {
  CellCoord cell;
  int dx;
  std::int64_t count;
  int height;
};

struct End {
  CellCoord cell;
  int side;
  CellCoord open;  // Beside it, or behind a curtain of falling liquid.
  int height;      // One less at a ledge, so that even a puddle of one layer runs off there.
  bool is_roofed;
  bool is_spout;  // A hole in a wall, which takes at any height.
};

struct Component {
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

void add_cell(const StepContext& it, Component& component) {
  const int up = component.up;
  const bool is_covered = it.is_alike(0, up) && it.rests(0, up);
  const bool is_roofed = !it.is_alike(0, up) && !it.gives_way(0, up);
  ++component.size;
  component.left = std::min(component.left, it.place.x);
  component.right = std::max(component.right, it.place.x);
  component.falls_on_left |= it.motion(-1, 0) == MotionState::falling;
  component.falls_on_right |= it.motion(1, 0) == MotionState::falling;
  if (!is_covered) (is_roofed ? component.roofed : component.tops).push_back(it.place);
  if (it.gives_way(0, up)) component.open_above.push_back(it.place + Offset{0, up});
  for (const int side : {-1, 1}) {
    int dx = side;
    while (side * dx <= rules::thickest_curtain && it.is_alike(dx, 0) && !it.rests(dx, 0)) dx += side;
    if (!it.gives_way(dx, 0)) continue;
    const bool is_ledge_near =
        it.gives_way(side, -up) || (it.gives_way(2 * side, 0) && it.gives_way(2 * side, -up));
    const bool is_at_ledge = dx == side && !is_roofed && !it.is_alike(0, -up) && is_ledge_near;
    component.ends.push_back({it.place, side, it.place + Offset{dx, 0},
                              component.height(it.place) - (is_at_ledge ? 1 : 0), is_roofed,
                              is_roofed || (is_covered && !it.gives_way(side, up))});
  }
}

// A component is the resting cells of one fluid material that share edges.
std::vector<Component> find_components(const ParticleGrid& grid) {
  const int width = grid.cells.width();
  std::vector<bool> is_found(static_cast<std::size_t>(width) * grid.cells.height());
  const auto claim = [&](CellCoord cell) {
    auto found = is_found[static_cast<std::size_t>(cell.y) * width + cell.x];
    const bool is_new = !found;
    found = true;
    return is_new;
  };
  std::vector<Component> components;
  for (CellCoord first{0, 0}; first.y < grid.cells.height();
       first = {(first.x + 1) % width, first.y + (first.x + 1) / width}) {
    const Cell material = grid.cells[first];
    if (!grid.materials.is(material, kinds::fluid) || grid.motion(first) != MotionState::resting ||
        !claim(first))
      continue;
    Component& component = components.emplace_back(
        Component{.material = material, .up = grid.materials.up(material), .first = first});
    for (std::vector<CellCoord> waiting{first}; !waiting.empty();) {
      const StepContext it{grid, waiting.back()};
      waiting.pop_back();
      add_cell(it, component);
      for (const auto [dx, dy] : {Offset{-1, 0}, Offset{1, 0}, Offset{0, -1}, Offset{0, 1}}) {
        const CellCoord next = it.place + Offset{dx, dy};
        if (it.is_alike(dx, dy) && it.rests(dx, dy) && claim(next)) waiting.push_back(next);
      }
    }
  }
  return components;
}

// What a component is to move, decided from the grid as it stood.
struct Plan {
  std::vector<CellRun> sources;
  std::vector<CellRun> targets;
  std::int64_t cells = 0;
};

void share_among_ends(const Component& component, int top, int low, std::int64_t reach, const Draws& draws,
                      Plan& plan) {
  const auto pull_of = [&](const End& end) -> std::int64_t {
    if (end.height > top) return 0;
    return end.is_spout && end.height < top ? 2 * (top - end.height) : top + low - 2 * end.height;
  };
  std::int64_t all_taking = 0;
  std::int64_t all_giving = 0;
  for (const End& end : component.ends)
    (pull_of(end) > 0 ? all_taking : all_giving) += std::abs(pull_of(end));

  std::int64_t taken = 0;
  std::int64_t given = 0;
  for (const End& end : component.ends) {
    const std::int64_t pull = pull_of(end);
    if (pull == 0) continue;
    const std::int64_t exact = std::abs(pull) * plan.cells * 65536 / (pull > 0 ? all_taking : all_giving);
    const std::int64_t share = (exact + draws.rounding()) / 65536;
    if (share == 0) continue;
    if (pull > 0) {
      const auto jet = 1 + static_cast<std::int64_t>(std::sqrt((top - end.height) / 4));
      plan.targets.push_back({end.open, end.side, std::min({share, reach, jet}), end.height});
      taken += share;
    } else {
      plan.sources.push_back({end.cell, -end.side, std::min(share, reach), component.height(end.cell)});
      given += share;
    }
  }
  const int way = draws.pressure_direction();
  std::ranges::stable_sort(plan.sources, std::greater(), [&](const CellRun& it) {
    return std::tuple(component.height(it.cell), way * it.cell.x, -way * it.dx);
  });
  std::ranges::stable_sort(plan.targets, {}, [&](const CellRun& it) {
    return std::tuple(component.height(it.cell), way * it.cell.x, way * it.dx);
  });
  if (all_taking > 0 && all_giving > 0) plan.cells = std::max({taken, given, std::int64_t{1}});
}

// At its highest roof: if it has no free surface, or if that roof is higher and ends a blind arm. One that
// lies over or between the places where it meets the air may be the crest of a siphon.
bool lets_air_in(const Component& component) {
  if (component.tops.empty() || component.roofed.empty()) return component.tops.empty();
  const auto height = [&](CellCoord cell) { return component.height(cell); };
  const int highest = height(std::ranges::max(component.roofed, {}, height));
  if (highest <= height(std::ranges::max(component.tops, {}, height))) return false;
  std::vector<CellCoord> roof = component.roofed;
  std::erase_if(roof, [&](CellCoord cell) { return height(cell) < highest; });
  std::vector<CellCoord> open = component.tops;
  for (const End& end : component.ends) open.push_back(end.cell);
  const auto [roof_left, roof_right] = std::ranges::minmax(roof, {}, &CellCoord::x);
  const auto [open_left, open_right] = std::ranges::minmax(open, {}, &CellCoord::x);
  return roof_right.x < open_left.x || roof_left.x > open_right.x;
}

// It has no cells if the component is level.
Plan plan_of(Component& component, std::int64_t reach, const Draws& draws) {
  const auto width = static_cast<std::int64_t>(component.tops.size() + component.roofed.size());
  if (lets_air_in(component)) component.tops = component.roofed;
  int top = std::numeric_limits<int>::min();
  int low = std::numeric_limits<int>::max();
  for (const CellCoord cell : component.tops) top = std::max(top, component.height(cell));
  for (const CellCoord cell : component.open_above) low = std::min(low, component.height(cell));
  for (const End& end : component.ends) {
    low = std::min(low, end.height);
    if (end.is_roofed) top = std::max(top, component.height(end.cell));
  }
  if (top <= low || component.size == 1) return {};

  Plan plan;
  plan.cells =
      std::max<std::int64_t>(1, std::min(width * 3 / 4, reach * (top - low + rules::spare_head) / 64));
  share_among_ends(component, top, low, reach, draws, plan);
  // The tops give from the side that is further from the first outlet.
  const int way = plan.targets.empty() ? draws.pressure_direction() : plan.targets.front().dx;
  std::ranges::stable_sort(component.tops, {},
                           [&](CellCoord it) { return std::pair(-component.height(it), way * it.x); });
  std::ranges::stable_sort(component.open_above, {},
                           [&](CellCoord it) { return std::pair(component.height(it), way * it.x); });
  for (const CellCoord cell : component.tops) plan.sources.push_back({cell, 0, 1, component.height(cell)});
  for (const CellCoord cell : component.open_above)
    plan.targets.push_back({cell, 0, 1, component.height(cell)});
  return plan;
}

// Oil on rising water is lifted, and not sent to the other arm of a U-tube. That takes air somewhere above
// it.
void make_room(ParticleGrid& grid, const Component& component, CellCoord target) {
  const auto at = [&](int y) { return grid.cells[{target.x, y}]; };
  int air = target.y;
  for (; at(air) != grid.materials.air(); air += component.up) {
    if (!grid.materials.displaces(component.material, at(air))) return;
  }
  for (int y = air - component.up; air != target.y; y -= component.up) {
    if (y == target.y || at(y) != at(y - component.up))
      grid.swap_cells({target.x, y}, {target.x, std::exchange(air, y)});
  }
}

// Both ends of each step are checked again, since earlier steps have changed the grid.
std::uint64_t carry_out(ParticleGrid& grid, const Component& component, Plan plan) {
  std::int64_t moves = 0;
  auto source = plan.sources.begin();
  auto target = plan.targets.begin();
  while (moves < plan.cells && source != plan.sources.end() && target != plan.targets.end()) {
    const StepContext it{grid, source->cell};
    const bool can_give = source->count > 0 && it.self() == component.material && it.rests(0, 0) &&
                          !(it.is_alike(0, component.up) && it.rests(0, component.up));
    const bool can_take =
        target->count > 0 && grid.materials.displaces(component.material, grid.cells[target->cell]);
    const bool is_downhill = source->height > target->height;
    if (!can_give || (can_take && !is_downhill && source->dx != 0)) {
      ++source;
    } else if (!can_take || (!is_downhill && target->dx != 0)) {
      ++target;
    } else if (!is_downhill) {
      break;
    } else {
      if (grid.cells[target->cell] != it.at(0, component.up)) make_room(grid, component, target->cell);
      grid.swap_cells(source->cell, target->cell);
      for (CellRun* run : {&*source, &*target}) {
        run->cell.x += run->dx;
        --run->count;
      }
      ++moves;
    }
  }
  return moves;
}

}  // namespace

std::uint64_t press_components(ParticleGrid& grid) {
  std::vector<Component> components = find_components(grid);
  if (grid.draws.presses_highest_component_first()) std::ranges::reverse(components);
  std::uint64_t moves = 0;
  for (Component& component : components) {
    if (rules::is_jam(component.size, component.right - component.left + 1,
                      component.falls_on_left && component.falls_on_right))
      continue;
    Plan plan = plan_of(component, grid.materials[component.material].reach, grid.draws);
    if (plan.cells == 0) continue;
    grid.activity.note(component.first.chunk(), Change::at(component.first));
    if (rules::is_droplet(component.size) && !rules::is_droplet_tick(grid.clock.tick)) continue;
    moves += carry_out(grid, component, std::move(plan));
  }
  return moves;
}

}  // namespace loam::reference
