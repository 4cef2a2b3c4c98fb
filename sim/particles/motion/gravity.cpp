// A row falls as one masked swap with the row beneath, which stays in a register. That leaves a mask for each
// row of where it fell, and the motion states follow from those masks, eight rows at a time.

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sim/particles/motion/gravity.cpp"
#include <hwy/foreach_target.h>

#include <algorithm>
#include <bit>
#include <utility>

#include "core/prefetch.hpp"
#include "sim/particles/grid/row_vectors-inl.hpp"
#include "sim/particles/motion/motion.hpp"

HWY_BEFORE_NAMESPACE();
namespace loam::HWY_NAMESPACE {
namespace {

HWY_INLINE std::uint64_t count_bits(const Mask* masks) {
  std::uint64_t count = 0;
  for (int y = 0; y < chunk_side; ++y) count += std::popcount(masks[y]);
  return count;
}

struct Fallen {
  PaddedMasks fell;
  Mask lifted_in = 0;   // Cells other than air, from the chunk beneath.
  Mask lifted_top = 0;  // And into the top row.
  std::uint8_t contents = 0;
};

// The columns of a chunk that one vector holds.
class Strip {
 public:
  HWY_INLINE Strip(const WideMaterials& wide, const Coins& coins, CellRow* rows, const CellRow* next_rows,
                   int x, Fallen& fallen)
      : wide_(wide),
        coins_(coins),
        rows_(rows),
        next_rows_(next_rows),
        x_(x),
        fallen_(fallen),
        least_(wide.air),
        stalled_(all_of(0)) {}

  // The floor of the world is shared, and must not be written.
  HWY_INLINE void fall_onto(CellRow& beneath, Mask has_made_way, bool is_floor) {
    most_ = lower_ = load(beneath, x_);
    resistance_ = hn::IfThenElse(test_of(has_made_way, x_), blocked(), resistance_of(lower_, 0));
    const Cells landed = turn(0);
    if (!is_floor) store(landed, beneath, x_);
    fallen_.lifted_in |= lifted();
    for (int y = 1; y < chunk_side; ++y) {
      if (hn::AllFalse(cell_tag, falls_)) {
        while (y < chunk_side && lies_still(y)) ++y;
        if (y == chunk_side) break;
        resistance_ = resistance_of(lower_, y);
      }
      store(turn(y), rows_[y - 1], x_);
    }
    store(lower_, rows_[top_row], x_);
    fallen_.lifted_top |= lifted();
    if (!hn::AllTrue(cell_tag, hn::Eq(least_, wide_.air))) fallen_.contents |= kinds::light;
    if (!hn::AllFalse(cell_tag, wide_.is_solid(most_))) fallen_.contents |= contents::solid;
    if (!hn::AllTrue(cell_tag, hn::Eq(stalled_, all_of(0))))
      fallen_.contents |= kinds::heavy | contents::stopped;
  }

 private:
  static HWY_INLINE Cells blocked() { return all_of(255); }
  HWY_INLINE Mask lifted() const { return bits_of(hn::And(falls_, hn::Ne(lower_, wide_.air)), x_); }

  HWY_INLINE Cells take(int y) const {
    if (x_ == 0) prefetch_far(&next_rows_[y]);
    return load(rows_[y], x_);
  }

  // To what lies in row y.
  HWY_INLINE Cells resistance_of(Cells cells, int y) const {
    return hn::IfThenElse(hn::Or(test_of(coins_[y], x_), hn::Lt(cells, wide_.first_heavy)), cells, blocked());
  }

  // Returns what the row beneath then holds.
  HWY_INLINE Cells turn(int y) {
    const Cells upper = take(y);
    const Cells lighter = wide_.lighter[upper];
    falls_ = hn::Lt(resistance_, lighter);
    const Cells landed = hn::IfThenElse(falls_, upper, lower_);
    fallen_.fell[y] = (x_ == 0 ? 0 : fallen_.fell[y]) | bits_of(falls_, x_);
    const Cells after_making_way = hn::IfThenElse(hn::Eq(lower_, wide_.air), lower_, blocked());
    resistance_ = hn::IfThenElse(falls_, after_making_way, resistance_of(upper, (y + 1) & top_row));
    go_on(hn::IfThenElse(falls_, lower_, upper), upper, hn::IfThenZeroElse(falls_, lighter));
    return landed;
  }

  // Most rows of a landed world do, which takes a third of the work to see.
  HWY_INLINE bool lies_still(int y) {
    const Cells upper = take(y);
    const Cells lighter = wide_.lighter[upper];
    if (!hn::AllFalse(cell_tag, hn::Lt(lower_, lighter))) return false;
    if (x_ == 0) fallen_.fell[y] = 0;
    go_on(upper, upper, lighter);
    return true;
  }

  HWY_INLINE void go_on(Cells now, Cells before, Cells stalled) {
    lower_ = now;
    least_ = hn::Min(least_, now);
    most_ = hn::Max(most_, before);
    stalled_ = hn::Max(stalled_, stalled);
  }

  const WideMaterials& wide_;
  const Coins& coins_;
  CellRow* rows_;
  const CellRow* next_rows_;  // They are on another page, where the processor would not look.
  int x_;
  Fallen& fallen_;
  Cells lower_;
  Cells resistance_;
  Cells least_;
  Cells most_;
  Cells stalled_;
  CellTest falls_;
};

// The chunk whose memory is worth asking for. Asking for its own costs next to nothing.
ChunkCoord likely_next(const ParticleGrid& grid, ChunkCoord chunk) {
  const ChunkCoord above{chunk.x, chunk.y + 1};
  return grid.activity.awake().contains(above) ? above : chunk;
}

HWY_INLINE void swap_rows(ParticleGrid& grid, ChunkCoord chunk, Mask has_made_way, Fallen& fallen) {
  const WideMaterials wide(grid.materials);
  CellRow* rows = grid.cells.chunk(chunk).data();
  CellRow& beneath = grid.cells.chunk({chunk.x, chunk.y - 1})[top_row];
  const CellRow* next_rows = grid.cells.chunk(likely_next(grid, chunk)).data();
  Coins coins;
  coins.draw(grid.draws.sinking(chunk));
  for (int x = 0; x < chunk_side; x += cells_per_vector)
    Strip(wide, coins, rows, next_rows, x, fallen).fall_onto(beneath, has_made_way, chunk.y == 0);
  fallen.fell[chunk_side] = 0;
}

// What falls stays at rest if it was, as a sinking column does, and is otherwise falling until it lands. A
// stream that is held up stops from its foot, by a cell a tick. Returns where the states changed.
HWY_INLINE Change update_motion_states(ParticleGrid& grid, ChunkCoord chunk, Mask was_falling_beneath,
                                       Fallen& fallen) {
  MotionBits& motions = grid.motions[chunk];
  const PaddedMasks& fell = fallen.fell;
  PaddedMasks rested;
  PaddedMasks was_falling;
  for (int y = 0; y < chunk_side; ++y) {
    rested[y] = motions.resting(y);
    was_falling[y] = motions.falling(y);
  }
  rested[chunk_side] = 0;
  was_falling[-1] = was_falling_beneath;

  PaddedMasks rests;
  PaddedMasks is_firm;
  const WideMaterials wide(grid.materials);
  const ChunkCoord beneath{chunk.x, chunk.y - 1};
  MotionBits& motions_beneath = grid.motions[beneath];
  if (fell[0] != 0) {
    const Mask lands =
        motions_beneath.resting(top_row - 1) | wide.solid_columns(grid.cells.chunk(beneath)[top_row - 1]);
    motions_beneath.set(top_row, fell[0], MotionState::none);
    motions_beneath.low[top_row] |= fell[0] & rested[0];
    motions_beneath.high[top_row] |= fell[0] & ~rested[0] & ~lands;
    if ((fell[0] & (lands | rested[0])) != 0) grid.activity[beneath].contents |= contents::stopped;
  }
  is_firm[-1] = motions_beneath.resting(top_row);
  Mask any_firm = is_firm[-1];
  for (int y = 0; y < chunk_side; ++y) {
    is_firm[y] = rests[y] = (rested[y] & ~fell[y] & ~fell[y + 1]) | (rested[y + 1] & fell[y + 1]);
    any_firm |= rests[y];
  }
  if (any_firm != 0 || fallen.lifted_in != 0) fallen.contents |= contents::stopped;
  if ((fallen.contents & contents::solid) != 0) {
    is_firm[-1] |= wide.solid_columns(grid.cells.chunk(beneath)[top_row]);
    // Only where something may land.
    for_each_of(change_of(&fell[0]).rows >> 2,
                [&](int y) HWY_ATTR { is_firm[y] |= wide.solid_columns(grid.cells.chunk(chunk)[y]); });
  }

  RowMasks changed;
  for (int y = 0; y < chunk_side; ++y) {
    const Mask arrives = fell[y + 1] & ~rested[y + 1] & ~is_firm[y - 1];
    const Mask falls = arrives | (was_falling[y] & was_falling[y - 1] & ~fell[y] & ~fell[y + 1]);
    changed[y] = (motions.low[y] ^ rests[y]) | (motions.high[y] ^ falls);
    motions.low[y] = rests[y];
    motions.high[y] = falls;
  }
  return change_of(changed.data());
}

// Whether something would have sunk with other coins.
bool could_sink(const ParticleGrid& grid, ChunkCoord chunk) {
  const WideMaterials wide(grid.materials);
  Mask unstable = 0;
  const CellRow* beneath = &grid.cells.row(chunk, -1);
  for (const CellRow& row : grid.cells.chunk(chunk)) {
    unstable |=
        columns_where([&](int x) HWY_ATTR { return hn::Lt(load(*beneath, x), wide.lighter[load(row, x)]); });
    beneath = &row;
  }
  return unstable != 0;
}

// Nothing falls here, but what was fresh is so no more.
std::uint64_t pass_gas(ParticleGrid& grid, ChunkCoord chunk, Gravity::Carry& carry) {
  MotionBits& motions = grid.motions[chunk];
  grid.activity.note(chunk, change_of(motions.high.data()));
  for (int y = 0; y < chunk_side; ++y) motions.low[y] &= ~std::exchange(motions.high[y], 0);
  carry = {};
  return 0;
}

std::uint64_t fall(ParticleGrid& grid, ChunkCoord chunk, Gravity::Carry& carry) {
  if (!grid.activity[chunk].may_hold(kinds::heavy)) return pass_gas(grid, chunk, carry);
  Fallen fallen;
  swap_rows(grid, chunk, carry.has_made_way, fallen);
  const MotionBits& next_motions = grid.motions[likely_next(grid, chunk)];
  for (int y = 0; y < chunk_side; y += 8) {
    prefetch_far(&next_motions.low[y]);
    prefetch_far(&next_motions.high[y]);
  }
  const Mask was_falling_on_top = grid.motions[chunk].falling(top_row);
  Activity& activity = grid.activity;
  activity.note(chunk, update_motion_states(grid, chunk, carry.was_falling, fallen));
  carry = {fallen.lifted_top, was_falling_on_top};

  const Change left = change_of(&fallen.fell[0]);
  ChunkActivity& own = activity[chunk];
  own.contents = fallen.contents;
  if (!own.may_hold(kinds::light)) own.hanging = {};
  own.gas_rows = own.may_hold(kinds::light) ? own.gas_rows | own.gas_rows << 1 | bit(0) : 0;
  if (left.rows == 0) {
    if (own.may_hold(kinds::heavy) && could_sink(grid, chunk)) activity.note(chunk, {bit(1), 0});
    return 0;
  }
  activity.record(chunk, {left.rows | left.rows >> 1, left.columns}, kinds::heavy);
  if (fallen.fell[0] != 0)
    activity.record({chunk.x, chunk.y - 1}, {bit(top_row), fallen.fell[0]}, kinds::heavy);
  return count_bits(&fallen.fell[0]);
}

std::uint64_t rise(ParticleGrid& grid, ChunkCoord chunk, Gravity::Carry& carry) {
  const WideMaterials wide(grid.materials);
  const auto rows = grid.cells.chunk(chunk);
  const ChunkCoord above{chunk.x, chunk.y + 1};
  MotionBits& motions = grid.motions[chunk];
  CellRow& ceiling = grid.cells.chunk(above)[0];
  Mask hangs = grid.motions[above].resting(0) & wide.columns_of(ceiling, kinds::light);
  Mask has_made_way = carry.has_made_way;
  RowMasks rose;
  RowMasks toggled;
  RowMasks stayed;
  RowMasks hanging;
  clear(rose, toggled, stayed, hanging);
  int last = chunk_side;
  for (Mask left = grid.activity[chunk].gas_rows; left != 0; left ^= bit(last)) {
    const int y = top_row - std::countl_zero(left);
    const Mask follows = std::exchange(last, y) == y + 1 ? all_bits : 0;
    CellRow& row = rows[y];
    CellRow& upper = y == top_row ? ceiling : rows[y + 1];
    const Mask gas = wide.columns_of(row, kinds::light);
    const Mask rises = gas & ~(has_made_way & follows) & columns_where([&](int x) HWY_ATTR {
                         return wide.displaces(load(row, x), load(upper, x));
                       });
    has_made_way = rises & columns_where([&](int x) HWY_ATTR { return hn::Ne(load(upper, x), wide.air); });
    hangs = gas & ~rises & ((hangs & follows) | wide.solid_columns(upper));
    rose[y] = rises;
    hanging[y] = hangs;
    stayed[y] = (gas & ~rises) | has_made_way;
    toggled[y] = (motions.low[y] & gas) ^ hangs;
    motions.low[y] ^= toggled[y];
    if (y == top_row && rises == 0) continue;
    for (int x = 0; x < chunk_side; x += cells_per_vector) {
      const Cells riser = load(row, x);
      const Cells displaced = load(upper, x);
      store(hn::IfThenElse(test_of(rises, x), riser, displaced), upper, x);
      store(hn::IfThenElse(test_of(rises, x), displaced, riser), row, x);
    }
  }
  carry.has_made_way = last == 0 ? has_made_way : 0;
  const Change left = change_of(rose.data());
  grid.activity.note(chunk, change_of(toggled.data()));
  grid.activity.record(chunk, {left.rows | left.rows << 1, left.columns}, kinds::light);
  ChunkActivity& own = grid.activity[chunk];
  own.hanging = change_of(hanging.data());
  own.gas_rows = rows_of(stayed) | left.rows << 1;
  if (own.gas_rows == 0) own.contents &= static_cast<std::uint8_t>(~kinds::light);
  if (rose[top_row] != 0) grid.activity.record(above, {bit(0), rose[top_row]}, kinds::light);
  return count_bits(rose.data());
}

Gravity::Kernels gravity_kernels() { return {fall, rise}; }

}  // namespace
}  // namespace loam::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace loam {

HWY_EXPORT(gravity_kernels);

Gravity::Gravity(ParticleGrid& grid, Isa isa)
    : grid_(grid),
      kernels_(isa.select(HWY_DISPATCH_TABLE(gravity_kernels))()),
      after_falling_(grid.cells.chunk_columns(), grid.cells.chunk_rows()),
      after_rising_(grid.cells.chunk_columns(), grid.cells.chunk_rows()) {}

bool Gravity::fall(ChunkCoord chunk, std::uint64_t& moves) {
  if (!grid_.activity.is_due(chunk, kinds::mobile, -1)) return false;
  const ChunkCoord beneath{chunk.x, chunk.y - 1};
  const Left& given = after_falling_[beneath];
  Left& own = after_falling_[chunk];
  own.tick = grid_.clock.tick;
  own.carry = given.tick == own.tick ? given.carry : Carry{0, grid_.motions[beneath].falling(top_row)};
  moves += kernels_.fall(grid_, chunk, own.carry);
  return true;
}

bool Gravity::rise(ChunkCoord chunk, std::uint64_t& moves) {
  if (!grid_.activity.is_due(chunk, kinds::light, 1)) return false;
  const Left& given = after_rising_[{chunk.x, chunk.y + 1}];
  Left& own = after_rising_[chunk];
  own.tick = grid_.clock.tick;
  own.carry = given.tick == own.tick ? given.carry : Carry{};
  moves += kernels_.rise(grid_, chunk, own.carry);
  return true;
}

}  // namespace loam
#endif
