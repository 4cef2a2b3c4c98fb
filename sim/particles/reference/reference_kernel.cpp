#include "sim/particles/reference/reference_kernel.hpp"

#include <algorithm>
#include <utility>

#include "sim/particles/reference/cell_rules.hpp"
#include "sim/particles/reference/pressure_rule.hpp"

namespace loam {
namespace {

void for_each_cell(const CellGrid& cells, auto visit) {
  for (int y = 0; y < cells.height(); ++y) {
    for (int x = 0; x < cells.width(); ++x) visit(CellCoord{x, y});
  }
}

}  // namespace

void ReferenceKernel::step() {
  moves_ += reference::press_bodies(ground_);
  react();
  flow();
  for (int x = 0; x < ground_.cells.width(); ++x) {
    fall(x);
    if (ground_.materials.is(0, kinds::light)) rise(x);  // The lightest material comes first.
    settle(x);
  }
  ground_.cells.for_each_chunk(
      [&](ChunkCoord chunk) { awake_chunk_ticks_ += ground_.activity.sleep_if_settled(chunk) ? 1 : 0; });
  wring();
}

// A contact that fires happens if its lot is the highest at both of its cells.
void ReferenceKernel::react() {
  std::vector<std::pair<DeferredStep, std::uint64_t>> fired;
  for_each_cell(ground_.cells, [&](CellCoord place) {
    if (ground_.materials.is_inert(ground_.cells[place])) return;
    for (int contact = 0; contact < std::ssize(reference::contacts); ++contact) {
      const StepAction action = reference::reaction_rule({ground_, place}, contact);
      if (!std::holds_alternative<Stay>(action)) stay_awake(place);
      const auto* change = std::get_if<ReplaceTarget>(&action);
      if (change == nullptr) continue;
      const CellCoord other = place + change->target;
      fired.emplace_back(DeferredStep{place,
                                      other,
                                      {ground_.cells[place], ground_.cells[other]},
                                      {change->self_becomes, change->target_becomes}},
                         ground_.draws.lot(place, contact));
    }
  });
  if (fired.empty()) return;
  std::vector<std::uint64_t> highest(index_of({0, ground_.cells.height()}));
  for (const auto& [step, lot] : fired) {
    for (const CellCoord cell : {step.from, step.to})
      highest[index_of(cell)] = std::max(highest[index_of(cell)], lot);
  }
  for (const auto& [step, lot] : fired) {
    if (lot < highest[index_of(step.from)] || lot < highest[index_of(step.to)]) continue;
    ground_.commit(step);
    const Source source = step.from == step.to ? &Account::decayed : &Account::reacted;
    for (const int end : {0, 1}) ground_.book(source, step.before[end], step.after[end]);
  }
}

// Each row goes one way, so no two moves want one cell. A move is called off if another wants the cell that
// it would leave.
void ReferenceKernel::flow() {
  std::vector<std::pair<CellCoord, CellCoord>> moves;
  std::vector<bool> is_wanted(index_of({0, ground_.cells.height()}));
  for_each_cell(ground_.cells, [&](CellCoord place) {
    if (!ground_.materials.is(ground_.cells[place], kinds::mobile)) return;
    const StepAction action = reference::flow_rule({ground_, place}, ground_.draws.direction(place.y));
    if (!std::holds_alternative<Stay>(action)) stay_awake(place);
    if (const auto* move = std::get_if<MoveTo>(&action)) {
      moves.emplace_back(place + Offset{move->mover_dx, 0}, place + move->target);
      is_wanted[index_of(place + move->target)] = true;
    }
  });
  for (const auto& [from, to] : moves) {
    if (!is_wanted[index_of(from)]) trade(from, to);
  }
}

// From the floor up, so that a block falls whole. Only air makes way more than once.
void ReferenceKernel::fall(int x) {
  bool has_made_way = false;
  Pace pace_beneath = Pace::none;
  for (CellCoord place{x, 0}; place.y < ground_.cells.height(); ++place.y) {
    const StepContext it{ground_, place};
    if (!it.is(0, 0, kinds::mobile)) {
      has_made_way = false;
      pace_beneath = Pace::none;
      continue;
    }
    const Pace pace = it.pace(0, 0);
    const bool is_in_stream = std::exchange(pace_beneath, pace) == Pace::falling && pace == Pace::falling;
    const StepAction action = std::exchange(has_made_way, false) ? Stay{} : reference::fall_rule(it);
    if (std::holds_alternative<Wait>(action)) stay_awake(place);
    if (!std::holds_alternative<MoveTo>(action)) {
      if (pace != Pace::resting && !is_in_stream) set_pace(place, Pace::none);
      continue;
    }
    const CellCoord beneath{x, place.y - 1};
    const bool lands = ground_.materials.is_solid(it.at(0, -2)) || it.rests(0, -2);
    trade(place, beneath);
    has_made_way = it.self() != ground_.materials.air();
    set_pace(place, Pace::none);
    set_pace(beneath, lands ? Pace::none : Pace::falling);
    if (pace == Pace::resting) set_pace(beneath, Pace::resting);
  }
}

// The same upside down. Gas that stays rests if it hangs from a ceiling.
void ReferenceKernel::rise(int x) {
  bool has_made_way = false;
  for (CellCoord place{x, ground_.cells.height() - 1}; place.y >= 0; --place.y) {
    const StepContext it{ground_, place};
    const StepAction action = std::exchange(has_made_way, false) ? Stay{} : reference::rise_rule(it);
    if (std::holds_alternative<MoveTo>(action)) {
      const CellCoord above{x, place.y + 1};
      const Pace pace_above = it.pace(0, 1);
      trade(place, above);
      has_made_way = it.self() != ground_.materials.air();
      set_pace(place, Pace::none);
      set_pace(above, pace_above);
    } else if (it.is(0, 0, kinds::light)) {
      const bool hangs =
          ground_.materials.is_solid(it.at(0, 1)) || (it.is(0, 1, kinds::light) && it.rests(0, 1));
      set_pace(place, hangs ? Pace::resting : Pace::none);
    }
  }
}

// What has lost its footing starts afresh, so that it can fall whole.
void ReferenceKernel::settle(int x) {
  const MaterialTable& materials = ground_.materials;
  for (CellCoord place{x, 0}; place.y < ground_.cells.height(); ++place.y) {
    const Cell self = ground_.cells[place];
    if (!materials.is(self, kinds::heavy) || ground_.pace(place) == Pace::falling) continue;
    const CellCoord beneath{x, place.y - 1};
    const Cell floor = ground_.cells[beneath];
    if (materials.is_solid(floor) ||
        (ground_.pace(beneath) == Pace::resting && !materials.displaces(self, floor))) {
      set_pace(place, Pace::resting);
    } else if (ground_.pace(place) == Pace::resting) {
      set_pace(place, Pace::fresh);
    }
  }
}

// A row is taken from the back, so that each cell goes out past those before it.
void ReferenceKernel::wring() {
  std::vector<CellCoord> buried;
  const int width = ground_.cells.width();
  for (int y = 0; y < ground_.cells.height(); ++y) {
    const int side = ground_.draws.direction(y);
    for (int i = 0; i < width; ++i) {
      const CellCoord place{side > 0 ? i : width - 1 - i, y};
      if (reference::is_buried({ground_, place})) buried.push_back(place);
    }
  }
  for (const CellCoord place : buried) {
    const StepAction action = reference::wring_rule({ground_, place}, ground_.draws.direction(place.y));
    if (const auto* move = std::get_if<MoveTo>(&action)) trade(place, place + move->target);
  }
}

void ReferenceKernel::trade(CellCoord one, CellCoord other) {
  const Cell mover = ground_.cells[one];
  ground_.put(one, ground_.cells[other]);
  ground_.put(other, mover);
  ++moves_;
}

void ReferenceKernel::set_pace(CellCoord cell, Pace pace) {
  if (ground_.pace(cell) == pace) return;
  ground_.paces[cell.chunk()].set(cell.row(), bit(cell.column()), pace);
  stay_awake(cell);
}

std::size_t ReferenceKernel::index_of(CellCoord cell) const {
  return static_cast<std::size_t>(cell.y) * ground_.cells.width() + cell.x;
}

}  // namespace loam
