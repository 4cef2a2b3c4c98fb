// The plain statement of pressure. For a light gas, all is upside down.
//
//     t t t t t                 t  a top: it has air, or falling liquid, on it
//     ~ ~ ~ ~ ~ e  ->  gives    e  an end: it has an open cell beside it
//     ~ ~ ~ ~ ~ ~ e
//     ~ ~ ~ ~ ~ ~ ~ e  ->  takes
//
// Ends above the middle retreat and those below it advance, each by its distance from the middle, so a wall
// slumps. Where the ends do not suffice, as in a U-tube, the highest tops give and the lowest rise.
//
// That is all under air. Where a lighter liquid lies on it, and in a full pipe, ../hydrostatics/ has the
// rule.

#include <algorithm>
#include <limits>
#include <optional>
#include <tuple>
#include <utility>
#include <vector>

#include "sim/particles/hydrostatics/balance.hpp"
#include "sim/particles/hydrostatics/siphon.hpp"
#include "sim/particles/reference/rules.hpp"

namespace loam::reference {
namespace {

// So many cells along a row, from this one.
struct CellRun {
  CellCoord cell;
  int dx;  // 0 for one cell of the surface,
  std::int64_t count;
  int height;
  int layer = 0;  // and so many have moved in its column.
};

class GridAccess : public CellAccess {
 public:
  explicit GridAccess(ParticleGrid& grid) : grid_(grid) {}

  Cell at(CellCoord cell) override { return grid_.cells[cell]; }
  bool rests(CellCoord cell) override { return grid_.motion(cell) == MotionState::resting; }
  void swap_cells(CellCoord one, CellCoord other) override { grid_.swap_cells(one, other); }

 private:
  ParticleGrid& grid_;
};

// The resting cells of one fluid material that share edges.
struct Component : Liquid {
  CellCoord first;  // Of its lowest row, the leftmost.
  std::int64_t size = 0;
  int left = std::numeric_limits<int>::max();
  int right = 0;
  int fall_on_left =
      std::numeric_limits<int>::max();  // The leftmost column that matter falls to the left of.
  int fall_on_right = -1;
  bool may_be_sucked = false;
  std::vector<End> ends;
  std::vector<CellCoord> tops;
  std::vector<CellCoord> roofed;
  std::vector<CellCoord> covered;        // Under another component.
  std::vector<CellCoord> beside_stream;  // Of its own liquid, which may be on its way to the air.
  std::vector<CellCoord> open_above;     // The open cells themselves.
  std::vector<std::pair<CellCoord, Offset>> contacts;  // With such components, also to the sides.

  int highest(const std::vector<CellCoord>& cells) const {
    int most = std::numeric_limits<int>::min();
    for (const CellCoord cell : cells) most = std::max(most, height(cell));
    return most;
  }
  int surface() const { return std::max(highest(tops), highest(covered)); }
  std::int64_t width() const { return std::ssize(tops) + std::ssize(roofed) + std::ssize(covered); }
};

bool is_cover(const StepContext& it, int dx, int dy) {
  return it.gives_way(dx, dy) && it.materials().kind(it.at(dx, dy)) == kinds::liquid && it.rests(dx, dy);
}

void add_side(const StepContext& it, int side, bool is_inside, bool is_roofed, Component& component) {
  const int up = component.up;
  if (is_cover(it, side, 0)) component.contacts.emplace_back(it.place, Offset{side, 0});
  int dx = side;
  while (side * dx <= rules::thickest_curtain && it.is_alike(dx, 0) && !it.rests(dx, 0)) dx += side;
  if (dx != side) component.beside_stream.push_back(it.place);
  if (!it.gives_way(dx, 0) || is_cover(it, side, 0)) return;
  const bool is_ledge_near =
      it.gives_way(side, -up) || (it.gives_way(2 * side, 0) && it.gives_way(2 * side, -up));
  const bool is_at_ledge = dx == side && !is_roofed && !it.is_alike(0, -up) && is_ledge_near;
  component.may_be_sucked |=
      is_roofed && dx == side && !it.rests(dx, -up) && !it.materials().is_solid(it.at(dx, -up));
  component.ends.push_back({it.place, side, side * dx, component.height(it.place) - (is_at_ledge ? 1 : 0),
                            is_roofed, is_roofed || (is_inside && !it.gives_way(side, up))});
}

void add_cell(const StepContext& it, Component& component) {
  const int up = component.up;
  const bool is_inside = it.is_alike(0, up) && it.rests(0, up);
  const bool is_roofed = !it.is_alike(0, up) && !it.gives_way(0, up);
  ++component.size;
  component.left = std::min(component.left, it.place.x);
  component.right = std::max(component.right, it.place.x);
  if (it.motion(-1, 0) == MotionState::falling)
    component.fall_on_left = std::min(component.fall_on_left, it.place.x);
  if (it.motion(1, 0) == MotionState::falling)
    component.fall_on_right = std::max(component.fall_on_right, it.place.x);
  if (is_cover(it, 0, up)) {
    component.covered.push_back(it.place);
    component.contacts.emplace_back(it.place, Offset{0, up});
  } else if (!is_inside) {
    (is_roofed ? component.roofed : component.tops).push_back(it.place);
    if (it.gives_way(0, up)) component.open_above.push_back(component.above(it.place));
  }
  for (const int side : {-1, 1}) add_side(it, side, is_inside, is_roofed, component);
}

// By flood fill.
class Components {
 public:
  explicit Components(const ParticleGrid& grid)
      : width_(grid.cells.width()), numbers_(static_cast<std::size_t>(width_) * grid.cells.height()) {
    for (CellCoord first{0, 0}; first.y < grid.cells.height();
         first = {(first.x + 1) % width_, first.y + (first.x + 1) / width_}) {
      const Cell material = grid.cells[first];
      if (grid.materials.is(material, kinds::fluid) && grid.motion(first) == MotionState::resting &&
          numbers_[index_of(first)] == 0)
        flood(grid, all.emplace_back(Component{{grid.materials, material}, first}));
    }
  }

  // The component of this cell, as it weighs on a liquid.
  Balance::CoverIndex cover_at(CellCoord cell, const Liquid& beneath, Balance& balance) const {
    const Component& it = all[numbers_[index_of(cell)] - 1];
    const auto face_of = [&](const std::vector<CellCoord>& cells) {
      const auto [lowest, summit] =
          std::ranges::minmax(cells, {}, [&](CellCoord at) { return std::pair(it.height(at), at.x); });
      return Balance::Face{summit, it.height(lowest), Balance::air};
    };
    Balance::Top top{index_of(it.first), it.material, std::max(it.highest(it.tops), it.highest(it.roofed))};
    if (!it.open_above.empty()) {
      const Balance::Face open = face_of(it.open_above);
      top.free = {it.beneath(open.summit), open.trough - 1, Balance::air};
    }
    if (!it.covered.empty()) {
      top.covered = face_of(it.covered);
      top.covered->above = cover_at(it.above(top.covered->summit), it, balance);
    }
    return balance.add_cover(top, beneath);
  }

  std::vector<Component> all;

 private:
  std::size_t index_of(CellCoord cell) const { return static_cast<std::size_t>(cell.y) * width_ + cell.x; }

  void flood(const ParticleGrid& grid, Component& component) {
    const auto number = static_cast<std::uint32_t>(all.size());
    numbers_[index_of(component.first)] = number;
    for (std::vector<CellCoord> waiting{component.first}; !waiting.empty();) {
      const StepContext it{grid, waiting.back()};
      waiting.pop_back();
      add_cell(it, component);
      for (const auto [dx, dy] : {Offset{-1, 0}, Offset{1, 0}, Offset{0, -1}, Offset{0, 1}}) {
        const CellCoord next = it.place + Offset{dx, dy};
        if (it.is_alike(dx, dy) && it.rests(dx, dy) && std::exchange(numbers_[index_of(next)], number) == 0)
          waiting.push_back(next);
      }
    }
  }

  int width_;
  std::vector<std::uint32_t> numbers_;  // From 1.
};

// What a component is to move, decided from the grid as it stood.
struct Plan {
  std::vector<CellRun> sources;
  std::vector<CellRun> targets;
  std::int64_t cells = 0;
};

void share_among_ends(const Component& component, int top, int low, const Draws& draws, Plan& plan) {
  const std::int64_t most =
      std::int64_t{rules::pressure_period} * component.materials[component.material].reach;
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
      const std::int64_t jet = rules::jet_length(top - end.height);
      plan.targets.push_back({end.open(), end.side, std::min({share, most, jet}), end.height});
      taken += share;
    } else {
      plan.sources.push_back({end.cell, -end.side, std::min(share, most), component.height(end.cell)});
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
  if (component.tops.empty() && component.covered.empty()) return true;
  const int highest = component.highest(component.roofed);
  if (highest <= component.surface()) return false;
  std::vector<CellCoord> roof = component.roofed;
  std::erase_if(roof, [&](CellCoord cell) { return component.height(cell) < highest; });
  std::vector<CellCoord> open = component.tops;
  open.insert(open.end(), component.covered.begin(), component.covered.end());
  open.insert(open.end(), component.beside_stream.begin(), component.beside_stream.end());
  for (const End& end : component.ends) open.push_back(end.cell);
  const auto [roof_left, roof_right] = std::ranges::minmax(roof, {}, &CellCoord::x);
  const auto [open_left, open_right] = std::ranges::minmax(open, {}, &CellCoord::x);
  return roof_right.x < open_left.x || roof_left.x > open_right.x;
}

std::vector<CellCoord> highest_first(const Component& component, std::vector<CellCoord> cells, int way) {
  std::ranges::stable_sort(cells, {},
                           [&](CellCoord it) { return std::pair(-component.height(it), way * it.x); });
  return cells;
}

// It has no cells if the component is level.
Plan plan_of(Component component, bool drains_roof, const Draws& draws) {
  const std::vector<CellCoord>& givers = drains_roof ? component.roofed : component.tops;
  int top = component.highest(givers);
  int low = std::numeric_limits<int>::max();
  for (const CellCoord cell : component.open_above) low = std::min(low, component.height(cell));
  for (const End& end : component.ends) {
    low = std::min(low, end.height);
    if (end.is_roofed) top = std::max(top, end.height);
  }
  if (top <= low) return {};

  Plan plan;
  plan.cells = rules::flow_rate(component.materials[component.material].reach, top - low, component.width());
  share_among_ends(component, top, low, draws, plan);
  // The tops give from the side that is further from the first outlet.
  const int way = plan.targets.empty() ? draws.pressure_direction() : plan.targets.front().dx;
  std::ranges::stable_sort(component.open_above, {},
                           [&](CellCoord it) { return std::pair(component.height(it), way * it.x); });
  for (const CellCoord cell : highest_first(component, givers, way))
    plan.sources.push_back({cell, 0, 1, component.height(cell)});
  for (const CellCoord cell : component.open_above)
    plan.targets.push_back({cell, 0, 1, component.height(cell)});
  return plan;
}

bool can_give(CellAccess& cells, const Liquid& liquid, CellCoord cell) {
  return is_resting(cells, liquid, cell) && !is_resting(cells, liquid, liquid.above(cell));
}

// A cell of the surface that moves uncovers the next in its column, which comes after those as high.
void use(std::vector<CellRun>& runs, std::size_t index, int rise, int layers, int up) {
  const CellRun run = runs[index];
  runs[index] = {run.cell + Offset{run.dx, 0}, run.dx, run.count - 1, run.height};
  if (run.dx != 0 || run.layer + 1 >= layers) return;
  const CellRun next{run.cell + Offset{0, rise * up}, 0, 1, run.height + rise, run.layer + 1};
  const auto is_later = [&](const CellRun& it) { return rise * it.height > rise * next.height; };
  runs.insert(std::find_if(runs.begin() + static_cast<std::ptrdiff_t>(index), runs.end(), is_later), next);
}

// Returns the cell that it has filled.
CellCoord pour(CellAccess& cells, const Liquid& liquid, CellCoord source, const CellRun& target) {
  if (cells.at(target.cell) != cells.at(liquid.above(source))) lift_column(cells, liquid, target.cell);
  const CellCoord filled = target.dx == 0 ? target.cell : next_in_jet(cells, liquid, target.cell);
  cells.swap_cells(source, filled);
  return filled;
}

// Both ends of each step are checked again, since earlier steps have changed the grid.
std::uint64_t carry_out(CellAccess& cells, const Component& component, Plan plan) {
  std::int64_t moves = 0;
  for (std::size_t i = 0, j = 0; moves < plan.cells && i < plan.sources.size() && j < plan.targets.size();) {
    const CellRun source = plan.sources[i];
    const CellRun target = plan.targets[j];
    const bool gives = source.count > 0 && can_give(cells, component, source.cell);
    const bool takes = target.count > 0 && component.displaces(cells.at(target.cell));
    const bool is_downhill = source.height > target.height;
    if (!gives || (takes && !is_downhill && source.dx != 0)) {
      const bool went_as_end =
          source.dx == 0 && source.count > 0 && cells.at(source.cell) != component.material;
      if (went_as_end) use(plan.sources, i, -1, rules::sinking_layers, component.up);
      ++i;
    } else if (!takes || (!is_downhill && target.dx != 0)) {
      ++j;
    } else if (!is_downhill) {
      break;
    } else {
      const CellCoord filled = pour(cells, component, source.cell, target);
      use(plan.sources, i, -1, rules::sinking_layers, component.up);
      use(plan.targets, j, 1, rules::rising_layers, component.up);
      if (filled != target.cell) plan.targets[j].cell = target.cell;
      ++moves;
    }
  }
  return moves;
}

// The ends that it fills are ends no more. Returns the moves, or nothing if air gets in.
std::optional<std::uint64_t> run_siphon(CellAccess& cells, Component& component, int way) {
  const CellCoord crest =
      component.roofed.empty() ? CellCoord{} : highest_first(component, component.roofed, 1).front();
  Siphon siphon;
  if (!siphon.holds(cells, component, {component.ends, component.surface(), crest}, way)) return std::nullopt;
  const auto voids = siphon.voids();
  if (voids.empty()) return 0;
  std::vector<CellCoord> surface = component.tops;
  surface.insert(surface.end(), component.covered.begin(), component.covered.end());
  std::size_t moves = 0;
  for (const CellCoord cell : highest_first(component, surface, way)) {
    if (moves == voids.size() || component.height(cell) < component.surface() - Siphon::deepest_source ||
        !can_give(cells, component, cell))
      continue;
    cells.swap_cells(cell, voids[moves++]);
    lower_column(cells, component, cell);
  }
  std::erase_if(component.ends, [&](const End& end) { return !component.displaces(cells.at(end.open())); });
  return moves;
}

std::optional<std::uint64_t> balance(CellAccess& cells, const Components& components, const Component& it,
                                     int way) {
  Balance balance;
  balance.start();
  for (const auto& [cell, to_cover] : it.contacts) {
    const Balance::CoverIndex cover = components.cover_at(cell + to_cover, it, balance);
    balance.add_sources(cover, cell, 1, to_cover);
    balance.add_targets(cover, cell + to_cover, 1);
  }
  for (const CellCoord cell : lets_air_in(it) ? it.roofed : it.tops)
    balance.add_sources(Balance::air, cell, 1);
  for (const CellCoord cell : it.open_above) balance.add_targets(Balance::air, cell, 1);
  for (const End& end : it.ends) balance.add_targets(Balance::air, end.open(), 1, end.side);
  return balance.settle(cells, it, way);
}

bool is_uneven(const Component& it, const Draws& draws) {
  if (it.size == 1 || rules::is_jam(it.size, it.right - it.left + 1,
                                    it.fall_on_left == it.left && it.fall_on_right == it.right))
    return false;
  return plan_of(it, lets_air_in(it), draws).cells > 0 || (it.may_be_sucked && !it.covered.empty());
}

std::uint64_t level(CellAccess& cells, Component it, const Draws& draws) {
  const auto siphoned = lets_air_in(it) ? std::nullopt : run_siphon(cells, it, draws.pressure_direction());
  return siphoned.value_or(0) + carry_out(cells, it, plan_of(it, !siphoned, draws));
}

std::uint64_t press(ParticleGrid& grid, const Components& components, const Component& it) {
  GridAccess cells(grid);
  const bool is_due = is_uneven(it, grid.draws);
  const bool has_turn = !rules::is_droplet(it.size) || rules::is_droplet_tick(grid.clock.tick);
  const std::uint64_t moves = is_due && has_turn ? level(cells, it, grid.draws) : 0;
  const auto balanced =
      it.contacts.empty() ? std::nullopt : balance(cells, components, it, grid.draws.pressure_direction());
  if (is_due || balanced) grid.activity.note(it.first.chunk(), Change::at(it.first));
  return moves + balanced.value_or(0);
}

}  // namespace

std::uint64_t press_components(ParticleGrid& grid) {
  const Components components(grid);
  const std::size_t count = components.all.size();
  std::uint64_t moves = 0;
  for (std::size_t i = 0; i < count; ++i) {
    const Component& it = components.all[grid.draws.presses_highest_component_first() ? count - 1 - i : i];
    moves += press(grid, components, it);
  }
  return moves;
}

}  // namespace loam::reference
