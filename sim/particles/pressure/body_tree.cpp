#include "sim/particles/pressure/body_tree.hpp"

#include <cmath>
#include <memory>
#include <numeric>
#include <utility>

#include "core/resident_bytes.hpp"
#include "sim/particles/grid/constants.hpp"

namespace loam {
namespace {

bool is_uneven(const Piece& piece) {
  return !piece.goes_on && !piece.outline.is_level() && !piece.outline.is_jam();
}

// Calls link(one, other) for each pair of pieces that meet along a side.
void for_each_link(std::span<const Port> ones, std::span<const Port> others, auto link) {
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
  return x < columns && y < rows ? tracts[index_of(x, y)] : dry;
}

BodyTree::BodyTree(Ground& ground, Isa isa, unsigned hands)
    : ground_(ground), survey_(survey_for(isa)), hands_(hands) {
  Level level{0, 0, ground.cells.chunk_columns(), ground.cells.chunk_rows()};
  while (true) {
    levels_.push_back({level.x_shift, level.y_shift, level.columns, level.rows});
    levels_.back().tracts.resize(static_cast<std::size_t>(level.columns) * level.rows);
    levels_.back().news.resize(levels_.back().tracts.size());
    if (level.columns == 1 && level.rows == 1) break;
    const bool widens = level.rows == 1 || (level.columns > 1 && level.x_shift < level.y_shift);
    ++(widens ? level.x_shift : level.y_shift);
    int& count = widens ? level.columns : level.rows;
    count = (count + 1) / 2;
  }
  const std::size_t root = levels_.size() - 1;
  for (std::size_t bottom = 0, top = 0; tiers_.empty() || top < root; bottom = top) {
    top = bottom + levels_per_tier + 1 < root ? bottom + levels_per_tier
                                              : root;  // The root is not worth a phase.
    tiers_.push_back({bottom, top, jobs::Marks(levels_[top].tracts.size())});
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
  TractDraft& draft = hands_[visit.hand].draft;
  draft.start(chunks.corner_of(chunk.x, chunk.y), wet);
  activity.has_waiting_drop = survey_(ground_, chunk, with_drops, draft);
  if (activity.has_waiting_drop) ground_.activity.awake().insert(chunk);
  const int news = (keep(draft, chunks, chunk.x, chunk.y) ? has_new_ports : 0) |
                   (std::ranges::any_of(draft.pieces, is_uneven) ? holds_uneven : 0);
  if (news != 0) report(0, chunk.x, chunk.y, static_cast<std::uint8_t>(news));
  return true;
}

// Of a tract at the bottom of this tier.
void BodyTree::report(std::size_t tier, int x, int y, std::uint8_t news) {
  Level& bottom = levels_[tiers_[tier].bottom];
  const Level& top = levels_[tiers_[tier].top];
  bottom.news[bottom.index_of(x, y)] |= news;
  tiers_[tier].due.mark(
      top.index_of(x >> (top.x_shift - bottom.x_shift), y >> (top.y_shift - bottom.y_shift)));
}

std::size_t BodyTree::plan_joins(std::size_t tier) {
  jobs_.clear();
  tiers_[tier].due.take([&](std::size_t index) { jobs_.push_back(static_cast<std::uint32_t>(index)); });
  return jobs_.size();
}

void BodyTree::join(std::size_t tier, std::size_t job, std::size_t hand) {
  Hand& own = hands_[hand];
  if (std::exchange(own.tick, ground_.clock.tick) != ground_.clock.tick) own.uneven.clear();
  const std::size_t top = tiers_[tier].top;
  const auto x = static_cast<int>(jobs_[job] / levels_[top].rows);
  const auto y = static_cast<int>(jobs_[job] % levels_[top].rows);
  if (rejoin(tiers_[tier], top, x, y, own) && tier + 1 < tiers_.size()) report(tier + 1, x, y, has_new_ports);
}

// Returns whether the tract above must be joined again too.
bool BodyTree::rejoin(const Tier& tier, std::size_t height, int x, int y, Hand& hand) {
  Level& level = levels_[height];
  if (x >= level.columns || y >= level.rows) return false;
  if (height == tier.bottom) {
    std::uint8_t& news = level.news[level.index_of(x, y)];
    if (news == 0) return false;
    if ((news & holds_uneven) != 0) add_uneven(level.at(x, y), hand);
    return (std::exchange(news, 0) & has_new_ports) != 0;
  }
  const Level& halves = levels_[height - 1];
  const int dx = level.x_shift - halves.x_shift;
  const int dy = level.y_shift - halves.y_shift;
  const bool has_new_first = rejoin(tier, height - 1, x << dx, y << dy, hand);
  if (!rejoin(tier, height - 1, (x << dx) + dx, (y << dy) + dy, hand) && !has_new_first) return false;
  hand.draft.start(level.corner_of(x, y), {});
  join_halves(halves.at(x << dx, y << dy), halves.at((x << dx) + dx, (y << dy) + dy), dx == 1, hand);
  const bool concerns_next = keep(hand.draft, level, x, y);
  add_uneven(level.at(x, y), hand);
  return concerns_next;
}

// Returns whether the tract has ports, or had any.
bool BodyTree::keep(const TractDraft& draft, Level& level, int x, int y) {
  Tract& tract = level.tracts[level.index_of(x, y)];
  const bool had_ports = tract.has_ports();
  const auto for_each_list = [&](auto visit) {
    visit(draft.pieces, tract.pieces);
    for (const Tract::Side side : Tract::sides) visit(draft.ports[side], tract.ports[side]);
    visit(draft.shores, tract.shores);
    visit(draft.parts, tract.parts);
  };
  std::size_t bytes = 0;
  for_each_list([&](const auto& items, auto /*kept*/) { bytes += std::span(items).size_bytes(); });
  pool_.refit(tract.memory, bytes);
  std::byte* next = tract.memory.data();
  for_each_list([&]<class Item>(const std::vector<Item>& items, std::span<const Item>& kept) {
    static_assert(sizeof(Item) % alignof(Piece) == 0);
    kept = {reinterpret_cast<Item*>(next), items.size()};
    next = reinterpret_cast<std::byte*>(
        std::uninitialized_copy(items.begin(), items.end(), reinterpret_cast<Item*>(next)));
  });
  tract.corner = draft.corner;
  tract.width = chunk_side << level.x_shift;
  tract.looks_far = draft.looks_far;
  tract.wet = draft.wet;
  return had_ports || tract.has_ports();
}

void BodyTree::add_uneven(const Tract& tract, Hand& hand) const {
  const bool with_drops = rules::is_turn_of_drops(ground_.clock.tick);
  const auto chunk_near = [&](int x, int y) {
    return CellCoord{std::clamp(x, -1, ground_.cells.width()), std::clamp(y, -1, ground_.cells.height())}
        .chunk();
  };
  for (std::uint32_t index = 0; index < tract.pieces.size(); ++index) {
    const Piece& piece = tract.pieces[index];
    const Outline& outline = piece.outline;
    if (!is_uneven(piece) || (!with_drops && rules::is_drop(outline.size))) continue;
    const int up = ground_.materials.up(piece.material);
    const auto [bottom, top] =
        std::minmax({up * (outline.lowest_outlet() - 1), up * (outline.highest_source() + 2)});
    const int jet = 2 + static_cast<int>(std::sqrt(top - bottom)) / 2;
    hand.uneven.push_back(
        {{&tract, index},
         {static_cast<int>(outline.first & 0xffffffff), static_cast<int>(outline.first >> 32)},
         chunk_near(std::min(outline.span.left, outline.veil_span.left) - jet, bottom),
         chunk_near(std::max(outline.span.right, outline.veil_span.right) + jet, top)});
  }
}

// The pieces of both halves are numbered through.
void BodyTree::join_halves(const Tract& first, const Tract& second, bool side_by_side, Hand& hand) {
  TractDraft& whole = hand.draft;
  std::vector<std::uint32_t>& parents = hand.parents;
  std::vector<std::uint32_t>& joined = hand.joined;
  const auto offset = static_cast<std::uint32_t>(first.pieces.size());
  parents.resize(offset + second.pieces.size());
  joined.resize(parents.size());
  std::iota(parents.begin(), parents.end(), 0);
  const Tract::Side first_inside = side_by_side ? Tract::right : Tract::top;
  const Tract::Side second_inside = side_by_side ? Tract::left : Tract::bottom;
  for_each_link(first.ports[first_inside], second.ports[second_inside],
                [&](std::uint32_t one, std::uint32_t other) { unite(parents.data(), one, offset + other); });

  for (std::uint32_t i = 0; i < parents.size(); ++i) {
    const PieceRef ref = i < offset ? PieceRef{&first, i} : PieceRef{&second, i - offset};
    const Piece& part = piece_of(ref);
    if (!part.goes_on) continue;
    joined[i] = parents[i] == i ? static_cast<std::uint32_t>(whole.pieces.size()) : joined[parents[i]];
    if (parents[i] == i) whole.pieces.push_back({.material = part.material});
    Piece& piece = whole.pieces[joined[i]];
    piece.outline += part.outline;
    whole.parts.push_back({ref, std::exchange(piece.first_item, whole.parts.size())});
  }
  for (const Tract::Side side : Tract::sides) {
    if (side != first_inside) {
      for (const Port& port : first.ports[side]) whole.add_port(side, {joined[port.piece], port.cells});
    }
    if (side != second_inside) {
      for (const Port& port : second.ports[side])
        whole.add_port(side, {joined[offset + port.piece], port.cells});
    }
  }
}

std::uint64_t BodyTree::held_bytes() const {
  std::uint64_t bytes = pool_.held_bytes();
  for (const Level& level : levels_) bytes += resident_bytes_of(level.tracts);
  return bytes;
}

}  // namespace loam
