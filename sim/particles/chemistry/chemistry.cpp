// Each common contact rolls by itself, once vectors have found the rows that hold any. The rare ones are not
// looked for: darts find those that fire. The next stage settles who gets each cell, from the firings of the
// chunk and of those around it.

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sim/particles/chemistry/chemistry.cpp"
#include <hwy/foreach_target.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "sim/particles/chemistry/chemistry.hpp"
#include "sim/particles/grid/row_vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace loam::HWY_NAMESPACE {
namespace {

// Contacts of one chunk, by number. Loops over many have no branch.
template <std::size_t Room>
class ContactList {
 public:
  static constexpr std::uint32_t batch = 16;  // Vector code may go this far beyond the last.

  Contact operator[](std::size_t i) const { return {numbers[i]}; }

  HWY_INLINE void add_row(int y, Contact::Kind kind, Mask columns) {
    const Contact first = Contact::at(0, y, kind);
    std::uint32_t* next = &numbers[size];
    size += std::popcount(columns);
    do {
#pragma GCC unroll 6
      for (int i = 0; i < 6; ++i, columns &= columns - 1) *next++ = first.number + std::countr_zero(columns);
    } while (columns != 0);
  }

  void pad() { std::fill_n(&numbers[size], batch, 0); }

  // Calls visit(i, transformation) for each. It must have been padded.
  HWY_INLINE void for_each(const ParticleGrid& grid, ChunkCoord chunk, auto visit) {
    const hn::CappedTag<std::int32_t, batch> tag;
    const auto all = [&](auto value) HWY_ATTR { return hn::Set(tag, static_cast<std::int32_t>(value)); };
    const auto has = [&](auto number, int bits)
                         HWY_ATTR { return hn::Eq(hn::And(number, all(bits)), all(bits)); };
    std::array<std::int32_t, Room + batch> partners;
    std::array<std::int32_t, Room + batch> offsets;
    for (std::size_t i = 0; i < size; i += hn::Lanes(tag)) {
      const auto number = hn::BitCast(tag, hn::LoadU(hn::RebindToUnsigned<decltype(tag)>(), &numbers[i]));
      const auto right = hn::IfThenElse(has(number, last_column), all(Contact::cells - last_column), all(1));
      const auto up = hn::IfThenElse(has(number, top_row * chunk_side),
                                     all(chunk_side + grid.cells.reader().gain_of_band), all(chunk_side));
      const auto is_decay = has(number, Contact::decay * Contact::cells);
      const auto step = hn::IfThenElse(has(number, Contact::upward * Contact::cells), up, right);
      hn::StoreU(hn::Add(hn::And(number, all(Contact::cells - 1)), hn::IfThenZeroElse(is_decay, step)), tag,
                 &partners[i]);
      hn::StoreU(hn::IfThenElseZero(is_decay, all(grid.materials.decays_offset())), tag, &offsets[i]);
    }
    const Cell* cells = grid.cells.chunk(chunk)[0].data();
    const std::uint32_t stride = grid.materials.stride();
    const Transformation* table = grid.materials.transformations().data();
#pragma GCC unroll 4
    for (std::size_t i = 0, count = size; i < count; ++i)
      visit(i, table[cells[(*this)[i].cell()] * stride + cells[partners[i]] + offsets[i]]);
  }

  std::size_t size = 0;
  std::array<std::uint32_t, Room + batch> numbers;
};

using Prospects = Chemistry::Prospects;

template <bool OnePage>
class ChunkSearch {
 public:
  ChunkSearch(const ParticleGrid& grid, const Prospects& prospects, ChunkCoord chunk,
              std::vector<Chemistry::Firing>& firings)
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
    if (rare ? !is_rare(*rare) : found.has(Roll::reaction_darts)) rare = find_rare(rare ? all_bits : changed);
    if (rare) throw_darts(Roll::reaction_darts);
  }

 private:
  static constexpr std::size_t room = 1024;
  using Listed = ContactList<room>;

  struct Triggers {
    Mask rows;           // Those in which, or just under which, one of Roll::each lies.
    std::uint8_t rolls;  // Reactions may have theirs in a cell next to the rows.

    bool has(Roll roll) const { return (rolls & Prospects::bit_of(roll)) != 0; }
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
    HWY_INLINE void add_possible(const RowsAround& rows, int y, Listed& list) const {
      const auto class_of = [&](Cells cells) HWY_ATTR { return classes_[hn::Min(cells, end_)]; };
      std::array<Mask, 3> impossible{};
      for (int x = 0; x < chunk_side; x += cells_per_vector) {
        const Cells own = class_of(load(rows[y], x));
        const auto where_none = [&](Cells bits) HWY_ATTR { return bits_of(hn::Eq(bits, all_of(0)), x); };
        impossible[Contact::rightward] |=
            where_none(hn::And(partners_[own], group_[class_of(load_beside<1>(rows[y], x))]));
        impossible[Contact::upward] |=
            where_none(hn::And(partners_[own], group_[class_of(load(rows.above(y), x))]));
        impossible[Contact::decay] |= where_none(decays_[own]);
      }
      for (const Contact::Kind kind : Contact::kinds) list.add_row(y, kind, ~impossible[kind]);
    }

   private:
    const ReactionFilter& tables_;
    CellTable<OnePage> classes_;
    CellTable<true> group_;
    CellTable<true> partners_;
    CellTable<true> decays_;
    Cells end_;
  };

  HWY_INLINE Triggers find_triggers(Mask rows) const {
    constexpr std::uint8_t each = Prospects::bit_of(Roll::each);
    constexpr std::uint8_t decays = Prospects::bit_of(Roll::decay_darts);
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
      if (has(within, Prospects::bit_of(roll))) rolls |= Prospects::bit_of(roll);
    }
    return {rows & found, rolls};
  }

  // Returns those of the rows that hold a contact.
  HWY_INLINE Mask roll_each(Mask rows) {
    Mask unstable = 0;
    while (rows != 0) {
      const Filter filter(grid_, Roll::each);
      Listed list;
      for (; rows != 0 && list.size + Contact::count / chunk_side <= room; rows &= rows - 1)
        filter.add_possible(rows_, std::countr_zero(rows), list);
      std::array<std::uint32_t, room + Listed::batch> draws;
      const Dice dice = grid_.draws.reaction(chunk_);
      list.pad();
      for (std::size_t first = 0; first < list.size; first += Listed::batch) {
        for (std::size_t i = first; i < first + Listed::batch; ++i) draws[i] = dice.word(list.numbers[i]);
      }
      std::size_t fired = 0;
      list.for_each(grid_, chunk_, [&](std::size_t i, const Transformation& it) {
        unstable |= Mask{it.odds != 0} << list[i].row();
        list.numbers[fired] = list.numbers[i];
        fired += std::size_t{it.odds != 0} & std::size_t{draws[i] <= it.odds};
      });
      for (std::size_t i = 0; i < fired; ++i) fire(list[i]);
    }
    return unstable;
  }

  bool is_rare(Contact contact) const { return transformation_at(contact).roll == Roll::reaction_darts; }

  HWY_INLINE std::optional<Contact> find_rare(Mask rows) const {
    const Filter filter(grid_, Roll::reaction_darts);
    for (; rows != 0; rows &= rows - 1) {
      Listed list;
      filter.add_possible(rows_, std::countr_zero(rows), list);
      for (std::size_t i = 0; i < list.size; ++i) {
        if (is_rare(list[i])) return list[i];
      }
    }
    return std::nullopt;
  }

  HWY_INLINE void throw_darts(Roll roll) {
    constexpr std::uint32_t usually_enough = 48;
    const int layers = prospects_.layers[static_cast<int>(roll)];
    ContactList<Darts::most_layers * Darts::most> list;
    std::array<std::size_t, Darts::most_layers> starts;
    for (int layer = 0; layer < layers; ++layer) {
      const Darts darts = grid_.draws.darts(chunk_, roll, layer);
      starts[layer] = std::exchange(list.size, list.size + darts.count());
      for (std::uint32_t first = 0; first < darts.count(); first += usually_enough) {
        std::uint32_t* numbers = &list.numbers[starts[layer] + first];
        for (std::uint32_t i = 0; i < usually_enough; ++i) numbers[i] = darts[first + i].number;
      }
    }
    list.pad();
    std::array<std::size_t, Darts::most_layers * Darts::most> hits;
    std::size_t count = 0;
    list.for_each(grid_, chunk_, [&](std::size_t i, const Transformation& it) {
      hits[count] = i;
      count += it.roll == Roll::each ? 0 : 1;
    });
    for (const std::size_t i : std::span(hits).first(count)) {
      int layer = 0;
      for (int later = 1; later < layers; ++later) layer += starts[later] <= i ? 1 : 0;
      const auto dart = static_cast<std::uint32_t>(i - starts[layer]);
      if (grid_.draws.darts(chunk_, roll, layer).fires(dart, transformation_at(list[i]).dart_layers - layer))
        fire(list[i]);
    }
  }

  std::array<Cell, 2> cells_of(Contact contact) const {
    const CellCoord cell = cell_of(chunk_, contact.column(), contact.row());
    return {rows_[contact.row()][contact.column()], grid_.cells[cell + Contact::partners[contact.kind()]]};
  }
  const Transformation& transformation_at(Contact contact) const {
    const auto [own, other] = cells_of(contact);
    return grid_.materials.transformation(own, other, contact.kind() == Contact::decay);
  }

  void fire(Contact contact) {
    const Transformation& change = transformation_at(contact);
    const Dice dice = grid_.draws.contact(cell_of(chunk_, contact.column(), contact.row()), contact.kind());
    const bool swaps =
        change.self != change.other && cells_of(contact)[0] == cells_of(contact)[1] && dice.with(0).coin();
    Chemistry::Firing& firing = firings_.emplace_back();
    firing.priority = dice.bits();
    firing.contact = contact;
    firing.after = {swaps ? change.other : change.self, swaps ? change.self : change.other};
  }

  const ParticleGrid& grid_;
  const Prospects& prospects_;
  ChunkCoord chunk_;
  RowsAround rows_;
  std::vector<Chemistry::Firing>& firings_;
};

template <bool OnePage>
HWY_FLATTEN void search_chunk(const ParticleGrid& grid, const Prospects& prospects, ChunkCoord chunk,
                              Mask changed, ChunkActivity& activity,
                              std::vector<Chemistry::Firing>& firings) {
  ChunkSearch<OnePage>(grid, prospects, chunk, firings).run(changed, activity);
}

Chemistry::Search* search_kernel(bool one_page) {
  return one_page ? search_chunk<true> : search_chunk<false>;
}

}  // namespace
}  // namespace loam::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace loam {

HWY_EXPORT(search_kernel);

Chemistry::Chemistry(ParticleGrid& grid, Isa isa, unsigned workers)
    : grid_(grid),
      search_(
          isa.select(HWY_DISPATCH_TABLE(search_kernel))(grid.materials.first_inert() < materials_per_page)),
      firings_(grid.cells, workers, Contact::count + 2 * Darts::most_layers * Darts::most),
      workers_(workers) {}

void Chemistry::prepare() {
  firings_.prepare();
  is_needed_ =
      prospects_.rolls != 0;  // One more search after the last reactant has gone lets its chunk sleep.
  if (is_needed_) prospects_ = {};
  for (const auto& [a, b, is_decay] : grid_.materials.unstable_pairs()) {
    if (!grid_.holds_any(a) || !grid_.holds_any(b)) continue;
    const Transformation& change = grid_.materials.transformation(a, b, is_decay);
    const Cell scarcer = grid_.ledger[a].total() < grid_.ledger[b].total() ? a : b;
    prospects_.triggers[scarcer] |= Prospects::bit_of(change.roll);
    prospects_.rolls |= Prospects::bit_of(change.roll);
    int& layers = prospects_.layers[static_cast<int>(change.roll)];
    layers = std::max(layers, static_cast<int>(std::ceil(change.dart_layers)));
  }
  is_needed_ |= prospects_.rolls != 0;
}

bool Chemistry::find_reactions(const jobs::Visit& visit) {
  ChunkActivity& activity = grid_.activity[visit.chunk];
  const auto changes_at = [&](Offset offset) { return grid_.activity.changes(visit.chunk + offset, 1); };
  const Change own = changes_at({});
  const Change right = changes_at({1, 0});
  const Mask changed =
      own.rows | own.rows >> 1 | changes_at({0, 1}).rows << top_row | (right.rows & -(right.columns & 1));
  if (changed == 0 && !activity.may_react()) return false;
  firings_.write(visit, [&](std::vector<Firing>& firings) {
    const std::size_t first = firings.size();
    search_(grid_, prospects_, visit.chunk, changed, activity, firings);
    ListedRows rows;
    for (const Firing& it : std::span(firings).subspan(first)) {
      const auto is_near_border = [](int line) { return ((line + 2) & last_column) < 3; };
      rows.all |= bit(it.contact.row());
      rows.crossing |= Mask{is_near_border(it.contact.column()) || is_near_border(it.contact.row())}
                       << it.contact.row();
    }
    return rows;
  });
  if (activity.may_react()) grid_.activity.awake().insert(visit.chunk);
  return true;
}

// Calls visit(firing, cells) for those that want a cell of this chunk, or one next to it. The cells count
// from its corner.
void Chemistry::for_each_nearby(ChunkCoord chunk, auto visit) const {
  for (const int dx : {-1, 0, 1}) {
    for (const int dy : {-1, 0, 1}) {
      if ((dx != 0 || dy != 0) && firings_.rows_of(chunk + Offset{dx, dy}).crossing == 0) continue;
      for (const Firing& it : firings_.of(chunk + Offset{dx, dy})) {
        const CellCoord cell = cell_of({dx, dy}, it.contact.column(), it.contact.row());
        if (std::min(cell.x, cell.y) >= -2 && std::max(cell.x, cell.y) <= chunk_side)
          visit(it, std::array{cell, cell + Contact::partners[it.contact.kind()]});
      }
    }
  }
}

bool Chemistry::react(const jobs::Visit& visit) {
  const auto rows_at = [&](Offset offset) { return firings_.rows_of(visit.chunk + offset); };
  if ((rows_at({}).all | rows_at({-1, 0}).crossing | rows_at({0, -1}).crossing >> top_row) == 0) return false;
  constexpr int side = chunk_side + 4;
  std::array<std::uint64_t, std::size_t{side} * side> highest;  // Only where there are bids.
  const auto highest_at = [&](CellCoord cell) -> std::uint64_t& {
    return highest[(cell.y + 2) * side + cell.x + 2];
  };
  std::vector<Bid>& bids = workers_[visit.worker].bids;
  bids.clear();
  for_each_nearby(visit.chunk, [&](const Firing& it, const std::array<CellCoord, 2>& cells) {
    Bid& bid = bids.emplace_back();
    bid.firing = &it;
    bid.cells = cells;
    for (const CellCoord cell : cells) highest_at(cell) = 0;
  });
  for (const auto& [firing, cells] : bids) {
    for (const CellCoord cell : cells) highest_at(cell) = std::max(highest_at(cell), firing->priority);
  }
  ChunkWriter writer(grid_, visit.chunk);
  for (const auto& [firing, cells] : bids) {
    if (firing->priority < std::max(highest_at(cells[0]), highest_at(cells[1]))) continue;
    Worker& own = workers_[visit.worker];
    PerCell<std::int64_t>& gain = cells[0] == cells[1] ? own.decayed : own.reacted;
    for (const int end : {0, 1}) {
      const auto [x, y] = cells[end];
      if (((x | y) & ~last_column) != 0 || writer.at(x, y) == firing->after[end]) continue;
      --gain[writer.at(x, y)];
      ++gain[firing->after[end]];
      writer.put(x, y, firing->after[end]);
    }
  }
  return writer.finish();
}

void Chemistry::book() {
  if (!is_needed_) return;
  for (Worker& gains : workers_) {
    for (Cell cell = 0; cell < grid_.materials.wall(); ++cell) {
      grid_.ledger[cell].reacted += std::exchange(gains.reacted[cell], 0);
      grid_.ledger[cell].decayed += std::exchange(gains.decayed[cell], 0);
    }
  }
}

}  // namespace loam
#endif
