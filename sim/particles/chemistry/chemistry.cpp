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
  RowSearch(const Ground& ground, ChunkCoord chunk, std::vector<Chemistry::Outcome>& outcomes)
      : group_(ground.materials.group(), ground.materials.size()),
        partners_(ground.materials.partners(), ground.materials.size()),
        reaction_odds_(ground.materials.reaction_odds(), ground.materials.size()),
        decay_odds_(ground.materials.decay_odds(), ground.materials.size()),
        ground_(ground),
        chunk_(chunk),
        contacts_(ground, chunk),
        outcomes_(outcomes) {}

  // Returns whether any draw could have changed a cell of the row.
  bool search(int y) {
    const CellRow& row = ground_.cells.chunk(chunk_)[y];
    const CellRow& above = ground_.cells.row(chunk_, y + 1);
    const bool across =
        search_edges(row, y, Contacts::rightward, [&](int x) HWY_ATTR { return load_beside<1>(row, x); });
    const bool upward =
        search_edges(row, y, Contacts::upward, [&](int x) HWY_ATTR { return load(above, x); });
    const auto odds = [&](int x) HWY_ATTR { return decay_odds_[load(row, x)]; };
    const Mask unstable = columns_where([&](int x) HWY_ATTR { return hn::Ne(odds(x), all_of(0)); });
    if (unstable != 0) roll(y, Contacts::decay, unstable, odds);
    return across || upward || unstable != 0;
  }

 private:
  HWY_INLINE bool search_edges(const CellRow& row, int y, int contact, auto others) {
    Mask possible = columns_where([&](int x) HWY_ATTR {
      return hn::Ne(hn::And(partners_[load(row, x)], group_[others(x)]), all_of(0));
    });
    // Groups are shared if there are many materials, so the filter can be wrong.
    while (possible != 0 && contacts_.prospect({std::countr_zero(possible), y}, contact).chance == 0)
      possible &= possible - 1;
    if (possible == 0) return false;
    roll(y, contact, possible,
         [&](int x) HWY_ATTR { return hn::Min(reaction_odds_[load(row, x)], reaction_odds_[others(x)]); });
    return true;
  }

  HWY_INLINE void roll(int y, int contact, Mask possible, auto odds) {
    const auto bytes = draw_words<CellRow>(contacts_.roll(), Draws::first_byte_word(y, contact));
    const Mask too_high = columns_where([&](int x) HWY_ATTR { return hn::Gt(load(bytes, x), odds(x)); });
    for_each_bit(possible & ~too_high,
                 [&](int x) { contacts_.try_to_fire({x, y}, contact, bytes[x], outcomes_); });
  }

  CellTable group_;
  CellTable partners_;
  CellTable reaction_odds_;
  CellTable decay_odds_;
  const Ground& ground_;
  ChunkCoord chunk_;
  Contacts contacts_;
  std::vector<Chemistry::Outcome>& outcomes_;
};

Mask search_rows(const Ground& ground, ChunkCoord chunk, Mask rows,
                 std::vector<Chemistry::Outcome>& outcomes) {
  RowSearch search(ground, chunk, outcomes);
  Mask unstable = 0;
  for (; rows != 0; rows &= rows - 1) {
    const int y = std::countr_zero(rows);
    if (search.search(y)) unstable |= bit(y);
  }
  return unstable;
}

}  // namespace
}  // namespace loam::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace loam {

HWY_EXPORT(search_rows);

Chemistry::Chemistry(Ground& ground, Isa isa, unsigned hands)
    : ground_(ground),
      search_(isa.select(HWY_DISPATCH_TABLE(search_rows))),
      outcomes_(ground.cells),
      gains_(hands) {}

void Chemistry::look_for_reactants() {
  const bool has_reactants = std::ranges::any_of(ground_.materials.unstable_pairs(), [&](const auto& pair) {
    return ground_.holds_any(pair[0]) && ground_.holds_any(pair[1]);
  });
  // One more search after the last reactant has gone lets its chunk sleep.
  is_needed_ = std::exchange(had_reactants_, has_reactants) || has_reactants;
}

bool Chemistry::find_reactions(const jobs::Visit& visit) {
  ChunkActivity& activity = ground_.activity[visit.chunk];
  const Mask due = ground_.activity.touched_rows(visit.chunk, 1) | activity.unstable;
  if (due == 0) return false;
  outcomes_.write(visit, [&](std::vector<Outcome>& outcomes) {
    const std::size_t first = outcomes.size();
    activity.unstable = search_(ground_, visit.chunk, due, outcomes);
    return std::ranges::any_of(std::span(outcomes).subspan(first), [](const Outcome& it) {
      return it.column == last_column || it.row == top_row;
    });
  });
  if (activity.unstable != 0) ground_.activity.awake().insert(visit.chunk);
  return true;
}

bool Chemistry::react(const jobs::Visit& visit) {
  ChunkWriter writer(ground_, visit.chunk);
  Gains& gains = gains_[visit.hand];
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
    for (const Outcome& it : outcomes_.if_crossing(visit.chunk + owner)) change_partner(it, owner);
  }
  return writer.finish();
}

void Chemistry::book() {
  if (!is_needed_) return;
  for (Gains& gains : gains_) {
    for (Cell cell = 0; cell < ground_.materials.wall(); ++cell) {
      ground_.ledger[cell].reacted += std::exchange(gains.reacted[cell], 0);
      ground_.ledger[cell].decayed += std::exchange(gains.decayed[cell], 0);
    }
  }
}

}  // namespace loam
#endif
