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
  PaddedMasks solid;
  Mask lifted_in = 0;   // Cells other than air, from the chunk beneath.
  Mask lifted_top = 0;  // And into the top row.
  std::uint8_t contents = 0;
};

// For the columns of a chunk that one vector holds. The cell that the next row would fall into is carried
// along, and so is its rank, which is that of a solid if it may not make way.
template <bool OnePage>
HWY_INLINE void fall_in_strip(const WideMaterials<OnePage>& wide, CellRow* rows, CellRow& beneath, int x,
                              const std::array<CellRow, 8>& coins, Mask has_made_way, Fallen& fallen) {
  Cells lower = load(beneath, x);
  Cells resistance = hn::IfThenElse(test_of(has_made_way, x), wide.solid, wide.rank(lower));
  store_bits(wide.is_solid(wide.rank(lower)), x, fallen.solid[-1]);
  Cells stalled = all_of(0);
  CellTest falls;
  const auto turn = [&](int y, Cells& coin, CellRow& target) HWY_ATTR {
    const Cells upper = load(rows[y], x);
    const Cells rank = wide.rank(upper);
    const Cells lighter = wide.lighter[rank];
    const CellTest sinks = WideMaterials<true>::less(coin, all_of(0));
    coin = hn::Add(coin, coin);
    falls = wide.less(resistance, hn::IfThenElse(sinks, lighter, hn::Min(lighter, wide.first_heavy)));
    store(hn::IfThenElse(falls, upper, lower), target, x);
    store_bits(falls, x, fallen.fell[y]);
    lower = hn::IfThenElse(falls, lower, upper);
    resistance = hn::IfThenElse(falls, wide.after_making_way[resistance], rank);
    store_bits(wide.is_solid(rank), x, fallen.solid[y]);
    stalled = hn::Or(stalled, hn::IfThenZeroElse(falls, lighter));
  };
  const auto lifted = [&]() HWY_ATTR { return bits_of(hn::And(falls, hn::Ne(lower, wide.air)), x); };
  Cells coin = load(coins[0], x);
  turn(0, coin, beneath);
  fallen.lifted_in |= lifted();
  for (int y = 1; y < 8; ++y) turn(y, coin, rows[y - 1]);
  for (int first = 8; first < chunk_side; first += 8) {
    coin = load(coins[first / 8], x);
#pragma GCC unroll 8
    for (int y = first; y < first + 8; ++y) turn(y, coin, rows[y - 1]);
  }
  store(lower, rows[top_row], x);
  fallen.lifted_top |= lifted();
  if (!hn::AllTrue(cell_tag, hn::Eq(stalled, all_of(0)))) fallen.contents |= kinds::heavy | contents::stopped;
}

// The chunk whose memory is worth asking for. Asking for its own costs next to nothing.
ChunkCoord likely_next(const ParticleGrid& grid, ChunkCoord chunk) {
  const ChunkCoord above{chunk.x, chunk.y + 1};
  return grid.activity.awake().contains(above) ? above : chunk;
}

template <bool OnePage>
HWY_INLINE void swap_rows(const WideMaterials<OnePage>& wide, ParticleGrid& grid, ChunkCoord chunk,
                          Mask has_made_way, Fallen& fallen) {
  CellRow* rows = grid.cells.chunk(chunk).data();
  CellRow& beneath = grid.cells.chunk({chunk.x, chunk.y - 1})[top_row];
  CellRow floor = beneath;  // That of the world is shared, and must not be written.
  const auto coins = draw_words<std::array<CellRow, 8>>(grid.draws.sinking(chunk));
  // They are on another page, where the processor would not look.
  for (const CellRow& row : grid.cells.chunk(likely_next(grid, chunk))) prefetch_far(&row);
  for (int x = 0; x < chunk_side; x += cells_per_vector)
    fall_in_strip(wide, rows, chunk.y == 0 ? floor : beneath, x, coins, has_made_way, fallen);
  fallen.fell[chunk_side] = 0;
}

// What falls stays at rest if it was, as a sinking column does, and is otherwise falling until it lands. A
// stream that is held up stops from its foot, by a cell a tick. Returns where the states changed.
HWY_INLINE Change update_motion_states(const auto& wide, ParticleGrid& grid, ChunkCoord chunk,
                                       Mask was_falling_beneath, Fallen& fallen) {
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
  Mask any_rests = motions_beneath.resting(top_row);
  Mask any_solid = fallen.solid[-1];
  is_firm[-1] = any_rests | any_solid;
  for (int y = 0; y < chunk_side; ++y) {
    rests[y] = (rested[y] & ~fell[y] & ~fell[y + 1]) | (rested[y + 1] & fell[y + 1]);
    is_firm[y] = rests[y] | fallen.solid[y];
    any_rests |= rests[y];
    any_solid |= fallen.solid[y];
  }
  if (any_rests != 0 || fallen.lifted_in != 0) fallen.contents |= contents::stopped;
  if (any_solid != 0) fallen.contents |= contents::solid;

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

// Whether anything in these rows would fall with some coin.
HWY_INLINE bool could_sink(const auto& wide, const ParticleGrid& grid, ChunkCoord chunk, Mask among) {
  const RowsAround rows(grid.cells, chunk);
  CellTest any = hn::FirstN(cell_tag, 0);
  for_each_of(among, [&](int y) HWY_ATTR {
    for (int x = 0; x < chunk_side; x += cells_per_vector)
      any = hn::Or(any, wide.sinks_into(wide.rank(rows[y], x), wide.rank(rows.beneath(y), x)));
  });
  return !hn::AllFalse(cell_tag, any);
}

// A chunk is often due for a change that moves nothing, such as a leaf that has grown.
HWY_INLINE bool stays_still(const auto& wide, const ParticleGrid& grid, ChunkCoord chunk) {
  if (!grid.activity[chunk].lay_still) return false;
  const Mask changed = grid.activity.changed_rows(chunk, 1);
  Mask unsettled = 0;
  for (const Mask it : grid.motions[chunk].high) unsettled |= it;
  return unsettled == 0 && !could_sink(wide, grid, chunk, changed | changed << 1 | 1);
}

// Nothing falls here, but what was fresh is so no more.
std::uint64_t pass_gas(ParticleGrid& grid, ChunkCoord chunk, Gravity::Carry& carry) {
  MotionBits& motions = grid.motions[chunk];
  grid.activity.note(chunk, change_of(motions.high.data()));
  for (int y = 0; y < chunk_side; ++y) motions.low[y] &= ~std::exchange(motions.high[y], 0);
  carry = {};
  return 0;
}

template <bool OnePage>
HWY_FLATTEN std::uint64_t fall(ParticleGrid& grid, ChunkCoord chunk, Gravity::Carry& carry) {
  if (!grid.activity[chunk].may_hold(kinds::heavy)) return pass_gas(grid, chunk, carry);
  const WideMaterials<OnePage> wide(grid);
  if (stays_still(wide, grid, chunk)) {
    carry = {};
    return 0;
  }
  Fallen fallen;
  swap_rows(wide, grid, chunk, carry.has_made_way, fallen);
  const MotionBits& next_motions = grid.motions[likely_next(grid, chunk)];
  for (int y = 0; y < chunk_side; y += 8) {
    prefetch_far(&next_motions.low[y]);
    prefetch_far(&next_motions.high[y]);
  }
  const Mask was_falling_on_top = grid.motions[chunk].falling(top_row);
  Activity& activity = grid.activity;
  activity.note(chunk, update_motion_states(wide, grid, chunk, carry.was_falling, fallen));
  carry = {fallen.lifted_top, was_falling_on_top};

  const Change left = change_of(&fallen.fell[0]);
  ChunkActivity& own = activity[chunk];
  const bool has_gas = own.may_hold(kinds::light) ||
                       (fallen.lifted_in != 0 && activity[{chunk.x, chunk.y - 1}].may_hold(kinds::light));
  own.contents = fallen.contents | (has_gas ? kinds::light : 0);
  if (has_gas) own.gas_rows |= own.gas_rows << 1 | bit(0);
  own.lay_still = left.rows == 0 && !could_sink(wide, grid, chunk, all_bits);
  if (left.rows == 0) {
    if (!own.lay_still) activity.note(chunk, {bit(1), 0});
    return 0;
  }
  activity.record(chunk, {left.rows | left.rows >> 1, left.columns}, kinds::heavy);
  if (fallen.fell[0] != 0)
    activity.record({chunk.x, chunk.y - 1}, {bit(top_row), fallen.fell[0]}, kinds::heavy);
  return count_bits(&fallen.fell[0]);
}

// What a chunk's light gas did, for each row.
struct Risen {
  RowMasks rose;
  RowMasks lowered;  // Cells other than air that made way.
  RowMasks gas;      // Before it rose.
  PaddedMasks solid;
};

// As fall_in_strip, from the highest of these rows down. A cell that may not make way has the rank of a
// solid.
template <bool OnePage>
HWY_INLINE void rise_in_strip(const WideMaterials<OnePage>& wide, CellRow* rows, CellRow* target, int x,
                              int highest, int lowest, Mask has_made_way, Risen& risen) {
  Cells upper = load(*target, x);
  store_bits(wide.is_solid(wide.rank(upper)), x, risen.solid[highest + 1]);
  Cells resistance = hn::IfThenElse(test_of(has_made_way, x), wide.solid, wide.rank(upper));
  for (int y = highest; y >= lowest; --y) {
    const Cells lower = load(rows[y], x);
    const Cells rank = wide.rank(lower);
    const Cells heavier = wide.heavier[rank];
    const CellTest rises = hn::AndNot(wide.less(resistance, heavier), wide.is_thin(resistance));
    const CellTest is_lowered = hn::AndNot(hn::Eq(resistance, wide.air), rises);
    store(hn::IfThenElse(rises, lower, upper), *target, x);
    upper = hn::IfThenElse(rises, upper, lower);
    resistance = hn::IfThenElse(rises, wide.after_making_way[resistance], rank);
    store_bits(rises, x, risen.rose[y]);
    store_bits(is_lowered, x, risen.lowered[y]);
    store_bits(wide.is_thin(heavier), x, risen.gas[y]);
    store_bits(wide.is_solid(rank), x, risen.solid[y]);
    target = &rows[y];
  }
  store(upper, *target, x);
}

template <bool OnePage>
HWY_FLATTEN std::uint64_t rise(ParticleGrid& grid, ChunkCoord chunk, Gravity::Carry& carry) {
  const WideMaterials<OnePage> wide(grid);
  const auto rows = grid.cells.chunk(chunk);
  const ChunkCoord above{chunk.x, chunk.y + 1};
  MotionBits& motions = grid.motions[chunk];
  CellRow& ceiling = grid.cells.chunk(above)[0];
  CellRow roof = ceiling;  // That of the world is shared, and must not be written.
  CellRow* over_top = grid.cells.contains(above) ? &ceiling : &roof;
  Risen risen;
  RowMasks toggled;
  RowMasks stayed;
  RowMasks hanging;
  clear(risen.rose, toggled, stayed, hanging);
  const Mask has_made_way = std::exchange(carry.has_made_way, 0);
  // A gap of one row is not worth starting anew.
  const Mask gas_rows = grid.activity[chunk].gas_rows;
  for (Mask left = gas_rows | (gas_rows << 1 & gas_rows >> 1); left != 0;) {
    const int highest = top_row - std::countl_zero(left);
    const int lowest = highest + 1 - run_length(left, highest, -1);
    left &= bit(lowest) - 1;
    CellRow* target = highest < top_row ? &rows[highest + 1] : over_top;
    Mask hangs = highest == top_row ? grid.motions[above].resting(0) & wide.thin_columns(ceiling) : 0;
    for (int x = 0; x < chunk_side; x += cells_per_vector)
      rise_in_strip(wide, rows.data(), target, x, highest, lowest, highest == top_row ? has_made_way : 0,
                    risen);
    for (int y = highest; y >= lowest; --y) {
      const Mask stays = risen.gas[y] & ~risen.rose[y];
      hanging[y] = hangs = stays & (hangs | risen.solid[y + 1]);
      stayed[y] = stays | risen.lowered[y];
      toggled[y] = (motions.low[y] & risen.gas[y]) ^ hangs;
      motions.low[y] ^= toggled[y];
    }
    if (lowest == 0) carry.has_made_way = risen.lowered[0];
  }
  const RowMasks& rose = risen.rose;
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

Gravity::Kernels gravity_kernels(bool one_page) {
  return one_page ? Gravity::Kernels{fall<true>, rise<true>} : Gravity::Kernels{fall<false>, rise<false>};
}

}  // namespace
}  // namespace loam::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace loam {

HWY_EXPORT(gravity_kernels);

Gravity::Gravity(ParticleGrid& grid, Isa isa)
    : grid_(grid),
      kernels_(isa.select(HWY_DISPATCH_TABLE(gravity_kernels))(grid.materials.has_one_page_of_ranks())),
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
