#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sim/particles/chemistry/chemistry.cpp"
#include <hwy/foreach_target.h>

#include <algorithm>
#include <utility>

#include "core/bitmap.hpp"
#include "sim/particles/chemistry/chemistry.hpp"
#include "sim/particles/chemistry/chemistry_rules.hpp"
#include "sim/particles/grid/row_vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace loam::HWY_NAMESPACE {
namespace {

Mask unstable_cells(const MaterialTable& materials, const RowWindow& window) {
  const int size = static_cast<int>(materials.size());
  const auto group = [&](Cells cells) HWY_ATTR { return look_up(materials.group(), size, cells); };
  Mask unstable = 0;
  for (int x = 0; x < chunk_side; x += cells_per_vector) {
    const Cells partners = look_up(materials.partners(), size, load(window.row(0), x));
    const Cells touching = hn::Or(group(load_beside(window.row(0), x, 1)), group(load(window.row(1), x)));
    unstable |=
        bits_of(hn::Ne(hn::And(partners, hn::Or(touching, all_of(MaterialTable::decays))), all_of(0)), x);
  }
  const bool end_reacts =
      (materials.partners()[window.at(last_column, 0)] & materials.group()[window.at(chunk_side, 0)]) != 0;
  return unstable | (end_reacts ? bit(last_column) : 0);
}

}  // namespace
}  // namespace loam::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace loam {
namespace {

Mask every_cell(const MaterialTable& /*materials*/, const RowWindow& /*window*/) { return all_bits; }

}  // namespace

HWY_EXPORT(unstable_cells);

Chemistry::Chemistry(Ground& ground, KernelChoice choice)
    : ground_(ground), unstable_cells_(choice.pick(every_cell, HWY_DISPATCH_TABLE(unstable_cells))) {}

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
  const Mask candidates = unstable_cells_(ground_.materials, context.window);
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
    const Source source = step.from == step.to ? &Account::decayed : &Account::reacted;
    ground_.book(source, step.before[0], step.after[0]);
    ground_.book(source, step.before[1], step.after[1]);
  }
}

}  // namespace loam
#endif
