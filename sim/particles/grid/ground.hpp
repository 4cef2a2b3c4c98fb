#pragma once

#include <array>
#include <vector>

#include "core/clock.hpp"
#include "core/dice.hpp"
#include "loam/settings.hpp"
#include "sim/particles/grid/activity.hpp"
#include "sim/particles/grid/cell_grid.hpp"
#include "sim/particles/grid/draws.hpp"
#include "sim/particles/grid/ledger.hpp"
#include "sim/particles/grid/pace.hpp"

namespace loam {

// A change to two cells that is made later than it was decided, and only if both still hold what the rule
// saw.
struct DeferredStep {
  CellCoord from;
  CellCoord to;
  std::array<Cell, 2> before;
  std::array<Cell, 2> after;
};

// The data that the phases of the particle layer share.
struct Ground {
  Ground(const Settings& settings, const Clock& world_clock, bool may_sleep, jobs::Executor& executor)
      : clock(world_clock),
        dice(settings.seed),
        draws(dice, clock.tick),
        materials(settings.terrain->matter),
        cells(static_cast<int>(settings.width), static_cast<int>(settings.height), materials, executor),
        paces(cells.chunk_columns(), cells.chunk_rows()),
        activity(cells, clock, may_sleep),
        ledger(materials.size()) {
    ledger[materials.air()].generated = std::int64_t{cells.width()} * cells.height();
  }

  Pace pace(CellCoord cell) const { return paces[cell.chunk()].at(cell.column(), cell.row()); }
  // Of a cell that has just been given this material.
  Pace new_pace(Cell material) const {
    return materials.is(material, kinds::mobile) ? Pace::fresh : Pace::none;
  }

  bool holds_any(Cell material) const { return ledger[material].total() != 0; }
  void book(Source source, Cell before, Cell after, std::int64_t count = 1) {
    ledger[before].*source -= count;
    ledger[after].*source += count;
  }

  // Gives a cell another material, and wakes whatever reads it.
  void put(CellCoord cell, Cell material) {
    cells[cell] = material;
    paces[cell.chunk()].set(cell.row(), bit(cell.column()), new_pace(material));
    activity.record(cell.chunk(), Change::at(cell), materials.kind(material));
  }

  // No other job may be in those chunks. Returns false if it came too late.
  bool commit(const DeferredStep& step) {
    if (cells[step.from] != step.before[0] || cells[step.to] != step.before[1]) return false;
    if (step.after[0] != step.before[0]) put(step.from, step.after[0]);
    if (step.after[1] != step.before[1]) put(step.to, step.after[1]);
    return true;
  }

  // The same holds.
  void trade(CellCoord one, CellCoord other) {
    const std::array before{cells[one], cells[other]};
    commit({one, other, before, {before[1], before[0]}});
  }

  const Clock& clock;
  const Dice dice;
  Draws draws;  // Of the tick that is running.
  const MaterialTable materials;
  CellGrid cells;
  PacePlane paces;
  Activity activity;
  std::vector<Account> ledger;  // By Cell.
};

// Ground::put for many cells of one chunk, which are recorded together.
class ChunkWriter {
 public:
  ChunkWriter(Ground& ground, ChunkCoord chunk)
      : ground_(ground), chunk_(chunk), rows_(ground.cells.chunk(chunk)), paces_(ground.paces[chunk]) {}

  Cell at(int column, int row) const { return rows_[row][column]; }

  void put(int column, int row, Cell material) {
    rows_[row][column] = material;
    paces_.set(row, bit(column), ground_.new_pace(material));
    change_ |= {bit(row), bit(column)};
    kinds_ |= ground_.materials.kind(material);
  }

  // Returns whether it changed a cell.
  bool finish() {
    ground_.activity.record(chunk_, change_, kinds_);
    return change_.rows != 0;
  }

 private:
  Ground& ground_;
  ChunkCoord chunk_;
  std::span<CellRow, chunk_side> rows_;
  PaceBits& paces_;
  Change change_;
  std::uint8_t kinds_ = 0;
};

}  // namespace loam
