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

Habitat::Habitat(Terrain& terrain)
    : terrain_(terrain),
      clock_(terrain.grid.clock),
      cells_(terrain.grid.cells),
      room_(terrain.grid, is_habitable_) {
  media_.fill({.blocks = true});
  for (Cell cell = 0; cell < terrain.materials().wall(); ++cell) {
    const Material& material = terrain.materials()[cell];
    const bool blocks = material.phase == Phase::solid || material.phase == Phase::powder;
    media_[cell] = {
        material.drag,     material.harm, material.dig_cost, blocks, material.phase == Phase::liquid,
        material.nutrition};
  }
  std::ranges::transform(media_, blocks_.begin(), &Medium::blocks);
  std::ranges::transform(media_, is_habitable_.begin(), &Medium::is_habitable);
}

std::optional<Obstacle> Habitat::first_obstacle(Point from, Point to) const {
  const Axis x(from.x, to.x, cells_.width());
  const Axis y(from.y, to.y, cells_.height());
  const CellGrid::Reader cells = cells_.reader();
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
    if (blocks_[cells[cell]]) return Obstacle{cell, before};
  }
  return std::nullopt;
}

bool Habitat::is_in_view(Point from, CellCoord cell) const {
  if (at(from).blocks) return cell_at(from) == cell;
  const auto obstacle = first_obstacle(from, center_of(cell));
  return !obstacle || obstacle->cell == cell;
}

bool Habitat::holds_any_of(std::span<const Cell> materials) const {
  return std::ranges::any_of(materials, [&](Cell it) { return terrain_.grid.holds_any(it); });
}

std::uint64_t Habitat::version_around(ChunkCoord chunk) const {
  std::uint64_t sum = 1;
  for (const Offset offset : {Offset{}, Offset{-1, 0}, Offset{1, 0}, Offset{0, -1}, Offset{0, 1}})
    sum += terrain_.version(chunk + offset);
  return sum;
}

std::uint64_t Habitat::room() const {
  std::uint64_t room = 0;
  for (Cell cell = 0; cell < terrain_.materials().wall(); ++cell)
    room += is_habitable_[cell] ? terrain_.count(cell) : 0;
  return room;
}

// Places are drawn once a tick, and no cell changes between the draws.
Point Habitat::pick_place(double draw) {
  if (std::exchange(counted_tick_, clock_.tick) != clock_.tick) room_.update();
  return center_of(room_[static_cast<std::uint64_t>(draw * static_cast<double>(room_.size()))]);
}

void Habitat::clear(CellCoord cell) { terrain_.clear(cell); }

void Habitat::book(Source source, Cell material, std::int64_t cleared) {
  terrain_.grid.book(source, material, materials().air(), cleared);
}

const MaterialTable& Habitat::materials() const { return terrain_.materials(); }

}  // namespace loam
