#include "sim/organisms/coupling/habitat.hpp"

#include <algorithm>
#include <cmath>

#include "sim/particles/terrain.hpp"

namespace loam {
namespace {

// A line's progress along one axis.
struct Axis {
  Axis(double from, double to, int side)
      : cell(static_cast<int>(from)),
        last(to < 0 ? -1 : static_cast<int>(std::min<double>(to, side))),
        step(to < from ? -1 : 1),
        length(std::abs(to - from)),
        to_border(to < from ? from - cell : cell + 1 - from) {}

  int cell;
  int last;
  int step;
  double length;
  double to_border;
};

}  // namespace

Habitat::Habitat(Terrain& terrain) : terrain_(terrain), cells_(terrain.ground.cells) {
  media_.fill({.blocks = true});
  for (Cell cell = 0; cell < terrain.materials().wall(); ++cell) {
    const Material& material = terrain.materials()[cell];
    const bool blocks = material.phase == Phase::solid || material.phase == Phase::powder;
    media_[cell] = {
        material.drag,     material.harm, material.dig_cost, blocks, material.phase == Phase::liquid,
        material.nutrition};
  }
  std::ranges::transform(media_, blocks_.begin(), &Medium::blocks);
}

std::optional<Obstacle> Habitat::first_obstacle(Point from, Point to) const {
  const Axis x(from.x, to.x, cells_.width());
  const Axis y(from.y, to.y, cells_.height());
  CellCoord cell{x.cell, y.cell};
  // Negative while the line meets an upright border first.
  double lead = x.to_border * y.length - y.to_border * x.length;
  const std::array lead_gains{-x.length, y.length};
  for (int left = std::abs(x.last - x.cell) + std::abs(y.last - y.cell); left > 0; --left) {
    const CellCoord before = cell;
    // As arithmetic, since no processor could predict the staircase.
    const int sideways = static_cast<int>(cell.y == y.last) |
                         (static_cast<int>(cell.x != x.last) & static_cast<int>(lead < 0));
    cell.x += x.step & -sideways;
    cell.y += y.step & (sideways - 1);
    lead += lead_gains[sideways];
    if (blocks_[cells_[cell]] != 0) return Obstacle{cell, before};
  }
  return std::nullopt;
}

bool Habitat::is_in_view(Point from, CellCoord cell) const {
  if (at(from).blocks) return cell_at(from) == cell;
  const auto obstacle = first_obstacle(from, center_of(cell));
  return !obstacle || obstacle->cell == cell;
}

bool Habitat::has_room() const {
  for (Cell cell = 0; cell < terrain_.materials().wall(); ++cell) {
    if (media_[cell].is_habitable() && terrain_.count(cell) > 0) return true;
  }
  return false;
}

Point Habitat::draw_place(RandomStream& stream) {
  constexpr int tries = 32;
  for (int attempt = 0; attempt < tries; ++attempt) {
    const double x = stream.draw() * cells_.width();
    const Point place{x, stream.draw() * cells_.height()};
    if (at(place).is_habitable()) return place;
  }
  return center_of(habitable_cell(stream.draw()));
}

// Places are drawn once a tick, and no cell changes between the draws.
void Habitat::update_tallies() {
  if (std::exchange(tallied_tick_, terrain_.ground.clock.tick) == terrain_.ground.clock.tick) return;
  if (tallies_.empty()) cells_.for_each_chunk([&](ChunkCoord chunk) { tallies_.push_back({chunk}); });
  std::uint64_t total = 0;
  for (Tally& tally : tallies_) {
    if (std::exchange(tally.version, terrain_.version(tally.chunk)) != terrain_.version(tally.chunk)) {
      tally.habitable = 0;
      for (const CellRow& row : cells_.chunk(tally.chunk)) {
        tally.habitable += std::ranges::count_if(row, [&](Cell cell) { return media_[cell].is_habitable(); });
      }
    }
    tally.until_here = total += tally.habitable;
  }
}

CellCoord Habitat::habitable_cell(double share) {
  update_tallies();
  const auto rank = static_cast<std::uint64_t>(share * static_cast<double>(tallies_.back().until_here));
  const Tally& tally = *std::ranges::upper_bound(tallies_, rank, {}, &Tally::until_here);
  std::uint64_t skip = rank - (tally.until_here - tally.habitable);
  for (int index = 0;; ++index) {
    const CellCoord cell = cell_of(tally.chunk, index % chunk_side, index / chunk_side);
    if (at(cell).is_habitable() && skip-- == 0) return cell;
  }
}

void Habitat::dig(CellCoord cell) { terrain_.dig(cell); }
void Habitat::clear(CellCoord cell) { terrain_.clear(cell); }

void Habitat::book(Source source, Cell material, std::int64_t cleared) {
  terrain_.ground.book(source, material, materials().air(), cleared);
}

const MaterialTable& Habitat::materials() const { return terrain_.materials(); }

}  // namespace loam
