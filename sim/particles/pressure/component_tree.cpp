#include "sim/particles/pressure/component_tree.hpp"

#include <memory>
#include <numeric>
#include <utility>

#include "core/pages.hpp"
#include "sim/particles/grid/constants.hpp"

namespace loam {
namespace {

bool is_uneven(const Piece& piece) {
  return !piece.continues &&
         (piece.summary.is_uneven() || piece.summary.is_covered || piece.summary.is_cover);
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

UnevenComponent::UnevenComponent(const ParticleGrid& grid, PieceRef whole) : piece(whole) {
  const Summary& it = piece_of(whole).summary;
  first = {static_cast<int>(it.first & 0xffffffff), static_cast<int>(it.first >> 32)};
  const int up = grid.materials.up(piece_of(whole).material);
  const auto [bottom, top] =
      it.is_uneven() && !it.is_covered
          ? std::minmax({up * (it.lowest_outlet() - 1), up * (it.highest_source() + 2)})
          : std::minmax({first.y - 1, up * (std::max(it.surface(), it.roofed) + 2)});
  const int jet = 1 + rules::jet_length(top - bottom);
  const auto chunk_near = [&](int x, int y) {
    return CellCoord{std::clamp(x, -1, grid.cells.width()), std::clamp(y, -1, grid.cells.height())}.chunk();
  };
  low = chunk_near(std::min(it.span.left, it.curtain_span.left) - jet, bottom);
  high = chunk_near(std::max(it.span.right, it.curtain_span.right) + jet, top);
}

const Tile& ComponentTree::Level::at(int x, int y) const {
  static const Tile dry;
  return x >= 0 && y >= 0 && x < columns && y < rows ? tiles[index_of(x, y)] : dry;
}

ComponentTree::ComponentTree(ParticleGrid& grid, Isa isa, unsigned workers)
    : grid_(grid), label_kernel_(label_kernel_for(isa)), workers_(workers) {
  Level level{0, 0, grid.cells.chunk_columns(), grid.cells.chunk_rows()};
  while (true) {
    levels_.push_back({level.x_shift, level.y_shift, level.columns, level.rows});
    levels_.back().tiles.resize(static_cast<std::size_t>(level.columns) * level.rows);
    levels_.back().flags.resize(levels_.back().tiles.size());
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
    tiers_.push_back({bottom, top, jobs::AtomicBitmap(levels_[top].tiles.size())});
  }
}

bool ComponentTree::label(const jobs::Visit& visit) {
  const ChunkCoord chunk = visit.chunk;
  Level& chunks = levels_.front();
  ChunkActivity& activity = grid_.activity[chunk];
  const Tile& before = chunks.at(chunk.x, chunk.y);
  const Change fluid = Change(activity.fluid) |= activity.hanging;
  const bool with_droplets = rules::is_droplet_tick(grid_.clock.tick);
  if (!with_droplets || !activity.has_waiting_droplet) {
    const Change watched = Change(fluid) |= before.fluid;
    const Watch watch =
        before.looks_far ? Watch{all_bits, all_bits, all_bits} : wider(wider({0, watched.columns, 0}));
    if (watched.rows == 0 ||
        (watched.rows & grid_.activity.touched_rows(chunk, rules::pressure_period, watch)) == 0)
      return false;
  }
  TileBuilder& builder = workers_[visit.worker].builder;
  builder.start(chunks.corner_of(chunk.x, chunk.y), fluid);
  activity.has_waiting_droplet = label_kernel_(grid_, chunk, with_droplets, builder);
  if (activity.has_waiting_droplet) grid_.activity.awake().insert(chunk);
  const int flags = (store(builder, chunks, chunk.x, chunk.y) ? has_new_ports : 0) |
                    (std::ranges::any_of(builder.pieces, is_uneven) ? holds_uneven : 0);
  if (flags != 0) report(0, chunk.x, chunk.y, static_cast<std::uint8_t>(flags));
  return true;
}

// Of a tile at the bottom of this tier.
void ComponentTree::report(std::size_t tier, int x, int y, std::uint8_t flags) {
  Level& bottom = levels_[tiers_[tier].bottom];
  const Level& top = levels_[tiers_[tier].top];
  bottom.flags[bottom.index_of(x, y)] |= flags;
  tiers_[tier].due.mark(
      top.index_of(x >> (top.x_shift - bottom.x_shift), y >> (top.y_shift - bottom.y_shift)));
}

std::size_t ComponentTree::plan_joins(std::size_t tier) {
  jobs_.clear();
  tiers_[tier].due.take([&](std::size_t index) { jobs_.push_back(static_cast<std::uint32_t>(index)); });
  return jobs_.size();
}

void ComponentTree::join(std::size_t tier, std::size_t job, std::size_t worker) {
  Worker& own = workers_[worker];
  if (std::exchange(own.tick, grid_.clock.tick) != grid_.clock.tick) own.uneven.clear();
  const std::size_t top = tiers_[tier].top;
  const auto x = static_cast<int>(jobs_[job] / levels_[top].rows);
  const auto y = static_cast<int>(jobs_[job] % levels_[top].rows);
  if (rejoin(tiers_[tier], top, x, y, own) && tier + 1 < tiers_.size()) report(tier + 1, x, y, has_new_ports);
}

// Returns whether the tile above must be joined again too.
bool ComponentTree::rejoin(const Tier& tier, std::size_t height, int x, int y, Worker& worker) {
  Level& level = levels_[height];
  if (x >= level.columns || y >= level.rows) return false;
  if (height == tier.bottom) {
    std::uint8_t& flags = level.flags[level.index_of(x, y)];
    if (flags == 0) return false;
    if ((flags & holds_uneven) != 0) add_uneven(level.at(x, y), worker);
    return (std::exchange(flags, 0) & has_new_ports) != 0;
  }
  const Level& halves = levels_[height - 1];
  const int dx = level.x_shift - halves.x_shift;
  const int dy = level.y_shift - halves.y_shift;
  const bool has_new_first = rejoin(tier, height - 1, x << dx, y << dy, worker);
  if (!rejoin(tier, height - 1, (x << dx) + dx, (y << dy) + dy, worker) && !has_new_first) return false;
  worker.builder.start(level.corner_of(x, y), {});
  join_halves(level.at(x, y), halves.at(x << dx, y << dy), halves.at((x << dx) + dx, (y << dy) + dy), dx == 1,
              worker);
  const bool concerns_next = store(worker.builder, level, x, y);
  add_uneven(level.at(x, y), worker);
  return concerns_next;
}

// Returns whether the tile has ports, or had any.
bool ComponentTree::store(const TileBuilder& builder, Level& level, int x, int y) {
  Tile& tile = level.tiles[level.index_of(x, y)];
  const bool had_ports = tile.has_ports();
  const auto for_each_list = [&](auto visit) {
    visit(builder.pieces, tile.pieces);
    for (const Tile::Side side : Tile::sides) visit(builder.ports[side], tile.ports[side]);
    visit(builder.surface_runs, tile.surface_runs);
    visit(builder.contact_runs, tile.contact_runs);
    visit(builder.parts, tile.parts);
  };
  std::size_t bytes = 0;
  for_each_list([&](const auto& items, auto /*kept*/) { bytes += std::span(items).size_bytes(); });
  pool_.refit(tile.memory, bytes);
  std::byte* next = tile.memory.data();
  for_each_list([&]<class Item>(const std::vector<Item>& items, std::span<const Item>& kept) {
    static_assert(sizeof(Item) % alignof(Piece) == 0);
    kept = {reinterpret_cast<Item*>(next), items.size()};
    next = reinterpret_cast<std::byte*>(
        std::uninitialized_copy(items.begin(), items.end(), reinterpret_cast<Item*>(next)));
  });
  tile.corner = builder.corner;
  tile.width = chunk_side << level.x_shift;
  tile.looks_far = builder.looks_far;
  tile.fluid = builder.fluid;
  return had_ports || tile.has_ports();
}

void ComponentTree::add_uneven(const Tile& tile, Worker& worker) const {
  const bool with_droplets = rules::is_droplet_tick(grid_.clock.tick);
  for (std::uint32_t index = 0; index < tile.pieces.size(); ++index) {
    const Piece& piece = tile.pieces[index];
    const Summary& it = piece.summary;
    const bool must_wait = !with_droplets && rules::is_droplet(it.size) && !it.is_covered && !it.is_cover;
    if (!is_uneven(piece) || must_wait) continue;
    piece.listed_tick = grid_.clock.tick;
    worker.uneven.emplace_back(grid_, PieceRef{&tile, index});
  }
}

// The pieces of both halves are numbered through.
void ComponentTree::join_halves(const Tile& both, const Tile& first, const Tile& second, bool side_by_side,
                                Worker& worker) {
  TileBuilder& whole = worker.builder;
  std::vector<std::uint32_t>& parents = worker.parents;
  std::vector<std::uint32_t>& joined = worker.joined;
  const auto offset = static_cast<std::uint32_t>(first.pieces.size());
  parents.resize(offset + second.pieces.size());
  joined.resize(parents.size());
  std::iota(parents.begin(), parents.end(), 0);
  const Tile::Side first_inside = side_by_side ? Tile::right : Tile::top;
  const Tile::Side second_inside = side_by_side ? Tile::left : Tile::bottom;
  for_each_link(first.ports[first_inside], second.ports[second_inside],
                [&](std::uint32_t one, std::uint32_t other) { unite(parents.data(), one, offset + other); });

  for (std::uint32_t i = 0; i < parents.size(); ++i) {
    const PieceRef ref = i < offset ? PieceRef{&first, i} : PieceRef{&second, i - offset};
    const Piece& part = piece_of(ref);
    if (!part.continues) continue;
    joined[i] = parents[i] == i ? static_cast<std::uint32_t>(whole.pieces.size()) : joined[parents[i]];
    if (parents[i] == i) whole.pieces.push_back({.material = part.material});
    Piece& piece = whole.pieces[joined[i]];
    piece.summary += part.summary;
    part.whole = {&both, joined[i]};
    whole.parts.push_back({ref, std::exchange(piece.first_item, whole.parts.size())});
  }
  for (const Tile::Side side : Tile::sides) {
    if (side != first_inside) {
      for (const Port& port : first.ports[side]) whole.add_port(side, {joined[port.piece], port.cells});
    }
    if (side != second_inside) {
      for (const Port& port : second.ports[side])
        whole.add_port(side, {joined[offset + port.piece], port.cells});
    }
  }
}

std::uint64_t ComponentTree::held_bytes() const {
  std::uint64_t bytes = pool_.held_bytes();
  for (const Level& level : levels_) bytes += resident_bytes_of(level.tiles);
  return bytes;
}

}  // namespace loam
