#pragma once

#include <array>
#include <cstdint>
#include <utility>
#include <vector>

#include "core/clock.hpp"
#include "core/dice.hpp"
#include "loam/settings.hpp"
#include "sim/particles/grid/activity.hpp"
#include "sim/particles/grid/cell_grid.hpp"
#include "sim/particles/grid/draws.hpp"
#include "sim/particles/grid/ledger.hpp"

namespace loam {

// What a particle was doing when the last tick ended. It is state: a still picture cannot tell a stream from
// a pillar. Cells that never move, such as air and solids, have `none`.
enum class MotionState : std::uint8_t {
  none = 0,     // Held up by something that is itself on its way.
  resting = 1,  // Borne by a solid, or by resting matter. A light gas rests against a ceiling.
  falling = 2,  // It fell, or stands in a stream that has not landed yet.
  fresh = 3,    // It got here in any other way than by falling, and has not had its turn to fall.
};

// The two bits of each motion state in a chunk, as a mask for each row.
struct alignas(64) MotionBits {
  std::array<Mask, chunk_side> low{};
  std::array<Mask, chunk_side> high{};

  Mask resting(int row) const { return low[row] & ~high[row]; }
  Mask falling(int row) const { return high[row] & ~low[row]; }
  Mask any(int row) const { return low[row] | high[row]; }

  MotionState at(int column, int row) const {
    return static_cast<MotionState>((low[row] >> column & 1) | (high[row] >> column & 1) << 1);
  }

  void set(int row, Mask columns, MotionState motion) {
    const auto bits = static_cast<Mask>(motion);
    low[row] = (low[row] & ~columns) | (columns & -(bits & 1));
    high[row] = (high[row] & ~columns) | (columns & -(bits >> 1));
  }
};

// Rows -1 and 64 are those of the chunks below and above.
inline Mask resting_in(const ChunkPlane<MotionBits>& motions, ChunkCoord chunk, int row) {
  return motions[{chunk.x, chunk.y + (row >> chunk_shift)}].resting(row & top_row);
}

// The data that the phases of the particle layer share.
struct ParticleGrid {
  ParticleGrid(const Settings& settings, const Clock& world_clock, bool may_sleep, jobs::Executor& executor)
      : clock(world_clock),
        dice(settings.seed),
        draws(dice, clock.tick),
        materials(settings.terrain->matter),
        cells(static_cast<int>(settings.width), static_cast<int>(settings.height), materials, executor),
        motions(cells.chunk_columns(), cells.chunk_rows()),
        activity(cells, clock, may_sleep),
        ledger(materials.size()) {
    ledger[materials.air()].generated = std::int64_t{cells.width()} * cells.height();
  }

  void begin_tick() {
    draws = Draws(dice, clock.tick);
    if (materials.wall() < 2 * materials_per_page) return;
    pages = 0;
    const auto add = [&](Cell material) { pages |= 1U << material / materials_per_page; };
    for (Cell material = 0; material < materials.wall(); ++material) {
      if (holds_any(material)) add(material);
    }
    for (const auto& [a, b, is_decay] : materials.unstable_pairs()) {
      add(materials.transformation(a, b, is_decay).self);
      add(materials.transformation(a, b, is_decay).other);
    }
  }
  // For a table whose higher materials are looked up as this one.
  MaterialPages pages_until(Cell last) const {
    const MaterialPages own = 1U << last / materials_per_page;
    return (pages & (own - 1)) | own;
  }

  MotionState motion(CellCoord cell) const { return motions[cell.chunk()].at(cell.column(), cell.row()); }
  void set_motion(CellCoord cell, MotionState state) {
    motions[cell.chunk()].set(cell.row(), bit(cell.column()), state);
  }
  // Of a cell that has just been given this material.
  MotionState new_motion(Cell material) const {
    return materials.is(material, kinds::mobile) ? MotionState::fresh : MotionState::none;
  }

  bool holds_any(Cell material) const { return ledger[material].total() != 0; }
  void book(Source source, Cell before, Cell after, std::int64_t count = 1) {
    ledger[before].*source -= count;
    ledger[after].*source += count;
  }

  // Gives a cell another material, and wakes whatever reads it.
  void put(CellCoord cell, Cell material) {
    cells[cell] = material;
    set_motion(cell, new_motion(material));
    activity.record(cell.chunk(), Change::at(cell), materials.kind(material));
  }

  // No other job may be in those chunks.
  void swap_cells(CellCoord one, CellCoord other) {
    const Cell first = cells[one];
    if (first == cells[other]) return;
    put(one, cells[other]);
    put(other, first);
  }

  const Clock& clock;
  const Dice dice;
  Draws draws;                // Of the tick that is running.
  MaterialPages pages = ~0U;  // With a material that may be here in this tick.
  const MaterialTable materials;
  CellGrid cells;
  ChunkPlane<MotionBits> motions;  // Chunks of air and rock take no memory here.
  Activity activity;
  std::vector<Account> ledger;  // By Cell.
};

// ParticleGrid::put for many cells of one chunk, which are recorded together.
class ChunkWriter {
 public:
  ChunkWriter(ParticleGrid& grid, ChunkCoord chunk)
      : grid_(grid), chunk_(chunk), rows_(grid.cells.chunk(chunk)), motions_(grid.motions[chunk]) {}

  Cell at(int column, int row) const { return rows_[row][column]; }

  // It has no branch, though a cell that is of this material already stays as it is.
  void put(int column, int row, Cell material) {
    const Mask is_new = std::exchange(rows_[row][column], material) != material ? 1 : 0;
    motions_.set(row, is_new << column, grid_.new_motion(material));
    change_ |= {is_new << row, is_new << column};
    kinds_ |= grid_.materials.kind(material);
  }

  // Returns whether it changed a cell.
  bool finish() {
    grid_.activity.record(chunk_, change_, kinds_);
    return change_.rows != 0;
  }

 private:
  ParticleGrid& grid_;
  ChunkCoord chunk_;
  std::span<CellRow, chunk_side> rows_;
  MotionBits& motions_;
  Change change_;
  std::uint8_t kinds_ = 0;
};

}  // namespace loam
