#include "sim/particles/motion/chunk_pass.hpp"

#include "core/bitmap.hpp"
#include "sim/particles/motion/motion_rules.hpp"
#include "sim/particles/motion/outlook.hpp"

namespace loam {

Outlook ChunkPass::beyond(int row) const {
  return {ground_.outlooks.items({chunk_.x - 1, chunk_.y})[row][side_index(-1)],
          ground_.outlooks.items({chunk_.x + 1, chunk_.y})[row][side_index(1)]};
}

void ChunkPass::refresh_outlook(int row, bool is_causeway) {
  Outlook outlook = no_outlook;
  if (is_causeway) {
    watchful |= bit(row);
    const Outlook further = beyond(row);
    for (const int side : {-1, 1}) {
      outlook[side_index(side)] = least_obstacle(window(row), side, further[side_index(side)], materials());
    }
  }
  if (outlook == outlooks_[row]) return;
  outlooks_[row] = outlook;
  record.change.rows |= bit(row);
}

void ChunkPass::flow(int row, Mask candidates) {
  const CellCoord start = cell_of(chunk_, 0, row);
  StepContext context{
      .materials = materials(),
      .window = window(row),
      .row_dice = ground_.dice.with(Purpose::flow, ground_.clock.tick, start.x, start.y),
      .beyond = beyond(row),
      .favored_side = ground_.dice.with(Purpose::far_side, start.y).coin() ? 1 : -1,
  };
  std::array<Step, std::size_t{2} * chunk_side> steps;
  int count = 0;
  for_each_bit(candidates, [&](int column) {
    context.column = column;
    const FlowRule rule(context);
    if (rule.looks_far()) watchful |= bit(row);
    const StepAction action = rule.decide();
    if (const auto* leader = std::get_if<MoveTo>(&action)) {
      steps[count++] = *step_of(action, context);
      if (const auto second = step_of(rule.follow(*leader), context)) steps[count++] = *second;
    }
  });
  // Two steps may want one cell, and neither side should always win.
  const bool leftward = context.row_dice.coin();
  for (int i = 0; i < count; ++i) perform(steps[leftward ? count - 1 - i : i]);
}

// A chunk that goes second sees its neighbor's cells after they fell, and so sees weight a tick before its
// owner does. A thin stream has too little for both, and would lean toward the border.
bool ChunkPass::yields_to_neighbor(const Step& step) const {
  const auto is_same = [&](int dx) { return ground_.cells[step.from + Offset{dx, 1}] == step.before[0]; };
  const bool goes_second = ground_.first_column() != (chunk_.x & 1);
  return goes_second && !is_same(-1) && !is_same(1) &&
         ground_.dice.with(Purpose::tap, ground_.clock.tick, step.from.x, step.from.y).coin();
}

// A column sinks one cell a tick. Inside the chunk the rows above see it sinking and leave it alone; a
// neighbor's stands still until the serial phase, and would be riddled with holes.
void ChunkPass::tap_neighbor(const Step& step) {
  Mask& tapped = tapped_[side_index(step.from.chunk().x - chunk_.x)];
  if ((tapped & bit(step.from.column())) == 0 && !yields_to_neighbor(step)) {
    tapped |= bit(step.from.column());
    deferred_.push_back(step);
  } else {
    record.change.rows |= bit(step.from.row());  // Keeps the row due, to try again.
  }
}

void ChunkPass::perform(const Step& step) {
  if (step.from.chunk() != chunk_) {
    tap_neighbor(step);
  } else if (step.to.chunk() != chunk_) {
    deferred_.push_back(step);
  } else if (step.is_possible(ground_.cells)) {
    step.write(ground_.cells);
    record.change |= Change::at(step.from) |= Change::at(step.to);
    if (step.after[0] != materials().air()) record.raised |= bit(step.from.column());
    ++record.moves;
  }
}

}  // namespace loam
