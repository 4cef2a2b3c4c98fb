#include "sim/particles/pressure/body_tree.hpp"

#include <numeric>
#include <utility>

#include "core/prefetch.hpp"
#include "core/resident_bytes.hpp"
#include "sim/particles/grid/constants.hpp"

namespace loam {
namespace {

bool is_uneven(const Piece& piece) {
  return !piece.goes_on && !piece.outline.is_level() && !piece.outline.is_jam();
}

void add_uneven(const Tract& tract, std::vector<PieceRef>& uneven) {
  for (std::uint32_t index = 0; index < tract.pieces.size(); ++index) {
    if (is_uneven(tract.pieces[index])) uneven.push_back({&tract, index});
  }
}

void sort_without_repeats(std::vector<std::uint32_t>& indices) {
  std::ranges::sort(indices);  // No ties that could be told apart.
  indices.erase(std::ranges::unique(indices).begin(), indices.end());
}

// Calls link(one, other) for each pair of pieces that meet along a side.
void for_each_link(const std::vector<Port>& ones, const std::vector<Port>& others, auto link) {
  std::uint32_t one_end = 0;
  std::uint32_t other_start = 0;
  auto other = others.begin();
  for (const Port& one : ones) {
    one_end += one.cells;
    while (other_start < one_end) {
      link(one.piece, other->piece);
      if (other_start + other->cells > one_end) break;
      other_start += other++->cells;
    }
  }
}

}  // namespace

const Tract& BodyTree::Level::at(int x, int y) const {
  static const Tract dry;
  const Tract* tract = x < columns && y < rows ? tracts[index_of(x, y)].get() : nullptr;
  return tract != nullptr ? *tract : dry;
}

Tract& BodyTree::Level::make(std::uint32_t index) {
  std::unique_ptr<Tract>& tract = tracts[index];
  if (!tract) {
    const ChunkCoord corner{static_cast<int>(index / rows) << x_shift, static_cast<int>(index % rows)
                                                                           << y_shift};
    tract = std::make_unique<Tract>(Tract{cell_of(corner, 0, 0), chunk_side << x_shift});
  }
  return *tract;
}

BodyTree::BodyTree(Ground& ground, Isa isa, unsigned hands)
    : ground_(ground), survey_(survey_for(isa)), findings_(hands) {
  Level level{0, 0, ground.cells.chunk_columns(), ground.cells.chunk_rows()};
  while (true) {
    levels_.push_back({level.x_shift, level.y_shift, level.columns, level.rows});
    levels_.back().tracts.resize(static_cast<std::size_t>(level.columns) * level.rows);
    if (level.columns == 1 && level.rows == 1) break;
    const bool widens = level.rows == 1 || (level.columns > 1 && level.x_shift < level.y_shift);
    ++(widens ? level.x_shift : level.y_shift);
    int& count = widens ? level.columns : level.rows;
    count = (count + 1) / 2;
  }
  // A hand's share varies by chance, so its lists would go on growing long after the world is steady.
  const std::size_t room = std::min<std::size_t>(levels_.front().tracts.size(), 1024);
  for (Findings& it : findings_) {
    it.changed.reserve(room);
    it.uneven.reserve(room);
  }
}

bool BodyTree::survey(const jobs::Visit& visit, Since since) {
  const ChunkCoord chunk = visit.chunk;
  Level& chunks = levels_.front();
  ChunkActivity& activity = ground_.activity[chunk];
  const Tract& before = chunks.at(chunk.x, chunk.y);
  const Change wet = Change(activity.wet) |= activity.hanging;
  const bool with_drops = rules::is_turn_of_drops(ground_.clock.tick + (since == Since::this_tick ? 1 : 0));
  if (!with_drops || !activity.has_waiting_drop) {
    const Change watched = Change(wet) |= before.wet;
    const Watch watch =
        before.looks_far ? Watch{all_bits, all_bits, all_bits} : wider(wider({0, watched.columns, 0}));
    if (watched.rows == 0 || (watched.rows & ground_.activity.touched_rows(chunk, since, watch)) == 0)
      return false;
  }
  const std::uint32_t index = chunks.index_of(chunk.x, chunk.y);
  Tract& tract = chunks.make(index);
  const bool had_ports = tract.has_ports();
  tract.clear();
  tract.wet = wet;
  activity.has_waiting_drop = survey_(ground_, chunk, with_drops, tract);
  if (activity.has_waiting_drop) ground_.activity.awake().insert(chunk);
  Findings& findings = findings_[visit.hand];
  if (had_ports || tract.has_ports()) findings.changed.push_back(index);
  if (std::ranges::any_of(tract.pieces, is_uneven)) findings.uneven.push_back(index);
  return true;
}

void BodyTree::gather(std::vector<std::uint32_t> Findings::* chunks) {
  changed_.clear();
  for (Findings& findings : findings_) {
    changed_.insert(changed_.end(), (findings.*chunks).begin(), (findings.*chunks).end());
    (findings.*chunks).clear();
  }
}

void BodyTree::join(std::vector<PieceRef>& uneven) {
  gather(&Findings::uneven);
  sort_without_repeats(changed_);
  for (const std::uint32_t index : changed_) add_uneven(levels_.front().make(index), uneven);
  gather(&Findings::changed);
  // Other cores have just written these. Asking for all at once hides most of the wait.
  for (const std::uint32_t index : changed_) {
    const Tract& tract = levels_.front().make(index);
    prefetch_line(&tract.pieces);
    for (const std::vector<Port>& side : tract.ports) prefetch_line(&side);
  }
  for (const std::uint32_t index : changed_) {
    const Tract& tract = levels_.front().make(index);
    for (const Piece& piece : tract.pieces) {
      prefetch_line(&piece);
      prefetch_line(&piece.goes_on);
    }
    for (const std::vector<Port>& side : tract.ports) prefetch_line(side.data());
  }
  for (std::size_t i = 1; i < levels_.size() && !changed_.empty(); ++i) {
    const Level& halves = levels_[i - 1];
    Level& level = levels_[i];
    const int dx = level.x_shift - halves.x_shift;
    const int dy = level.y_shift - halves.y_shift;
    for (std::uint32_t& index : changed_)
      index = level.index_of(static_cast<int>(index / halves.rows) >> dx,
                             static_cast<int>(index % halves.rows) >> dy);
    sort_without_repeats(changed_);
    std::size_t kept = 0;
    for (const std::uint32_t index : changed_) {
      const int x = static_cast<int>(index / level.rows) << dx;
      const int y = static_cast<int>(index % level.rows) << dy;
      Tract& tract = level.make(index);
      const bool had_ports = tract.has_ports();
      join_halves(halves.at(x, y), halves.at(x + dx, y + dy), dx == 1, tract);
      add_uneven(tract, uneven);
      if (had_ports || tract.has_ports()) changed_[kept++] = index;
    }
    changed_.resize(kept);
  }
}

// The pieces of both halves are numbered through.
void BodyTree::join_halves(const Tract& first, const Tract& second, bool side_by_side, Tract& whole) {
  const auto offset = static_cast<std::uint32_t>(first.pieces.size());
  parents_.resize(offset + second.pieces.size());
  joined_.resize(parents_.size());
  std::iota(parents_.begin(), parents_.end(), 0);
  const Tract::Side first_inside = side_by_side ? Tract::right : Tract::top;
  const Tract::Side second_inside = side_by_side ? Tract::left : Tract::bottom;
  for_each_link(first.ports[first_inside], second.ports[second_inside],
                [&](std::uint32_t one, std::uint32_t other) { unite(parents_.data(), one, offset + other); });

  whole.clear();
  for (std::uint32_t i = 0; i < parents_.size(); ++i) {
    const PieceRef ref = i < offset ? PieceRef{&first, i} : PieceRef{&second, i - offset};
    const Piece& part = piece_of(ref);
    if (!part.goes_on) continue;
    joined_[i] = parents_[i] == i ? static_cast<std::uint32_t>(whole.pieces.size()) : joined_[parents_[i]];
    if (parents_[i] == i) whole.pieces.push_back({.material = part.material});
    Piece& piece = whole.pieces[joined_[i]];
    piece.outline += part.outline;
    whole.parts.push_back({ref, std::exchange(piece.first_item, whole.parts.size())});
  }
  for (const Tract::Side side : Tract::sides) {
    if (side != first_inside) {
      for (const Port& port : first.ports[side]) whole.add_port(side, {joined_[port.piece], port.cells});
    }
    if (side != second_inside) {
      for (const Port& port : second.ports[side])
        whole.add_port(side, {joined_[offset + port.piece], port.cells});
    }
  }
}

std::uint64_t BodyTree::held_bytes() const {
  std::uint64_t bytes = 0;
  for (const Level& level : levels_) {
    for (const auto& tract : level.tracts) {
      if (!tract) continue;
      bytes += sizeof(Tract) + resident_bytes_of(tract->pieces) + resident_bytes_of(tract->shores) +
               resident_bytes_of(tract->parts);
      for (const std::vector<Port>& side : tract->ports) bytes += resident_bytes_of(side);
    }
  }
  return bytes;
}

}  // namespace loam
