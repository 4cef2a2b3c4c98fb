// A row of 64 cells as vectors of any width, and its decisions as one 64-bit mask.

#if defined(LOAM_ROW_VECTORS_INL) == defined(HWY_TARGET_TOGGLE)  // Once for each instruction set.
#ifdef LOAM_ROW_VECTORS_INL
#undef LOAM_ROW_VECTORS_INL
#else
#define LOAM_ROW_VECTORS_INL
#endif

#include <hwy/highway.h>

#include <array>
#include <bit>
#include <cstring>

#include "sim/particles/grid/activity.hpp"
#include "sim/particles/grid/cell_grid.hpp"
#include "sim/particles/grid/draws.hpp"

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

// The neighbors on one side, which at the row's end is a cell of the next chunk.
template <int Side>
HWY_INLINE Cells load_beside(const CellRow& row, int column) {
  const Cells shifted = hn::LoadU(cell_tag, reinterpret_cast<const Cell*>(&row) + column + Side);
  if (column != (Side > 0 ? chunk_side - cells_per_vector : 0)) return shifted;
  const Cell outside = CellGrid::beside(row, Side)[Side > 0 ? 0 : last_column];
  const CellTest is_end = hn::Eq(hn::Iota(cell_tag, 0), all_of(Side > 0 ? cells_per_vector - 1 : 0));
  return hn::IfThenElse(is_end, all_of(outside), shifted);
}

// Gathers test(column), for the first column of each vector.
template <class Test>
HWY_INLINE Mask columns_where(Test test) {
  Mask columns = 0;
  for (int x = 0; x < chunk_side; x += cells_per_vector) columns |= bits_of(test(x), x);
  return columns;
}

// table[cell] for each lane. The table must be 0 from `size` on. It takes one shuffle per 16 entries.
class CellTable {
 public:
  CellTable(const PerCell<std::uint8_t>& table, std::size_t size)
      : first_sixteen_(hn::LoadDup128(cell_tag, table.data())), table_(table), size_(size) {}

  HWY_INLINE Cells operator[](Cells cells) const {
#if HWY_TARGET == HWY_SCALAR
    return hn::GetLane(cells) < size_ ? all_of(table_[hn::GetLane(cells)]) : all_of(0);
#else
    if (HWY_LIKELY(size_ < 16)) return hn::TableLookupBytes(first_sixteen_, hn::Min(cells, all_of(15)));
    const auto pick = [](Cells sixteen, Cells offset) HWY_ATTR {
      // An offset of 16 or more gets the top bit, which selects 0.
      return hn::TableLookupBytesOr0(sixteen, hn::And(hn::SaturatedAdd(offset, all_of(0x70)), all_of(0x8f)));
    };
    Cells found = pick(first_sixteen_, cells);
    const auto add = [&](std::size_t first) HWY_ATTR {
      const Cells offset = hn::Sub(cells, all_of(static_cast<Cell>(first)));
      found = hn::Or(found, pick(hn::LoadDup128(cell_tag, &table_[first]), offset));
    };
    add(16);
    for (std::size_t first = 32; HWY_UNLIKELY(first < size_); first += 16) add(first);
    return found;
#endif
  }

 private:
  [[maybe_unused]] Cells first_sixteen_;
  const PerCell<std::uint8_t>& table_;
  std::size_t size_;
};

// A MaterialTable's answers, for vectors of cells.
struct WideMaterials {
  explicit WideMaterials(const MaterialTable& table)
      : kinds(table.kinds(), table.first_solid()),
        first_displaced(table.first_displaced(), table.first_solid()),
        displaced(table.displaced(), table.first_solid()),
        lighter(table.lighter(), table.first_solid()),
        air(all_of(table.air())),
        first_heavy(all_of(table.first_heavy())),
        first_solid(all_of(table.first_solid())) {}

  HWY_INLINE CellTest is(Cells cells, std::uint8_t kind) const {
    return hn::TestBit(kinds[cells], all_of(kind));
  }
  HWY_INLINE CellTest is_solid(Cells cells) const { return hn::Not(hn::Lt(cells, first_solid)); }
  HWY_INLINE CellTest displaces(Cells cells, Cells other) const {
    return hn::Lt(hn::Sub(other, first_displaced[cells]), displaced[cells]);
  }

  HWY_INLINE Mask columns_of(const CellRow& row, std::uint8_t kind) const {
    return columns_where([&](int x) HWY_ATTR { return is(load(row, x), kind); });
  }
  HWY_INLINE Mask solid_columns(const CellRow& row) const {
    return ~columns_where([&](int x) HWY_ATTR { return hn::Lt(load(row, x), first_solid); });
  }

  CellTable kinds;
  CellTable first_displaced;
  CellTable displaced;
  CellTable lighter;
  Cells air;
  Cells first_heavy;
  Cells first_solid;
};

// The bytes of a row, from Dice::word. The compiler makes vector code of this loop.
HWY_INLINE CellRow draw_bytes(Dice dice, std::uint32_t first_word) {
  static_assert(std::endian::native == std::endian::little);
  std::array<std::uint32_t, Draws::byte_words> words;
  for (std::uint32_t i = 0; i < words.size(); ++i) words[i] = dice.word(first_word + i);
  return std::bit_cast<CellRow>(words);
}

struct alignas(64) RowMasks : std::array<Mask, chunk_side> {};

// With rows -1 and 64.
class PaddedMasks {
 public:
  Mask& operator[](int row) { return masks_[row + padding]; }
  const Mask& operator[](int row) const { return masks_[row + padding]; }

 private:
  static constexpr int padding = 8;
  alignas(64) std::array<Mask, chunk_side + 2 * padding> masks_;
};

// Without the fence the compiler would use a string instruction, which is slow to start.
template <class... Masks>
HWY_INLINE void clear(Masks&... masks) {
  const hn::CappedTag<Mask, 8> tag;
  for (int y = 0; y < chunk_side; y += static_cast<int>(hn::MaxLanes(tag))) {
    (hn::Store(hn::Zero(tag), tag, &masks[y]), ...);
    HWY_FENCE;
  }
}

// A coin for each cell of a chunk.
class Coins {
 public:
  HWY_INLINE void draw(Dice dice) {
    for (std::uint32_t i = 0; i < words_.size(); ++i) words_[i] = dice.word(i);
  }

  Mask operator[](std::size_t row) const {
    Mask coins = 0;
    std::memcpy(&coins, &words_[row * Draws::coin_words], sizeof coins);
    return coins;
  }

 private:
  alignas(64) std::array<std::uint32_t, std::size_t{chunk_side} * Draws::coin_words> words_;
};

// for_each_bit, for a visitor that is vector code.
template <class Visit>
HWY_INLINE void for_each_of(Mask bits, Visit visit) {
  for (; bits != 0; bits &= bits - 1) visit(std::countr_zero(bits));
}

// The rows whose mask is not 0, and the columns of them all.
HWY_INLINE Change change_of(const Mask* masks) {
  const hn::CappedTag<Mask, 8> tag;
  Mask rows = 0;
  auto columns = hn::Zero(tag);
  for (int y = 0; y < chunk_side; y += static_cast<int>(hn::MaxLanes(tag))) {
    const auto some = hn::LoadU(tag, masks + y);
    std::array<std::uint8_t, 8> bits{};
    hn::StoreMaskBits(tag, hn::Ne(some, hn::Zero(tag)), bits.data());
    rows |= Mask{bits[0]} << y;
    columns = hn::Or(columns, some);
  }
  std::array<Mask, hn::MaxLanes(tag)> lanes;
  hn::StoreU(columns, tag, lanes.data());
  Mask all = 0;
  for (const Mask lane : lanes) all |= lane;
  return {rows, all};
}

HWY_INLINE Mask rows_of(const RowMasks& masks) { return change_of(masks.data()).rows; }

}  // namespace loam::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
