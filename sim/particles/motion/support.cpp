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
template <bool OnePage>
HWY_FLATTEN void settle_rows(ParticleGrid& grid, ChunkCoord chunk, Mask due) {
  const WideMaterials<OnePage> wide(grid);
  MotionBits& motions = grid.motions[chunk];
  const RowsAround rows(grid.cells, chunk);
  RowMasks heavy;
  RowMasks gaps;  // Between grains.
  RowMasks resting;
  PaddedMasks sinks;
  if (due != all_bits) {
    clear(heavy, resting, gaps);
    std::fill_n(&sinks[0], chunk_side, all_bits);
  }
  Mask rests = 0;
  for (int y = 0; y < chunk_side && due >> y != 0;) {
    const int gap = std::countr_zero(due >> y);
    y += gap;
    if (gap > 0 || y == 0) rests = resting_in(grid.motions, chunk, y - 1);
    const int end = y + std::countr_one(due >> y);
    PaddedMasks solid;
    for (int x = 0; x < chunk_side; x += cells_per_vector) {
      Cells beneath = wide.rank(rows.beneath(y), x);
      store_bits(wide.is_solid(beneath), x, solid[y - 1]);
#pragma GCC unroll 4
      for (int row = y; row < end; ++row) {
        const Cells rank = wide.rank(rows[row], x);
        store_bits(wide.sinks_into(rank, beneath), x, sinks[row]);
        store_bits(wide.is_solid(rank), x, solid[row]);
        store_bits(wide.is_thin(rank), x, heavy[row]);
        store_bits(wide.is(rank, kinds::grain), x, gaps[row]);
        beneath = rank;
      }
    }
    for (; y < end; ++y) {
      heavy[y] = ~(heavy[y] | solid[y]);
      gaps[y] = ~(gaps[y] | solid[y]);
      resting[y] = rests = heavy[y] & ~motions.high[y] & (solid[y - 1] | (rests & ~sinks[y]));
    }
    if (y < chunk_side && rests != (motions.resting(y - 1) & heavy[y - 1])) due |= Mask{0xff} << y;
  }
  sinks[chunk_side] = all_bits;  // The chunk above can change while this one is not due.
  RowMasks changed;
  RowMasks held_up;
  RowMasks buried;
  RowMasks fluid;
  for (int y = 0; y < chunk_side; ++y) {
    const Mask has_lost_support = heavy[y] & motions.low[y] & ~resting[y];
    changed[y] = has_lost_support | (resting[y] & ~motions.low[y]);
    motions.low[y] |= resting[y];
    motions.high[y] |= has_lost_support;
    const Mask stopped_liquid = heavy[y] & gaps[y] & ~motions.high[y];
    held_up[y] = stopped_liquid & ~motions.low[y];
    buried[y] = stopped_liquid & sinks[y + 1] & flanked_columns(gaps[y]);
    fluid[y] = resting[y] & gaps[y];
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

Support::Kernel* settle_kernel(bool one_page) { return one_page ? settle_rows<true> : settle_rows<false>; }

}  // namespace
}  // namespace loam::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace loam {

HWY_EXPORT(settle_kernel);

Support::Support(ParticleGrid& grid, Isa isa)
    : grid_(grid),
      settle_rows_(isa.select(HWY_DISPATCH_TABLE(settle_kernel))(grid.materials.has_one_page_of_ranks())) {}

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
