#include "sim/particles/reference/reference_kernel.hpp"

#include <algorithm>
#include <functional>
#include <map>
#include <utility>
#include <vector>

#include "sim/particles/reference/rules.hpp"

namespace loam::reference {
namespace {

void for_each_cell(const CellGrid& cells, auto visit) {
  for (int y = 0; y < cells.height(); ++y) {
    for (int x = 0; x < cells.width(); ++x) visit(CellCoord{x, y});
  }
}

// All darts that one chunk gets.
class DartBoard {
 public:
  DartBoard(const Draws& draws, ChunkCoord chunk) {
    for (const Roll roll : {Roll::reaction_darts, Roll::decay_darts}) {
      for (int layer = 0; layer < Darts::most_layers; ++layer) {
        const Darts darts = draws.darts(chunk, roll, layer);
        for (std::uint32_t dart = 0; dart < darts.count(); ++dart)
          hits_.emplace(darts[dart].number, Hit{darts, layer, dart});
      }
    }
  }

  bool operator()(Contact contact, double layers) const {
    const auto [first, end] = hits_.equal_range(contact.number);
    return std::any_of(first, end, [&](const auto& hit) {
      const auto& [darts, layer, dart] = hit.second;
      return darts.fires(dart, layers - layer);
    });
  }

 private:
  struct Hit {
    Darts darts;
    int layer;
    std::uint32_t dart;
  };

  std::multimap<std::uint32_t, Hit> hits_;
};

}  // namespace

void Kernel::step() {
  if (rules::is_pressure_tick(grid_.clock.tick)) moves_ += press_components(grid_);
  react();
  flow();
  for (int x = 0; x < grid_.cells.width(); ++x) {
    fall(x);
    if (grid_.materials.is(0, kinds::light)) rise(x);  // The lightest material comes first.
    settle(x);
  }
  grid_.cells.for_each_chunk(
      [&](ChunkCoord chunk) { awake_chunk_ticks_ += grid_.activity.sleep_if_settled(chunk) ? 1 : 0; });
  eject();
}

struct Kernel::Fired {
  std::array<CellCoord, 2> cells;
  std::array<Cell, 2> after;
  std::uint64_t priority;
};

void Kernel::roll_contacts(ChunkCoord chunk, std::vector<Fired>& fired) {
  const DartBoard board(grid_.draws, chunk);
  for (int i = 0; i < grid_.cells.columns_in(chunk) * grid_.cells.rows_in(chunk); ++i) {
    const CellCoord place =
        cell_of(chunk, i % grid_.cells.columns_in(chunk), i / grid_.cells.columns_in(chunk));
    for (const Contact::Kind kind : Contact::kinds) {
      const StepAction action = reaction_rule({grid_, place}, kind, std::cref(board));
      if (!std::holds_alternative<Stay>(action)) stay_awake(place);
      if (const auto* change = std::get_if<ReplaceTarget>(&action))
        fired.push_back(
            {{place, place + change->target}, change->after, grid_.draws.contact(place, kind).bits()});
    }
  }
}

// A contact that fires happens if its priority is the highest at both of its cells.
void Kernel::react() {
  const auto is_at_hand = [&](const auto& pair) {
    return grid_.holds_any(pair.a) && grid_.holds_any(pair.b);
  };
  if (std::ranges::none_of(grid_.materials.unstable_pairs(), is_at_hand)) return;
  std::vector<Fired> fired;
  grid_.cells.for_each_chunk([&](ChunkCoord chunk) { roll_contacts(chunk, fired); });
  if (fired.empty()) return;
  std::vector<std::uint64_t> highest(index_of({0, grid_.cells.height()}));
  for (const Fired& it : fired) {
    for (const CellCoord cell : it.cells)
      highest[index_of(cell)] = std::max(highest[index_of(cell)], it.priority);
  }
  for (const auto& [cells, after, priority] : fired) {
    if (priority < highest[index_of(cells[0])] || priority < highest[index_of(cells[1])]) continue;
    const Source source = cells[0] == cells[1] ? &Account::decayed : &Account::reacted;
    for (const int end : {0, 1}) {
      if (grid_.cells[cells[end]] == after[end]) continue;
      grid_.book(source, grid_.cells[cells[end]], after[end]);
      grid_.put(cells[end], after[end]);
    }
  }
}

// Each row goes one way, so no two moves want one cell. A move is called off if another wants the cell that
// it would leave.
void Kernel::flow() {
  std::vector<std::pair<CellCoord, CellCoord>> moves;
  std::vector<bool> is_wanted(index_of({0, grid_.cells.height()}));
  for_each_cell(grid_.cells, [&](CellCoord place) {
    if (!grid_.materials.is(grid_.cells[place], kinds::mobile)) return;
    const StepAction action = flow_rule({grid_, place}, grid_.draws.direction(place.y));
    if (!std::holds_alternative<Stay>(action)) stay_awake(place);
    if (const auto* move = std::get_if<MoveTo>(&action)) {
      moves.emplace_back(place + Offset{move->mover_dx, 0}, place + move->target);
      is_wanted[index_of(place + move->target)] = true;
    }
  });
  for (const auto& [from, to] : moves) {
    if (!is_wanted[index_of(from)]) swap_cells(from, to);
  }
}

// From the floor up, so that a block falls whole. Only air makes way more than once.
void Kernel::fall(int x) {
  bool has_made_way = false;
  MotionState motion_beneath = MotionState::none;
  for (CellCoord place{x, 0}; place.y < grid_.cells.height(); ++place.y) {
    const StepContext it{grid_, place};
    if (!it.is(0, 0, kinds::mobile)) {
      has_made_way = false;
      motion_beneath = MotionState::none;
      continue;
    }
    const MotionState motion = it.motion(0, 0);
    const bool is_in_stream =
        std::exchange(motion_beneath, motion) == MotionState::falling && motion == MotionState::falling;
    const StepAction action = std::exchange(has_made_way, false) ? Stay{} : fall_rule(it);
    if (std::holds_alternative<Wait>(action)) stay_awake(place);
    if (!std::holds_alternative<MoveTo>(action)) {
      if (motion != MotionState::resting && !is_in_stream) set_motion(place, MotionState::none);
      continue;
    }
    const CellCoord beneath{x, place.y - 1};
    const bool lands = grid_.materials.is_solid(it.at(0, -2)) || it.rests(0, -2);
    swap_cells(place, beneath);
    has_made_way = it.self() != grid_.materials.air();
    set_motion(place, MotionState::none);
    set_motion(beneath, lands ? MotionState::none : MotionState::falling);
    if (motion == MotionState::resting) set_motion(beneath, MotionState::resting);
  }
}

// The same upside down. Gas that stays rests if it hangs from a ceiling.
void Kernel::rise(int x) {
  bool has_made_way = false;
  for (CellCoord place{x, grid_.cells.height() - 1}; place.y >= 0; --place.y) {
    const StepContext it{grid_, place};
    const StepAction action = std::exchange(has_made_way, false) ? Stay{} : rise_rule(it);
    if (std::holds_alternative<MoveTo>(action)) {
      const CellCoord above{x, place.y + 1};
      const MotionState motion_above = it.motion(0, 1);
      swap_cells(place, above);
      has_made_way = it.self() != grid_.materials.air();
      set_motion(place, MotionState::none);
      set_motion(above, motion_above);
    } else if (it.is(0, 0, kinds::light)) {
      const bool hangs =
          grid_.materials.is_solid(it.at(0, 1)) || (it.is(0, 1, kinds::light) && it.rests(0, 1));
      set_motion(place, hangs ? MotionState::resting : MotionState::none);
    }
  }
}

// What has lost its support starts afresh, so that it can fall whole.
void Kernel::settle(int x) {
  const MaterialTable& materials = grid_.materials;
  for (CellCoord place{x, 0}; place.y < grid_.cells.height(); ++place.y) {
    const Cell self = grid_.cells[place];
    if (!materials.is(self, kinds::heavy) || grid_.motion(place) == MotionState::falling) continue;
    const CellCoord beneath{x, place.y - 1};
    const Cell floor = grid_.cells[beneath];
    if (materials.is_solid(floor) ||
        (grid_.motion(beneath) == MotionState::resting && !materials.displaces(self, floor))) {
      set_motion(place, MotionState::resting);
    } else if (grid_.motion(place) == MotionState::resting) {
      set_motion(place, MotionState::fresh);
    }
  }
}

// A row is taken from the back, so that each cell goes out past those before it.
void Kernel::eject() {
  std::vector<CellCoord> buried;
  const int width = grid_.cells.width();
  for (int y = 0; y < grid_.cells.height(); ++y) {
    const int side = grid_.draws.direction(y);
    for (int i = 0; i < width; ++i) {
      const CellCoord place{side > 0 ? i : width - 1 - i, y};
      if (is_buried({grid_, place})) buried.push_back(place);
    }
  }
  for (const CellCoord place : buried) {
    const StepAction action = eject_rule({grid_, place}, grid_.draws.direction(place.y));
    if (const auto* move = std::get_if<MoveTo>(&action)) swap_cells(place, place + move->target);
  }
}

void Kernel::swap_cells(CellCoord one, CellCoord other) {
  grid_.swap_cells(one, other);
  ++moves_;
}

void Kernel::set_motion(CellCoord cell, MotionState motion) {
  if (grid_.motion(cell) == motion) return;
  grid_.set_motion(cell, motion);
  stay_awake(cell);
}

std::size_t Kernel::index_of(CellCoord cell) const {
  return static_cast<std::size_t>(cell.y) * grid_.cells.width() + cell.x;
}

}  // namespace loam::reference
