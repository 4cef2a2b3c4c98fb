// A row of 64 cells as vectors of any width, and its decisions as one 64-bit mask.

#if defined(LOAM_ROW_VECTORS_INL) == defined(HWY_TARGET_TOGGLE)  // Once for each instruction set.
#ifdef LOAM_ROW_VECTORS_INL
#undef LOAM_ROW_VECTORS_INL
#else
#define LOAM_ROW_VECTORS_INL
#endif

#include <hwy/highway.h>

#include "sim/particles/grid/cell_grid.hpp"

HWY_BEFORE_NAMESPACE();
namespace loam::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

inline constexpr hn::CappedTag<Cell, chunk_side> cell_tag;
inline constexpr int cells_per_vector = static_cast<int>(hn::MaxLanes(cell_tag));
using Cells = hn::Vec<decltype(cell_tag)>;
using CellTest = hn::Mask<decltype(cell_tag)>;

HWY_INLINE Cells all_of(Cell cell) { return hn::Set(cell_tag, cell); }
HWY_INLINE Cells load(const CellRow& row, int column) { return hn::Load(cell_tag, &row[column]); }
HWY_INLINE void store(Cells cells, CellRow& row, int column) { hn::Store(cells, cell_tag, &row[column]); }

// The neighbors on one side. At the row's end that lane holds a cell of the row next in memory, so a
// caller treats the end column apart.
HWY_INLINE Cells load_beside(const CellRow& row, int column, int side) {
  return hn::LoadU(cell_tag, reinterpret_cast<const Cell*>(&row) + column + side);
}

// Highway stores mask bits in little-endian bytes, as every target that it supports orders a word.
HWY_INLINE Mask bits_of(CellTest test, int column) {
  Mask bits = 0;
  hn::StoreMaskBits(cell_tag, test, reinterpret_cast<std::uint8_t*>(&bits));
  return bits << column;
}

HWY_INLINE CellTest test_of(Mask bits, int column) {
  bits >>= column;
  return hn::LoadMaskBits(cell_tag, reinterpret_cast<const std::uint8_t*>(&bits));
}

// table[cell] for each lane. The table must be 0 from `size` on. It takes one shuffle per 16 entries.
HWY_INLINE Cells look_up(const PerCell<std::uint8_t>& table, [[maybe_unused]] int size, Cells cells) {
#if HWY_TARGET == HWY_SCALAR
  return all_of(table[hn::GetLane(cells)]);
#else
  const auto sixteen_from = [&](int first, Cells offset) HWY_ATTR {
    // An offset of 16 or more gets the top bit, which selects 0.
    const Cells index = hn::And(hn::SaturatedAdd(offset, all_of(0x70)), all_of(0x8f));
    return hn::TableLookupBytesOr0(hn::LoadDup128(cell_tag, &table[first]), index);
  };
  Cells found = sixteen_from(0, cells);
  for (int first = 16; first < size; first += 16) {
    cells = hn::Sub(cells, all_of(16));
    found = hn::Or(found, sixteen_from(first, cells));
  }
  return found;
#endif
}

}  // namespace loam::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
