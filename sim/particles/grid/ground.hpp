#pragma once

#include <vector>

#include "core/clock.hpp"
#include "core/dice.hpp"
#include "loam/settings.hpp"
#include "sim/particles/grid/activity.hpp"
#include "sim/particles/grid/cell_grid.hpp"
#include "sim/particles/grid/ledger.hpp"
#include "sim/particles/grid/step.hpp"

namespace loam {

// The data that the phases of the particle layer share.
struct Ground {
  Ground(const Settings& settings, const Clock& world_clock, bool may_sleep)
      : clock(world_clock),
        dice(settings.seed),
        materials(settings.terrain->matter),
        cells(static_cast<int>(settings.width), static_cast<int>(settings.height), materials),
        outlooks(cells.chunk_columns(), cells.chunk_rows(), no_outlook),
        activity(cells, clock, may_sleep),
        ledger(materials.size()) {
    ledger[materials.air()].generated = std::int64_t{cells.width()} * cells.height();
  }

  // Whether even or odd columns of chunks move first in this tick. It is a coin, so that no border has a
  // favored side.
  int first_column() const { return dice.with(Purpose::color_order, clock.tick).coin() ? 1 : 0; }

  void book(Source source, Cell before, Cell after, std::int64_t count = 1) {
    ledger[before].*source -= count;
    ledger[after].*source += count;
  }

  // For a serial phase: carries out a step and wakes whatever reads its ends.
  void commit(const DeferredStep& step) {
    step.write(cells);
    if (step.after[0] != step.before[0]) activity.record_and_wake(step.from.chunk(), Change::at(step.from));
    if (step.after[1] != step.before[1]) activity.record_and_wake(step.to.chunk(), Change::at(step.to));
  }

  const Clock& clock;
  const Dice dice;
  const MaterialTable materials;
  CellGrid cells;
  ChunkPlane<Outlook, chunk_side> outlooks;
  Activity activity;
  std::vector<Account> ledger;  // By Cell.
};

}  // namespace loam
