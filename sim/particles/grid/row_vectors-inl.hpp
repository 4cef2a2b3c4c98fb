// A row of 64 cells as vectors of any width, and its decisions as one 64-bit mask.

#if defined(LOAM_ROW_VECTORS_INL) == defined(HWY_TARGET_TOGGLE)  // Once for each instruction set.
#ifdef LOAM_ROW_VECTORS_INL
#undef LOAM_ROW_VECTORS_INL
#else
#define LOAM_ROW_VECTORS_INL
#endif

#include <hwy/highway.h>

#include <array>
#include <atomic>
#include <bit>
#include <cstring>

#include "sim/particles/grid/particle_grid.hpp"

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

// Writes these columns of a mask. The vectors of a row must come from the left.
HWY_INLINE void store_bits(CellTest test, int column, Mask& mask) {
  if constexpr (cells_per_vector >= 8) {
    const Mask bits = bits_of(test, 0);
    std::memcpy(reinterpret_cast<std::uint8_t*>(&mask) + column / 8, &bits, cells_per_vector / 8);
  } else {
    mask = (column == 0 ? 0 : mask) | bits_of(test, column);
  }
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

HWY_INLINE Mask columns_of(const CellRow& row, Cell material) {
  return columns_where([&](int x) HWY_ATTR { return hn::Eq(load(row, x), all_of(material)); });
}

// table[cell] for each lane, by one shuffle for each page that the cells may be on. With `OnePage`, that is
// the first.
template <bool OnePage>
class CellTable {
 public:
  CellTable(const PerCell<std::uint8_t>& table, MaterialPages pages)
      : table_(table), first_(page(OnePage ? 0 : pages)), second_(first_), second_start_(first_) {
    if constexpr (!OnePage) {
      pages &= pages - (std::has_single_bit(pages) ? 0 : 1);
      second_ = page(pages);
      second_start_ = all_of(start_of(pages));
      others_ = pages & (pages - 1);
    }
  }

  HWY_INLINE Cells operator[](Cells cells) const {
#if HWY_TARGET == HWY_SCALAR
    return all_of(table_[hn::GetLane(cells)]);
#else
    if constexpr (OnePage) return hn::TableLookupBytes(first_, cells);
    const Cells index = hn::And(cells, all_of(materials_per_page - 1));
    const auto from = [&](Cells start, Cells entries, Cells earlier) HWY_ATTR {
      return hn::IfThenElse(hn::Eq(hn::Max(cells, start), cells), hn::TableLookupBytes(entries, index),
                            earlier);
    };
    Cells found = from(second_start_, second_, hn::TableLookupBytes(first_, index));
    for (MaterialPages left = others_; HWY_UNLIKELY(left != 0); left &= left - 1)
      found = from(all_of(start_of(left)), page(left), found);
    return found;
#endif
  }

 private:
  static Cell start_of(MaterialPages pages) {
    return static_cast<Cell>(pages == 0 ? 0 : std::countr_zero(pages) * materials_per_page);
  }
  HWY_INLINE Cells page(MaterialPages pages) const {
    return hn::LoadDup128(cell_tag, &table_[start_of(pages)]);
  }

  const PerCell<std::uint8_t>& table_;
  [[maybe_unused]] Cells first_;
  [[maybe_unused]] Cells second_;
  [[maybe_unused]] Cells second_start_;
  [[maybe_unused]] MaterialPages others_ = 0;
};

// A MaterialTable's answers for vectors. They take *ranks*: cells in which all solids have become the first.
template <bool OnePage>
struct WideMaterials {
  explicit WideMaterials(const ParticleGrid& grid)
      : kinds(grid.materials.kinds(), grid.pages_until(grid.materials.first_solid())),
        lighter(grid.materials.lighter(), grid.pages_until(grid.materials.first_solid())),
        heavier(grid.materials.heavier(), grid.pages_until(grid.materials.first_solid())),
        after_making_way(grid.materials.after_making_way(), grid.pages_until(grid.materials.first_solid())),
        air(all_of(grid.materials.air())),
        first_heavy(all_of(grid.materials.first_heavy())),
        solid(all_of(grid.materials.first_solid())) {}

  // Before AVX-512, only a signed comparison is one instruction.
  static HWY_INLINE CellTest less(Cells one, Cells other) {
    if constexpr (!OnePage) return hn::Lt(one, other);
    const hn::RebindToSigned<decltype(cell_tag)> tag;
    return hn::RebindMask(cell_tag, hn::Lt(hn::BitCast(tag, one), hn::BitCast(tag, other)));
  }

  HWY_INLINE Cells rank(Cells cells) const { return hn::Min(cells, solid); }
  HWY_INLINE Cells rank(const CellRow& row, int x) const { return rank(load(row, x)); }
  HWY_INLINE CellTest is(Cells ranks, std::uint8_t exact_kind) const {
    return hn::Eq(kinds[ranks], all_of(exact_kind));
  }
  HWY_INLINE CellTest is_thin(Cells ranks) const { return less(ranks, first_heavy); }
  HWY_INLINE CellTest is_solid(Cells ranks) const { return hn::Eq(ranks, solid); }
  HWY_INLINE CellTest sinks_into(Cells ranks, Cells other) const { return less(other, lighter[ranks]); }
  HWY_INLINE CellTest rises_into(Cells ranks, Cells other) const {
    return hn::AndNot(less(other, heavier[ranks]), is_thin(other));
  }

  HWY_INLINE Mask columns_of(const CellRow& row, std::uint8_t exact_kind) const {
    return columns_where([&](int x) HWY_ATTR { return is(rank(row, x), exact_kind); });
  }
  HWY_INLINE Mask thin_columns(const CellRow& row) const {
    return columns_where([&](int x) HWY_ATTR { return is_thin(rank(row, x)); });
  }
  HWY_INLINE Mask solid_columns(const CellRow& row) const {
    return columns_where([&](int x) HWY_ATTR { return is_solid(rank(row, x)); });
  }
  HWY_INLINE Mask heavy_columns(const CellRow& row) const {
    return ~(thin_columns(row) | solid_columns(row));
  }

  CellTable<OnePage> kinds;
  CellTable<OnePage> lighter;
  CellTable<OnePage> heavier;
  CellTable<OnePage> after_making_way;
  Cells air;
  Cells first_heavy;
  Cells solid;
};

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
    std::atomic_signal_fence(std::memory_order_acq_rel);
  }
}

// Fills it with the words of a roll. The compiler makes vector code of this loop.
template <class Result>
HWY_INLINE Result draw_words(Dice dice, std::uint32_t first = 0) {
  static_assert(std::endian::native == std::endian::little);
  std::array<std::uint32_t, sizeof(Result) / 4> words;
  for (std::uint32_t i = 0; i < words.size(); ++i) words[i] = dice.word(first + i);
  return std::bit_cast<Result>(words);
}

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
