#include "sim/particles/chemistry.hpp"

#include <algorithm>
#include <utility>

#include "core/bitmap.hpp"
#include "sim/particles/chemistry_rules.hpp"

namespace loam {

bool Chemistry::has_reactants() const {
  const auto exists = [&](Cell cell) { return ground_.ledger[cell].total() != 0; };
  return std::ranges::any_of(ground_.materials.unstable_pairs(),
                             [&](const auto& pair) { return exists(pair[0]) && exists(pair[1]); });
}

std::size_t Chemistry::plan() {
  // One more search after the last reactant has gone lets its chunk sleep.
  const bool needed_a_search = std::exchange(had_reactants_, has_reactants());
  if (!needed_a_search && !had_reactants_) return 0;
  const std::size_t jobs = ground_.activity.awake().all().cut_into_jobs();
  found_.prepare(jobs);
  return jobs;
}

void Chemistry::find_reactions(std::size_t job) {
  for (const ChunkCoord chunk : ground_.activity.awake().all().chunks(job)) {
    Mask unstable = 0;
    for_each_bit(ground_.activity.due_rows(chunk) | ground_.activity[chunk].unstable, [&](int row) {
      if (roll_row(chunk, row, found_[job])) unstable |= bit(row);
    });
    ground_.activity[chunk].unstable = unstable;
  }
}

bool Chemistry::roll_row(ChunkCoord chunk, int row, std::vector<DeferredStep>& found) const {
  StepContext context{ground_.materials, RowWindow(ground_.cells, chunk, row)};
  const Mask candidates = kernel_.unstable_cells(ground_.materials, context.window);
  if (candidates == 0) return false;
  context.row_dice = ground_.dice.with(Purpose::reaction, ground_.clock.tick, chunk.x, context.place().y);
  bool unstable = false;
  for_each_bit(candidates, [&](int column) {
    context.column = column;
#pragma GCC unroll 3
    for (int contact = 0; contact < std::ssize(contacts); ++contact) {
      if (prospect(context, contact).chance == 0) continue;
      unstable = true;
      if (const auto step = step_of(chemistry_rule(context, contact), context)) found.push_back(*step);
    }
  });
  return unstable;
}

void Chemistry::apply_reactions() {
  steps_.clear();
  found_.drain([&](const DeferredStep& step) { steps_.push_back(step); });
  // A cell with two partners should not always take the one on its left.
  if (ground_.dice.with(Purpose::reaction_order, ground_.clock.tick).coin()) std::ranges::reverse(steps_);

  // Winners first mark their cells, so that a cell that comes out unchanged still reacts only once.
  constexpr Cell taken = 255;
  std::size_t winners = 0;
  for (const DeferredStep& step : steps_) {
    if (!step.is_possible(ground_.cells)) continue;
    ground_.cells[step.from] = ground_.cells[step.to] = taken;
    steps_[winners++] = step;
  }
  for (const DeferredStep& step : std::span(steps_).first(winners)) {
    ground_.commit(step);
    const Source source = step.from == step.to ? Source::decayed : Source::reacted;
    ground_.book(source, step.before[0], step.after[0]);
    ground_.book(source, step.before[1], step.after[1]);
  }
}

}  // namespace loam
