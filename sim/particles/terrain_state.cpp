// The terrain as plain values, which do not depend on how its materials are numbered inside.

#include <algorithm>
#include <map>

#include "sim/particles/terrain.hpp"

namespace loam {
namespace {

// Calls visit(start, cells) for the part of each chunk's row that lies in the world.
template <class Grid, class Visit>
void for_each_row(Grid& cells, Visit visit) {
  cells.for_each_chunk([&](ChunkCoord chunk) {
    for (int y = 0; y < cells.rows_in(chunk); ++y) {
      visit(cell_of(chunk, 0, y), std::span(cells.chunk(chunk)[y]).first(cells.columns_in(chunk)));
    }
  });
}

// Calls visit(start, to_the_right, obstacle) for each outlook with word of a drop.
template <class Visit>
void for_each_sighting(const Ground& ground, Visit visit) {
  for_each_row(ground.cells, [&](CellCoord start, auto /*cells*/) {
    const Outlook outlook = ground.outlooks.items(start.chunk())[start.row()];
    for (const int side : {-1, 1}) {
      if (const Cell obstacle = outlook[side_index(side)]; obstacle != no_drop)
        visit(start, side > 0, obstacle);
    }
  });
}

std::ptrdiff_t offset_of(CellCoord cell, const CellGrid& cells) {
  return std::ptrdiff_t{cell.y} * cells.width() + cell.x;
}

}  // namespace

bool fits(const TerrainState& state, const Settings& settings) {
  const std::size_t materials = settings.terrain->matter.materials.size();
  const auto sighting_fits = [&](const Sighting& sighting) {
    const auto [x, y] = sighting.row_start;
    return x >= 0 && x < settings.width && x % chunk_side == 0 && y >= 0 && y < settings.height &&
           sighting.obstacle < materials;
  };
  const auto cannot_overflow = [](const Account& account) {
    return std::ranges::all_of(account.gains,
                               [](std::int64_t gain) { return gain > -(1LL << 62) && gain < 1LL << 62; });
  };
  return static_cast<double>(state.cells.size()) == settings.width * settings.height &&
         state.ledger.size() == materials && std::ranges::max(state.cells) < materials &&
         std::ranges::all_of(state.sightings, sighting_fits) &&
         std::ranges::all_of(state.ledger, cannot_overflow);
}

std::vector<std::uint8_t> Terrain::listed_cells() const {
  std::vector<std::uint8_t> listed(offset_of({0, ground.cells.height()}, ground.cells));
  for_each_row(ground.cells, [&](CellCoord start, std::span<const Cell> row) {
    std::ranges::transform(row, listed.begin() + offset_of(start, ground.cells),
                           [&](Cell cell) { return materials().listed_at(cell); });
  });
  return listed;
}

TerrainState Terrain::state() const {
  TerrainState state{
      listed_cells(), {}, std::vector<Account>(materials().size()), ground.activity.settled_tick()};
  for_each_sighting(ground, [&](CellCoord start, bool to_the_right, Cell obstacle) {
    state.sightings.push_back({start, to_the_right, materials().listed_at(obstacle)});
  });
  for (Cell cell = 0; cell < materials().wall(); ++cell)
    state.ledger[materials().listed_at(cell)] = ground.ledger[cell];
  return state;
}

void Terrain::restore(const TerrainState& state) {
  PerCell<Cell> numbered{};
  for (Cell cell = 0; cell < materials().wall(); ++cell) {
    numbered[materials().listed_at(cell)] = cell;
    ground.ledger[cell] = state.ledger[materials().listed_at(cell)];
  }
  for_each_row(ground.cells, [&](CellCoord start, std::span<Cell> row) {
    const auto listed = std::span(state.cells).subspan(offset_of(start, ground.cells), row.size());
    std::ranges::transform(listed, row.begin(), [&](std::uint8_t index) { return numbered[index]; });
    ground.outlooks.items(start.chunk())[start.row()] = no_outlook;
  });
  for (const auto& [start, to_the_right, obstacle] : state.sightings) {
    ground.outlooks.items(start.chunk())[start.row()][side_index(to_the_right ? 1 : -1)] = numbered[obstacle];
  }
  ground.cells.for_each_chunk(
      [&](ChunkCoord chunk) { ground.activity.record_and_wake(chunk, {all_bits, all_bits}); });
  ground.activity.set_settled_tick(state.settled_tick);
}

// Only materials that the world has ever held count, in the order of their names. So a new built-in material
// moves no hash.
void Terrain::hash(FieldWriter& out) const {
  std::map<std::string_view, Cell> used;
  for (Cell cell = 0; cell < materials().wall(); ++cell) {
    if (ground.ledger[cell] != Account{}) used[materials()[cell].name] = cell;
  }
  out.u32(ground.cells.width());
  out.u32(ground.cells.height());
  out.u64(ground.activity.settled_tick());
  out.u32(static_cast<std::uint32_t>(used.size()));
  PerCell<std::uint8_t> rank{};
  for (std::uint8_t next = 1; const auto& [name, cell] : used) {
    rank[cell] = next++;
    out.text(name);
    for (const std::int64_t gain : ground.ledger[cell].gains) out.u64(gain);
  }
  for_each_row(ground.cells, [&](CellCoord /*start*/, std::span<const Cell> row) {
    CellRow ranks;
    std::ranges::transform(row, ranks.begin(), [&](Cell cell) { return rank[cell]; });
    out.bytes(std::span(ranks).first(row.size()));
  });
  for_each_sighting(ground, [&](CellCoord start, bool to_the_right, Cell obstacle) {
    out.u32(start.x);
    out.u32(start.y);
    out.u8(to_the_right ? 1 : 0);
    out.text(materials()[obstacle].name);
  });
}

}  // namespace loam
