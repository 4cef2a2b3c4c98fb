// A line crosses one run of cells in each row. A vector finds those runs for many rows at once, and holds
// them against the walls. That is done in binary32, with every cell a little larger than it is, and if that
// meets one, with every cell a little smaller.

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sim/organisms/coupling/sight_line.cpp"
#include <hwy/foreach_target.h>

#include <cmath>

#include "sim/organisms/coupling/bit_plane-inl.hpp"
#include "sim/organisms/coupling/sight_line.hpp"
#include "sim/organisms/stores/space.hpp"

HWY_BEFORE_NAMESPACE();
namespace loam::HWY_NAMESPACE {
namespace {

using sight_line::Verdict;

constexpr int piece_rows = 16;
constexpr Point longest_piece{BitPlane::strip_width - 2.5, piece_rows - 2.5};
constexpr double margin = 1e-3;  // In cells.

// The bits from the column that holds this place on.
HWY_INLINE Words columns_from(Floats x) {
  const Words column = hn::BitCast(word_tag, hn::Add(hn::Sub(x, floats(0.5)), floats(0x1.8p23)));
  return hn::Shl(words(~0U), hn::And(column, words(BitPlane::strip_width - 1)));
}

// The piece is middle + t x half, for t from -1 to 1. It runs to the right, and is not level.
HWY_INLINE bool meets_wall(const BitPlane& walls, Point middle, Point half, CellCoord ignored,
                           double growth) {
  const CellCoord corner{static_cast<int>(middle.x) - (BitPlane::strip_width / 2 - 1),
                         static_cast<int>(middle.y) - (piece_rows / 2 - 1)};
  const Floats t_per_row = floats(1 / half.y);
  const Floats t_to_edge = hn::Mul(hn::Abs(t_per_row), floats(0.5 + growth));
  const auto ignored_column = static_cast<unsigned>(ignored.x - corner.x);
  const Words ignored_bit = words(std::uint64_t{1} << std::min(ignored_column, 32U));
  Words met = words(0);
  HWY_UNROLL(2)
  for (int row = 0; row < piece_rows; row += rows_per_vector) {
    const Floats t = hn::Mul(hn::Add(hn::Iota(float_tag, row + 0.5), floats(corner.y - middle.y)), t_per_row);
    const Floats enters = hn::Max(hn::Sub(t, t_to_edge), floats(-1));
    const Floats leaves = hn::Min(hn::Add(t, t_to_edge), floats(1));
    const auto from = [&](Floats share, double shift) HWY_ATTR {
      return columns_from(
          hn::Add(hn::Mul(share, floats(half.x)), hn::Add(floats(middle.x - corner.x), floats(shift))));
    };
    const Words run = hn::AndNot(from(leaves, 1 + growth), from(enters, -growth));
    const Words open =
        hn::IfThenElseZero(hn::Eq(hn::Iota(word_tag, row), words(ignored.y - corner.y)), ignored_bit);
    const Words in_run = hn::And(run, hn::AndNot(open, patch_at(walls, corner + Offset{0, row})));
    met = hn::Or(met, hn::IfThenElseZero(hn::RebindMask(word_tag, hn::Le(enters, leaves)), in_run));
  }
  return has_any(met);
}

HWY_INLINE Verdict trace_piece(const BitPlane& walls, Point middle, Point half, CellCoord ignored) {
  half = {std::abs(half.x), std::copysign(std::abs(half.y) + 1e-6, half.x * half.y)};
  if (!meets_wall(walls, middle, half, ignored, margin)) return Verdict::clear;
  return meets_wall(walls, middle, half, ignored, -margin) ? Verdict::blocked : Verdict::grazing;
}

Verdict trace_line(const BitPlane& walls, Point from, Point to, CellCoord ignored) {
  const Point back = offset_between(to, from);
  const double length =
      std::max(std::abs(back.x) * (1 / longest_piece.x), std::abs(back.y) * (1 / longest_piece.y));
  if (length <= 1) return trace_piece(walls, along(to, back, 0.5), along({}, back, 0.5), ignored);
  // From the far end, since what hides a buried place lies next to that.
  const int pieces = static_cast<int>(length) + 1;
  const Point half = along({}, back, 0.5 / pieces);
  Verdict verdict = Verdict::clear;
  for (int piece = 0; piece < pieces && verdict != Verdict::blocked; ++piece) {
    const Verdict own = trace_piece(walls, along(to, half, 2 * piece + 1), half, ignored);
    if (own != Verdict::clear) verdict = own;
  }
  return verdict;
}

}  // namespace
}  // namespace loam::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace loam {

HWY_EXPORT(trace_line);

sight_line::Trace* sight_line::trace(Isa isa) { return isa.select(HWY_DISPATCH_TABLE(trace_line)); }

}  // namespace loam
#endif
