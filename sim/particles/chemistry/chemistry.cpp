// One stage finds what fires in each chunk. The next settles who gets each cell, from the firings of the
// chunk and of those around it.

#include "sim/particles/chemistry/chemistry.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace loam {
namespace {

// For one of the nine chunks around a chunk.
constexpr Mask neighbor_bit(Offset offset) { return bit(3 * (offset.dx + 1) + offset.dy + 1); }

// Those for which a contact wants one of their cells, or one next to those.
Mask neighbors_near(Contact contact) {
  const auto along = [](int line, int stride) {
    return Mask{line == 0} | bit(stride) | Mask{line >= chunk_side - 2} << 2 * stride;
  };
  return along(contact.column(), 3) * along(contact.row(), 1);
}

}  // namespace

Chemistry::Chemistry(ParticleGrid& grid, Isa isa, unsigned workers)
    : grid_(grid),
      search_(reaction_search::kernel(isa, grid.materials)),
      firings_(grid.cells, workers, Contact::count + 2 * Darts::most_layers * Darts::most),
      workers_(workers) {}

void Chemistry::prepare() {
  firings_.prepare();
  // One more search after the last reactant has gone lets its chunk sleep.
  is_needed_ = prospects_.rolls != 0;
  if (is_needed_) prospects_ = {};
  for (const auto& [a, b, is_decay] : grid_.materials.unstable_pairs()) {
    if (!grid_.holds_any(a) || !grid_.holds_any(b)) continue;
    const Transformation& change = grid_.materials.transformation(a, b, is_decay);
    const Cell scarcer = grid_.ledger[a].total() < grid_.ledger[b].total() ? a : b;
    prospects_.triggers[scarcer] |= reaction_search::bit_of(change.roll);
    prospects_.rolls |= reaction_search::bit_of(change.roll);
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
      rows.all |= bit(it.contact.row());
      rows.crossing |= neighbors_near(it.contact);
    }
    return rows;
  });
  if (activity.may_react()) grid_.activity.awake().insert(visit.chunk);
  return true;
}

// Whether the chunk at this offset has a firing that matters here.
bool Chemistry::concerns(ChunkCoord chunk, Offset from) const {
  return (firings_.rows_of(chunk + from).crossing & neighbor_bit({-from.dx, -from.dy})) != 0;
}

// Those who want a cell of this chunk, or one next to it.
void Chemistry::collect_bids(ChunkCoord chunk, std::vector<Bid>& bids) const {
  bids.clear();
  for (const int dx : {-1, 0, 1}) {
    for (const int dy : {-1, 0, 1}) {
      if (!concerns(chunk, {dx, dy})) continue;
      const std::span<const Firing> firings = firings_.of(chunk + Offset{dx, dy});
      std::size_t count = bids.size();
      bids.resize(count + firings.size());
      for (const Firing& it : firings) {
        const CellCoord cell = cell_of({dx, dy}, it.contact.column(), it.contact.row());
        bids[count] = {&it, {cell, cell + Contact::partners[it.contact.kind()]}};
        count += std::max<unsigned>(cell.x + 2, cell.y + 2) <= chunk_side + 2 ? 1 : 0;
      }
      bids.resize(count);
    }
  }
}

bool Chemistry::react(const jobs::Visit& visit) {
  if (!concerns(visit.chunk, {}) && !concerns(visit.chunk, {-1, 0}) && !concerns(visit.chunk, {0, -1}))
    return false;
  constexpr int side = chunk_side + 4;
  std::array<std::uint64_t, std::size_t{side} * side> highest;  // Only where there are bids.
  const auto highest_at = [&](CellCoord cell) -> std::uint64_t& {
    return highest[(cell.y + 2) * side + cell.x + 2];
  };
  Worker& own = workers_[visit.worker];
  collect_bids(visit.chunk, own.bids);
  for (const Bid& bid : own.bids) {
    for (const CellCoord cell : bid.cells) highest_at(cell) = 0;
  }
  for (const auto& [firing, cells] : own.bids) {
    for (const CellCoord cell : cells) highest_at(cell) = std::max(highest_at(cell), firing->priority);
  }
  ChunkWriter writer(grid_, visit.chunk);
  for (const auto& [firing, cells] : own.bids) {
    if (firing->priority < std::max(highest_at(cells[0]), highest_at(cells[1]))) continue;
    PerCell<std::int64_t>& gain = own.gains[firing->contact.kind() / Contact::decay];
    for (const int end : {0, 1}) {
      const auto [x, y] = cells[end];
      if (((x | y) & ~last_column) != 0) continue;
      --gain[writer.at(x, y)];
      ++gain[firing->after[end]];
      writer.put(x, y, firing->after[end]);
    }
  }
  return writer.finish();
}

void Chemistry::book() {
  if (!is_needed_) return;
  for (Worker& worker : workers_) {
    for (Cell cell = 0; cell < grid_.materials.wall(); ++cell) {
      grid_.ledger[cell].reacted += std::exchange(worker.gains[0][cell], 0);
      grid_.ledger[cell].decayed += std::exchange(worker.gains[1][cell], 0);
    }
  }
}

}  // namespace loam
