// Vectors find the contacts of a row whose materials may react, and draw a byte for each. Only the few whose
// byte is low enough go on: they roll exactly, and then roll the contacts that could take one of their cells.

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sim/particles/chemistry/chemistry.cpp"
#include <hwy/foreach_target.h>

#include <algorithm>
#include <utility>

#include "core/bitmap.hpp"
#include "sim/particles/chemistry/chemistry.hpp"
#include "sim/particles/chemistry/contacts.hpp"
#include "sim/particles/grid/row_vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace loam::HWY_NAMESPACE {
namespace {

class RowSearch {
 public:
  RowSearch(const ParticleGrid& grid, ChunkCoord chunk, std::vector<Chemistry::Outcome>& outcomes)
      : group_(grid.materials.group(), grid.materials.first_inert()),
        partners_(grid.materials.partners(), grid.materials.first_inert()),
        reaction_odds_(grid.materials.reaction_odds(), grid.materials.first_inert()),
        decay_odds_(grid.materials.decay_odds(), grid.materials.first_inert()),
        is_filter_exact_(grid.materials.has_a_group_for_each()),
        rows_(grid.cells, chunk),
        contacts_(grid, chunk),
        outcomes_(outcomes) {}

  // Returns the rows in which any draw could have changed a cell.
  Mask search(Mask rows) {
    std::array<RowMasks, 3> possible;
    clear(possible[0], possible[1], possible[2]);
    for_each_of(rows, [&](int y) HWY_ATTR {
      const auto found = [&](auto bits) HWY_ATTR {
        return columns_where([&](int x) HWY_ATTR { return hn::Ne(bits(x), all_of(0)); });
      };
      const Mask across =
          found([&](int x) HWY_ATTR { return hn::And(partners_[selves(y, x)], group_[to_the_right(y, x)]); });
      const Mask upward =
          found([&](int x) HWY_ATTR { return hn::And(partners_[selves(y, x)], group_[above(y, x)]); });
      possible[Contacts::decay][y] = found([&](int x) HWY_ATTR { return decay_odds_[selves(y, x)]; });
      possible[Contacts::rightward][y] = across;
      possible[Contacts::upward][y] = upward;
    });
    const auto odds_with = [&](int y, int x, Cells others) HWY_ATTR {
      return hn::Min(reaction_odds_[selves(y, x)], reaction_odds_[others]);
    };
    const Mask across = roll(Contacts::rightward, possible,
                             [&](int y, int x) HWY_ATTR { return odds_with(y, x, to_the_right(y, x)); });
    const Mask upward =
        roll(Contacts::upward, possible, [&](int y, int x) HWY_ATTR { return odds_with(y, x, above(y, x)); });
    return across | upward |
           roll(Contacts::decay, possible, [&](int y, int x) HWY_ATTR { return decay_odds_[selves(y, x)]; });
  }

 private:
  HWY_INLINE Cells selves(int y, int x) const { return load(rows_[y], x); }
  HWY_INLINE Cells to_the_right(int y, int x) const { return load_beside<1>(rows_[y], x); }
  HWY_INLINE Cells above(int y, int x) const { return load(rows_.above(y), x); }

  HWY_INLINE Mask roll(int contact, const std::array<RowMasks, 3>& all_possible, auto odds) {
    const RowMasks& possible = all_possible[contact];
    Mask rows = rows_of(possible);
    if (!is_filter_exact_) rows = without_false_alarms(contact, possible, rows);
    Mask lucky_rows = 0;
    RowMasks lucky;
    std::array<CellRow, chunk_side> bytes;
    for_each_of(rows, [&](int y) HWY_ATTR {
      bytes[y] = draw_bytes(contacts_.roll(), Draws::first_byte_word(y, contact));
      lucky[y] =
          possible[y] & ~columns_where([&](int x) HWY_ATTR { return hn::Gt(load(bytes[y], x), odds(y, x)); });
      lucky_rows |= Mask{lucky[y] != 0} << y;
    });
    for_each_bit(lucky_rows, [&](int y) {
      for_each_bit(lucky[y], [&](int x) { contacts_.try_to_fire({x, y}, contact, bytes[y][x], outcomes_); });
    });
    return rows;
  }

  Mask without_false_alarms(int contact, const RowMasks& possible, Mask rows) const {
    for_each_bit(rows, [&](int y) {
      Mask left = possible[y];
      while (left != 0 && contacts_.transformation_at({std::countr_zero(left), y}, contact).chance == 0)
        left &= left - 1;
      if (left == 0) rows ^= bit(y);
    });
    return rows;
  }

  CellTable group_;
  CellTable partners_;
  CellTable reaction_odds_;
  CellTable decay_odds_;
  bool is_filter_exact_;
  RowsAround rows_;
  Contacts contacts_;
  std::vector<Chemistry::Outcome>& outcomes_;
};

HWY_FLATTEN Mask search_rows(const ParticleGrid& grid, ChunkCoord chunk, Mask rows,
                             std::vector<Chemistry::Outcome>& outcomes) {
  return RowSearch(grid, chunk, outcomes).search(rows);
}

}  // namespace
}  // namespace loam::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace loam {

HWY_EXPORT(search_rows);

Chemistry::Chemistry(ParticleGrid& grid, Isa isa, unsigned workers)
    : grid_(grid),
      search_(isa.select(HWY_DISPATCH_TABLE(search_rows))),
      outcomes_(grid.cells, workers, std::size_t{chunk_side} * chunk_side),
      gains_(workers) {}

void Chemistry::look_for_reactants() {
  const bool has_reactants = std::ranges::any_of(grid_.materials.unstable_pairs(), [&](const auto& pair) {
    return grid_.holds_any(pair[0]) && grid_.holds_any(pair[1]);
  });
  // One more search after the last reactant has gone lets its chunk sleep.
  is_needed_ = std::exchange(had_reactants_, has_reactants) || has_reactants;
}

bool Chemistry::find_reactions(const jobs::Visit& visit) {
  ChunkActivity& activity = grid_.activity[visit.chunk];
  const Mask due = grid_.activity.touched_rows(visit.chunk, 1, wider({0, all_bits, 0})) | activity.unstable;
  if (due == 0) return false;
  outcomes_.write(visit, [&](std::vector<Outcome>& outcomes) {
    const std::size_t first = outcomes.size();
    activity.unstable = search_(grid_, visit.chunk, due, outcomes);
    ListedRows rows;
    for (const Outcome& it : std::span(outcomes).subspan(first)) {
      rows.all |= bit(it.row);
      rows.crossing |= Mask{it.column == last_column || it.row == top_row} << it.row;
    }
    return rows;
  });
  if (activity.unstable != 0) grid_.activity.awake().insert(visit.chunk);
  return true;
}

bool Chemistry::react(const jobs::Visit& visit) {
  ChunkWriter writer(grid_, visit.chunk);
  Gains& gains = gains_[visit.worker];
  const auto change = [&](int column, int row, Cell after, PerCell<std::int64_t>& gain) {
    if (((column | row) & ~last_column) != 0 || writer.at(column, row) == after) return;
    --gain[writer.at(column, row)];
    ++gain[after];
    writer.put(column, row, after);
  };
  const auto change_partner = [&](const Outcome& it, Offset owner) {
    if (it.contact == Contacts::decay) return;
    const Offset to = Contacts::partners[it.contact];
    change(owner.dx * chunk_side + it.column + to.dx, owner.dy * chunk_side + it.row + to.dy, it.after[1],
           gains.reacted);
  };
  for (const Outcome& it : outcomes_.of(visit.chunk)) {
    change(it.column, it.row, it.after[0], it.contact == Contacts::decay ? gains.decayed : gains.reacted);
    change_partner(it, {});
  }
  for (const Offset owner : {Offset{-1, 0}, Offset{0, -1}}) {
    if (outcomes_.rows_of(visit.chunk + owner).crossing == 0) continue;
    for (const Outcome& it : outcomes_.of(visit.chunk + owner)) change_partner(it, owner);
  }
  return writer.finish();
}

void Chemistry::book() {
  if (!is_needed_) return;
  for (Gains& gains : gains_) {
    for (Cell cell = 0; cell < grid_.materials.wall(); ++cell) {
      grid_.ledger[cell].reacted += std::exchange(gains.reacted[cell], 0);
      grid_.ledger[cell].decayed += std::exchange(gains.decayed[cell], 0);
    }
  }
}

}  // namespace loam
#endif
