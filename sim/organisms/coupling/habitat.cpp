#include "sim/organisms/coupling/habitat.hpp"

#include <algorithm>
#include <cmath>

#include "sim/organisms/coupling/ray.hpp"
#include "sim/particles/terrain.hpp"
#include "sim/settings/species.hpp"

namespace loam {

Habitat::Habitat(Terrain& terrain, const LifeSettings& life, KernelChoice choice)
    : terrain_(terrain),
      clock_(terrain.grid.clock),
      cells_(terrain.grid.cells),
      trace_(sight_line::trace(choice.isa)),
      room_(terrain.grid, is_habitable_) {
  for (Cell cell = 0; cell < terrain.materials().wall(); ++cell) {
    const Material& material = terrain.materials()[cell];
    const bool blocks = material.phase == Phase::solid || material.phase == Phase::powder;
    media_[cell] = {blocks ? Medium::impassable : material.drag,
                    material.harm,
                    material.dig_cost,
                    blocks,
                    material.phase == Phase::liquid,
                    material.nutrition};
  }
  std::ranges::transform(media_, blocks_.begin(), &Medium::blocks);
  std::ranges::transform(media_, is_habitable_.begin(), &Medium::is_habitable);
  if (choice.kernel == Kernel::reference) return;
  map_.emplace(terrain.grid, blocks_, choice.isa);
  for (const Species& species : life.species) {
    for (const auto* names : {&species.eats, &species.flees}) {
      if (const auto sought = materials_among(*names)) map_->keep_track_of(*sought);
    }
  }
}

bool Habitat::walk(Point from, Point to, CellCoord ignored) const {
  const CellGrid::Reader cells = cells_.reader();
  Ray ray(cells_, from, to);
  while (blocks_[cells[ray.cell()]] == 0 || ray.cell() == ignored) {
    if (!ray.advance()) return true;
  }
  return false;
}

std::optional<MaterialSet> Habitat::materials_among(const std::vector<std::string>& names) const {
  MaterialSet members{};
  for (Cell cell = 0; cell < materials().wall(); ++cell) {
    const std::string& name = materials()[cell].name;
    members[cell] = name != food_name && is_listed(names, name) ? 1 : 0;
  }
  return members == MaterialSet{} ? std::nullopt : std::optional(members);
}

bool Habitat::holds_any_of(const MaterialSet& materials) const {
  for (Cell cell = 0; cell < terrain_.materials().wall(); ++cell) {
    if (materials[cell] != 0 && terrain_.grid.holds_any(cell)) return true;
  }
  return false;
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

void Habitat::put(CellCoord cell, Cell material) { terrain_.grid.put(cell, material); }

void Habitat::book(Source source, Cell before, Cell after, std::int64_t count) {
  terrain_.grid.book(source, before, after, count);
}

const MaterialTable& Habitat::materials() const { return terrain_.materials(); }

}  // namespace loam
