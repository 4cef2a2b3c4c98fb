// Each common contact rolls by itself: vectors find those of a row, and rule out most rolls by their top
// byte. The rare ones are not looked for: darts find those that fire.

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sim/particles/chemistry/reaction_search.cpp"
#include <hwy/foreach_target.h>

#include <algorithm>
#include <optional>

#include "sim/particles/chemistry/reaction_search.hpp"
#include "sim/particles/grid/row_vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace loam::HWY_NAMESPACE {
namespace {

// Where the darts of one chunk have landed.
class DartList {
 public:
  static constexpr std::uint32_t room = Darts::most_layers * Darts::most;

  HWY_INLINE void add(const Darts& darts) {
    constexpr std::uint32_t usually_enough = 48;
    for (std::uint32_t first = 0; first < darts.count(); first += usually_enough) {
      std::uint32_t* numbers = &numbers_[size_ + first];
      for (std::uint32_t i = 0; i < usually_enough; ++i) numbers[i] = darts[first + i].number;
    }
    size_ += darts.count();
  }

  std::size_t size() const { return size_; }
  Contact operator[](std::size_t i) const { return {numbers_[i]}; }

  // Calls visit(i, transformation) for each, in loops without a branch.
  HWY_INLINE void for_each(const ParticleGrid& grid, ChunkCoord chunk, Roll roll, auto visit) {
    const Cell* cells = grid.cells.chunk(chunk)[0].data();
    const MaterialTable& materials = grid.materials;
    if (roll == Roll::decay_darts) {
      const Transformation* decays = &materials.transformation(0, 0, true);
      const std::size_t stride = materials.stride() + 1;
#pragma GCC unroll 4
      for (std::size_t i = 0, size = size_; i < size; ++i)
        visit(i, decays[cells[(*this)[i].cell()] * stride]);
      return;
    }
    const hn::CappedTag<std::int32_t, batch> tag;
    const auto all = [&](auto value) HWY_ATTR { return hn::Set(tag, static_cast<std::int32_t>(value)); };
    const auto has = [&](auto number, int bits)
                         HWY_ATTR { return hn::Eq(hn::And(number, all(bits)), all(bits)); };
    std::fill_n(&numbers_[size_], batch, 0);
    std::array<std::int32_t, room + batch> owners;
    std::array<std::int32_t, room + batch> partners;
    for (std::size_t i = 0; i < size_; i += hn::Lanes(tag)) {
      const auto number = hn::BitCast(tag, hn::LoadU(hn::RebindToUnsigned<decltype(tag)>(), &numbers_[i]));
      const auto right = hn::IfThenElse(has(number, last_column), all(Contact::cells - last_column), all(1));
      const auto up = hn::IfThenElse(has(number, top_row * chunk_side),
                                     all(chunk_side + grid.cells.reader().gain_of_band), all(chunk_side));
      const auto cell = hn::And(number, all(Contact::cells - 1));
      hn::StoreU(cell, tag, &owners[i]);
      hn::StoreU(hn::Add(cell, hn::IfThenElse(has(number, Contact::upward * Contact::cells), up, right)), tag,
                 &partners[i]);
    }
    const Transformation* reactions = &materials.transformation(0, 0, false);
    const std::size_t stride = materials.stride();
#pragma GCC unroll 4
    for (std::size_t i = 0, size = size_; i < size; ++i)
      visit(i, reactions[cells[owners[i]] * stride + cells[partners[i]]]);
  }

 private:
  static constexpr std::uint32_t batch = 16;  // Vector code may go this far beyond the last.

  std::size_t size_ = 0;
  std::array<std::uint32_t, room + batch> numbers_;
};

using reaction_search::bit_of;
using reaction_search::Prospects;

template <bool OnePage>
class ChunkSearch {
 public:
  ChunkSearch(const ParticleGrid& grid, const Prospects& prospects, ChunkCoord chunk,
              std::vector<Firing>& firings)
      : grid_(grid), prospects_(prospects), chunk_(chunk), rows_(grid.cells, chunk), firings_(firings) {}

  HWY_INLINE void run(Mask changed, ChunkActivity& activity) {
    const Mask looked_at = changed | activity.unstable;
    const Triggers found = find_triggers(looked_at);
    activity.unstable = roll_each(found.rows);

    const bool may_have_others = activity.has_rare_decay && !found.has(Roll::decay_darts);
    activity.has_rare_decay = may_have_others
                                  ? changed == 0 || find_triggers(~looked_at).has(Roll::decay_darts)
                                  : found.has(Roll::decay_darts);
    if (activity.has_rare_decay) throw_darts(Roll::decay_darts);

    std::optional<Contact>& rare = activity.rare_contact;
    if (rare ? !needs(Roll::reaction_darts, *rare) : found.has(Roll::reaction_darts))
      rare = find(Roll::reaction_darts, rare ? all_bits : changed);
    if (rare) throw_darts(Roll::reaction_darts);
  }

 private:
  using RowContacts = std::array<Mask, 3>;  // By kind.

  struct Triggers {
    Mask rows;           // Those in which, or just under which, one of Roll::each lies.
    std::uint8_t rolls;  // Reactions may have theirs in a cell next to the rows.

    bool has(Roll roll) const { return (rolls & bit_of(roll)) != 0; }
  };

  class Filter {
   public:
    Filter(const ParticleGrid& grid, Roll roll)
        : tables_(grid.materials.filter(roll)),
          classes_(tables_.classes, grid.pages_until(grid.materials.first_inert())),
          group_(tables_.group, 1),
          partners_(tables_.partners, 1),
          decays_(tables_.decays, 1),
          end_(all_of(grid.materials.first_inert())) {}

    // At least the contacts of this roll.
    HWY_INLINE RowContacts possible(const RowsAround& rows, int y) const {
      RowContacts found{};
      for (int x = 0; x < chunk_side; x += cells_per_vector) {
        const Cells own = class_of(load(rows[y], x));
        const auto where_none = [&](Cells bits) HWY_ATTR { return bits_of(hn::Eq(bits, all_of(0)), x); };
        found[Contact::rightward] |=
            where_none(hn::And(partners_[own], group_[class_of(load_beside<1>(rows[y], x))]));
        found[Contact::upward] |=
            where_none(hn::And(partners_[own], group_[class_of(load(rows.above(y), x))]));
        found[Contact::decay] |= where_none(decays_[own]);
      }
      return {~found[0], ~found[1], ~found[2]};
    }

    // At least those of a kind whose roll is low enough.
    HWY_INLINE Mask lucky(const CellRow& row, int y, Contact::Kind kind, Dice dice) const {
      const auto rolls = draw_words<CellRow>(dice, Contact::at(0, y, kind).number / 4);
      const CellTable<true> odds(tables_.odds[kind == Contact::decay ? 1 : 0], 1);
      return columns_where([&](int x) HWY_ATTR {
        return hn::Eq(hn::Min(load(rolls, x), odds[class_of(load(row, x))]), load(rolls, x));
      });
    }

   private:
    HWY_INLINE Cells class_of(Cells cells) const { return classes_[hn::Min(cells, end_)]; }

    const ReactionFilter& tables_;
    CellTable<OnePage> classes_;
    CellTable<true> group_;
    CellTable<true> partners_;
    CellTable<true> decays_;
    Cells end_;
  };

  HWY_INLINE Triggers find_triggers(Mask rows) const {
    constexpr std::uint8_t each = bit_of(Roll::each);
    constexpr std::uint8_t decays = bit_of(Roll::decay_darts);
    const PerCell<std::uint8_t>& table = prospects_.triggers;
    const Cell end = grid_.materials.first_inert();
    const CellTable<OnePage> triggers(table, grid_.pages_until(end));
    const auto has = [](Cells bits, std::uint8_t roll)
                         HWY_ATTR { return !hn::AllFalse(cell_tag, hn::TestBit(bits, all_of(roll))); };
    Cells within = all_of(0);
    std::uint8_t beside = 0;
    const auto look_at = [&](const CellRow& row, std::uint8_t rolls) HWY_ATTR {
      Cells any = all_of(0);
      for (int x = 0; x < chunk_side; x += cells_per_vector)
        any = hn::Or(any, triggers[hn::Min(load(row, x), all_of(end))]);
      const std::uint8_t right = table[CellGrid::beside(row, 1)[0]];
      within = hn::Or(within, hn::And(any, all_of(rolls)));
      beside |= right;
      return Mask{has(any, each)} | (right & each);
    };
    Mask found = 0;
    for_each_of(rows | rows << 1, [&](int y) HWY_ATTR { found |= look_at(rows_[y], 0xff) << y; });
    found |= found >> 1;
    if (rows >> top_row != 0) found |= look_at(rows_.above(top_row), 0xff ^ decays) << top_row;
    std::uint8_t rolls = beside & ~decays;
    for (const Roll roll : {Roll::reaction_darts, Roll::decay_darts}) {
      if (has(within, bit_of(roll))) rolls |= bit_of(roll);
    }
    return {rows & found, rolls};
  }

  // Returns at least those of the rows that hold a contact, and none if there is none.
  HWY_INLINE Mask roll_each(Mask rows) {
    if (rows == 0) return 0;
    struct Lucky {
      Contact first;
      Mask columns;
    };
    std::array<Lucky, Contact::count / chunk_side + 1> lucky;
    std::size_t count = 0;
    Mask unstable = 0;
    const Filter filter(grid_, Roll::each);
    const Dice dice = grid_.draws.reaction(chunk_);
    for_each_of(rows, [&](int y) HWY_ATTR {
      const RowContacts possible = filter.possible(rows_, y);
      if ((possible[0] | possible[1] | possible[2]) == 0) return;
      unstable |= bit(y);
#pragma GCC unroll 3
      for (const Contact::Kind kind : Contact::kinds) {
        lucky[count] = {Contact::at(0, y, kind), possible[kind] & filter.lucky(rows_[y], y, kind, dice)};
        count += lucky[count].columns != 0 ? 1 : 0;
      }
    });
    const std::size_t fired_before = firings_.size();
    for (std::size_t i = 0; i < count;) {
      Mask& columns = lucky[i].columns;
      const Contact contact{lucky[i].first.number + std::countr_zero(columns)};
      i += (columns &= columns - 1) == 0 ? 1 : 0;
      const Transformation& change = transformation_at(contact);
      if (change.odds != 0 && Draws::roll_of(contact, dice) <= change.odds) fire(contact, change);
    }
    return firings_.size() > fired_before || find(Roll::each, unstable) ? unstable : 0;
  }

  bool needs(Roll roll, Contact contact) const {
    return transformation_at(contact).may_happen() && transformation_at(contact).roll == roll;
  }

  HWY_INLINE std::optional<Contact> find(Roll roll, Mask rows) const {
    const Filter filter(grid_, roll);
    for (; rows != 0; rows &= rows - 1) {
      const int y = std::countr_zero(rows);
      const RowContacts possible = filter.possible(rows_, y);
      for (const Contact::Kind kind : Contact::kinds) {
        for (Mask columns = possible[kind]; columns != 0; columns &= columns - 1) {
          if (const Contact it = Contact::at(std::countr_zero(columns), y, kind); needs(roll, it)) return it;
        }
      }
    }
    return std::nullopt;
  }

  HWY_INLINE void throw_darts(Roll roll) {
    const int layers = prospects_.layers[static_cast<int>(roll)];
    DartList list;
    std::array<std::size_t, Darts::most_layers> starts;
    for (int layer = 0; layer < layers; ++layer) {
      starts[layer] = list.size();
      list.add(grid_.draws.darts(chunk_, roll, layer));
    }
    std::array<std::size_t, DartList::room> hits;
    std::size_t count = 0;
    list.for_each(grid_, chunk_, roll, [&](std::size_t i, const Transformation& it) {
      hits[count] = i;
      count += it.roll == Roll::each ? 0 : 1;
    });
    for (const std::size_t i : std::span(hits).first(count)) {
      int layer = 0;
      for (int later = 1; later < layers; ++later) layer += starts[later] <= i ? 1 : 0;
      const auto dart = static_cast<std::uint32_t>(i - starts[layer]);
      const Transformation& change = transformation_at(list[i]);
      if (grid_.draws.darts(chunk_, roll, layer).fires(dart, change.dart_layers - layer))
        fire(list[i], change);
    }
  }

  const Transformation& transformation_at(Contact contact) const {
    const CellCoord partner =
        cell_of(chunk_, contact.column(), contact.row()) + Contact::partners[contact.kind()];
    return grid_.materials.transformation(rows_[contact.row()][contact.column()], cells_[partner],
                                          contact.kind() == Contact::decay);
  }

  void fire(Contact contact, const Transformation& change) {
    const Dice dice = grid_.draws.contact(cell_of(chunk_, contact.column(), contact.row()), contact.kind());
    const bool swaps = change.may_swap && dice.with(0).coin();
    Firing& firing = firings_.emplace_back();
    firing.priority = dice.bits();
    firing.contact = contact;
    firing.after = {swaps ? change.other : change.self, swaps ? change.self : change.other};
  }

  const ParticleGrid& grid_;
  const Prospects& prospects_;
  ChunkCoord chunk_;
  RowsAround rows_;
  CellGrid::Reader cells_ = grid_.cells.reader();
  std::vector<Firing>& firings_;
};

template <bool OnePage>
HWY_FLATTEN void search_chunk(const ParticleGrid& grid, const Prospects& prospects, ChunkCoord chunk,
                              Mask changed, ChunkActivity& activity, std::vector<Firing>& firings) {
  ChunkSearch<OnePage>(grid, prospects, chunk, firings).run(changed, activity);
}

reaction_search::Kernel* search_kernel(bool one_page) {
  return one_page ? search_chunk<true> : search_chunk<false>;
}

}  // namespace
}  // namespace loam::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace loam {

HWY_EXPORT(search_kernel);

reaction_search::Kernel* reaction_search::kernel(Isa isa, const MaterialTable& materials) {
  return isa.select(HWY_DISPATCH_TABLE(search_kernel))(materials.first_inert() < materials_per_page);
}

}  // namespace loam
#endif
