#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sim/particles/motion/support.cpp"
#include <hwy/foreach_target.h>

#include <algorithm>
#include <bit>

#include "sim/particles/grid/row_vectors-inl.hpp"
#include "sim/particles/motion/motion.hpp"

HWY_BEFORE_NAMESPACE();
namespace loam::HWY_NAMESPACE {
namespace {

// It looks at the rows that are due, and goes on upward for as long as a row's support changes.
void settle_rows(ParticleGrid& grid, ChunkCoord chunk, Mask due) {
  const WideMaterials wide(grid.materials);
  MotionBits& motions = grid.motions[chunk];
  const RowsAround rows(grid.cells, chunk);
  RowMasks changed;
  RowMasks resting;
  RowMasks held_up;
  RowMasks fluid;
  RowMasks gaps;  // Between grains.
  PaddedMasks sinks;
  if (due != all_bits) {
    clear(changed, resting, fluid, gaps);
    std::fill_n(&sinks[0], chunk_side, all_bits);
  }
  Mask rests = 0;
  for (int y = 0; y < chunk_side && due >> y != 0;) {
    const int gap = std::countr_zero(due >> y);
    y += gap;
    if (gap > 0 || y == 0) rests = resting_in(grid.motions, chunk, y - 1);
    const CellRow* beneath = &rows.beneath(y);
    Mask solid = wide.solid_columns(*beneath);
    for (const int end = y + std::countr_one(due >> y); y < end; ++y) {
      const CellRow& row = rows[y];
      const Mask heavy = wide.columns_of(row, kinds::heavy);
      const Mask powder = wide.columns_of(row, kinds::powder);
      sinks[y] = columns_where(
          [&](int x) HWY_ATTR { return hn::Lt(load(*beneath, x), wide.lighter[load(row, x)]); });
      resting[y] = rests = heavy & ~motions.high[y] & (solid | (rests & ~sinks[y]));
      solid = wide.solid_columns(row);
      changed[y] = heavy;
      gaps[y] = ~(powder | solid);
      fluid[y] = wide.columns_of(row, kinds::fluid);
      beneath = &row;
    }
    if (y < chunk_side && rests != (motions.resting(y - 1) & changed[y - 1])) due |= Mask{0xff} << y;
  }
  sinks[chunk_side] = all_bits;  // The chunk above can change while this one is not due.
  RowMasks buried;
  for (int y = 0; y < chunk_side; ++y) {
    const Mask heavy = changed[y];
    const Mask has_lost_support = heavy & motions.low[y] & ~resting[y];
    changed[y] = has_lost_support | (resting[y] & ~motions.low[y]);
    motions.low[y] |= resting[y];
    motions.high[y] |= has_lost_support;
    const Mask stopped_liquid = heavy & gaps[y] & ~motions.high[y];
    held_up[y] = stopped_liquid & ~motions.low[y];
    buried[y] = stopped_liquid & sinks[y + 1] & flanked_columns(gaps[y]);
    fluid[y] &= resting[y];
  }
  ChunkActivity& activity = grid.activity[chunk];
  activity.resting_rows = (activity.resting_rows & ~due) | rows_of(resting);
  activity.held_up_rows = (activity.held_up_rows & ~due) | rows_of(held_up);
  activity.buried_rows = (activity.buried_rows & ~due) | rows_of(buried);
  activity.fluid.rows &= ~due;
  if (activity.fluid.rows == 0) activity.fluid = {};
  activity.fluid |= change_of(fluid.data());
  if (activity.resting_rows != 0) activity.contents |= contents::stopped;
  grid.activity.note(chunk, change_of(changed.data()));
}

}  // namespace
}  // namespace loam::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace loam {

HWY_EXPORT(settle_rows);

Support::Support(ParticleGrid& grid, Isa isa)
    : grid_(grid), settle_rows_(isa.select(HWY_DISPATCH_TABLE(settle_rows))) {}

bool Support::settle(ChunkCoord chunk) {
  ChunkActivity& own = grid_.activity[chunk];
  // In free fall, far from any floor, there is nothing to find.
  const bool has_support =
      own.may_hold(contents::solid | contents::stopped) || resting_in(grid_.motions, chunk, -1) != 0;
  if (!has_support || !own.may_hold(kinds::heavy)) {
    if ((own.resting_rows | own.held_up_rows | own.buried_rows | own.fluid.rows) == 0) return false;
    own.resting_rows = own.held_up_rows = own.buried_rows = 0;
    own.fluid = {};
    return false;
  }
  if (!grid_.activity.is_due(chunk, kinds::heavy, -1)) return false;
  const Mask changed = grid_.activity.changed_rows(chunk, 1);
  const Mask due = changed | changed << 1 | changed >> 1 | bit(0);
  settle_rows_(grid_, chunk, std::popcount(due) > 40 ? all_bits : due);
  return true;
}

}  // namespace loam
#endif
