// Has the moves of a chunk planned, and makes them.

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sim/particles/motion/flow.cpp"
#include <hwy/foreach_target.h>

#include <array>
#include <bit>
#include <utility>

#include "core/bitmap.hpp"
#include "core/prefetch.hpp"
#include "sim/particles/grid/row_vectors-inl.hpp"
#include "sim/particles/motion/motion.hpp"

HWY_BEFORE_NAMESPACE();
namespace loam::HWY_NAMESPACE {
namespace {

// The cells of `right` swap places with those to their left. It reads a byte of the rows around the
// copy.
HWY_INLINE void swap_neighbors(const CellRow& copy, Mask right, CellRow& row) {
  const auto* cells = reinterpret_cast<const Cell*>(&copy);
  for (int x = 0; x < chunk_side; x += cells_per_vector) {
    const Cells stays_or_left =
        hn::IfThenElse(test_of(right, x), hn::LoadU(cell_tag, cells + x - 1), load(copy, x));
    store(hn::IfThenElse(test_of(right >> 1, x), hn::LoadU(cell_tag, cells + x + 1), stays_or_left), row, x);
  }
}

template <bool OnePage>
HWY_FLATTEN std::uint64_t move_rows(ParticleGrid& grid, ChunkCoord chunk, Mask rows,
                                    const Flow::RowPlan* plan) {
  const WideMaterials<OnePage> wide(grid);
  const Mask rightward = grid.draws.rightward_rows(chunk.y);
  const auto cells = grid.cells.chunk(chunk);
  MotionBits& motions = grid.motions[chunk];
  std::uint64_t moves = 0;
  Change change;
  // In place, a load that spans the last row would wait until that is stored, which is slow once another core
  // has read it.
  std::array<CellRow, chunk_side + 2> copies;
  for_each_of(rows, [&](int y) HWY_ATTR {
    prefetch_to_write(&cells[y]);
    for (int x = 0; x < chunk_side; x += cells_per_vector) store(load(cells[y], x), copies[y + 1], x);
  });
  for (; rows != 0; rows &= rows - 1, ++plan) {
    const int y = std::countr_zero(rows);
    CellRow& row = cells[y];
    const auto goes_right = static_cast<int>(rightward >> y & 1);
    const Mask right = (plan->steps << (1 - goes_right)) & ~(plan->wanted << goes_right);
    swap_neighbors(copies[y + 1], right, row);
    Mask changed = right | right >> 1;
    for (Mask from = plan->from, to = plan->to; from != 0; from &= from - 1, to &= to - 1) {
      if ((from & -from & plan->wanted) != 0) continue;
      std::swap(row[std::countr_zero(from)], row[std::countr_zero(to)]);
      changed |= (from & -from) | (to & -to);
    }
    const Mask fresh = changed & ~wide.columns_of(row, 0);
    motions.low[y] = (motions.low[y] & ~changed) | fresh;
    motions.high[y] = (motions.high[y] & ~changed) | fresh;
    change |= {Mask{changed != 0} << y, changed};
    moves += std::popcount(changed) / 2;
  }
  grid.activity.record(chunk, change, 0);
  return moves;
}

Flow::Move* flow_mover(bool one_page) { return one_page ? move_rows<true> : move_rows<false>; }

}  // namespace
}  // namespace loam::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace loam {

HWY_EXPORT(flow_mover);

Flow::Flow(ParticleGrid& grid, Isa isa, unsigned workers)
    : grid_(grid),
      plan_(planner(isa, grid.materials)),
      move_(isa.select(HWY_DISPATCH_TABLE(flow_mover))(grid.materials.has_one_page_of_ranks())),
      plans_(grid.cells, workers, chunk_side) {}

bool Flow::plan(const jobs::Visit& visit) {
  const ChunkCoord chunk = visit.chunk;
  Mask due = 0;
  for (const int dx : {-1, 0, 1}) {
    const ChunkActivity& it = grid_.activity[{chunk.x + dx, chunk.y}];
    due |= it.resting_rows | it.held_up_rows | it.gas_rows;
  }
  if (due != 0) due &= grid_.activity.changed_rows_nearby(chunk);
  if (due == 0) return false;
  if (plans_.write(visit, [&](std::vector<RowPlan>& plans) { return plan_(grid_, chunk, due, plans); }))
    grid_.activity.awake().insert(chunk);
  return true;
}

std::uint64_t Flow::move(ChunkCoord chunk) {
  const Mask planned = plans_.rows_of(chunk).all;
  if (planned == 0) return cross_borders(chunk);
  grid_.activity.note(chunk, {planned, 0});
  return move_(grid_, chunk, planned, plans_.of(chunk).data()) + cross_borders(chunk);
}

// Both chunks come to the same verdict, and each writes its own end.
std::uint64_t Flow::cross_borders(ChunkCoord chunk) {
  const auto crossing_rows = [&](int dx) { return plans_.rows_of(chunk + Offset{dx, 0}).crossing; };
  if ((crossing_rows(-1) | crossing_rows(0) | crossing_rows(1)) == 0) return 0;
  ChunkWriter writer(grid_, chunk);
  std::uint64_t moves = 0;
  for_each_bit(crossing_rows(0), [&](int row) {
    const RowPlan::Crossing& in = plan_of(chunk, row)->crossing;
    if (is_wanted(chunk + Offset{in.side, 0}, in.from, row)) return;
    writer.put(in.to, row, in.mover);
    ++moves;
  });
  const Mask rightward = grid_.draws.rightward_rows(chunk.y);
  for (const int side : {-1, 1}) {
    for_each_bit(crossing_rows(side) & (side > 0 ? rightward : ~rightward), [&](int row) {
      const RowPlan::Crossing& out = plan_of(chunk + Offset{side, 0}, row)->crossing;
      if (!is_wanted(chunk, out.from, row)) writer.put(out.from, row, out.displaced);
    });
  }
  writer.finish();
  return moves;
}

const Flow::RowPlan* Flow::plan_of(ChunkCoord chunk, int row) const {
  const Mask planned = plans_.rows_of(chunk).all;
  return (planned & bit(row)) == 0 ? nullptr : &plans_.of(chunk)[std::popcount(planned & (bit(row) - 1))];
}

bool Flow::is_wanted(ChunkCoord chunk, int column, int row) const {
  const RowPlan* plan = plan_of(chunk, row);
  return plan != nullptr && (plan->wanted & bit(column)) != 0;
}

}  // namespace loam
#endif
