#include "sim/organisms/coupling/habitat.hpp"

#include <algorithm>
#include <cmath>

#include "sim/organisms/coupling/ray.hpp"
#include "sim/particles/terrain.hpp"

namespace loam {

Habitat::Habitat(Terrain& terrain)
    : terrain_(terrain),
      clock_(terrain.grid.clock),
      cells_(terrain.grid.cells),
      room_(terrain.grid, is_habitable_) {
  media_.fill({.blocks = true});
  for (Cell cell = 0; cell < terrain.materials().wall(); ++cell) {
    const Material& material = terrain.materials()[cell];
    const bool blocks = material.phase == Phase::solid || material.phase == Phase::powder;
    media_[cell] = {blocks ? 0 : material.drag,      material.harm,     material.dig_cost, blocks,
                    material.phase == Phase::liquid, material.nutrition};
  }
  std::ranges::transform(media_, blocks_.begin(), &Medium::blocks);
  std::ranges::transform(media_, is_habitable_.begin(), &Medium::is_habitable);
}

std::optional<CellCoord> Habitat::first_obstacle(Point from, Point to) const {
  const CellGrid::Reader cells = cells_.reader();
  for (Ray ray(cells_, from, to); ray.advance();) {
    if (blocks_[cells[ray.cell()]]) return ray.cell();
  }
  return std::nullopt;
}

bool Habitat::is_in_view(Point from, CellCoord cell) const {
  if (at(from).blocks) return cell_at(from) == cell;
  const auto obstacle = first_obstacle(from, center_of(cell));
  return !obstacle || *obstacle == cell;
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
