#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "loam/events.hpp"
#include "sim/organisms/coupling/room_index.hpp"
#include "sim/organisms/coupling/sight_line.hpp"
#include "sim/organisms/coupling/terrain_map.hpp"
#include "sim/particles/grid/cell_grid.hpp"
#include "sim/particles/grid/ledger.hpp"
#include "sim/settings/kernel_choice.hpp"

namespace loam {

class Terrain;

// What a material is to an organism.
struct Medium {
  static constexpr double impassable = 1;

  double drag = impassable;  // Which it is just where it blocks.
  double harm = 0;
  double dig_cost = 0;  // 0 if it cannot be dug.
  bool blocks = true;
  bool is_liquid = false;
  double nutrition = 0;

  bool is_habitable() const { return !blocks && harm == 0; }
};

// The terrain as organisms meet it. An organism is a point, and is in the cell that holds the point.
class Habitat {
 public:
  Habitat(Terrain& terrain, const LifeSettings& life, KernelChoice choice);

  // For a point inside the world.
  static CellCoord cell_at(Point point) { return {static_cast<int>(point.x), static_cast<int>(point.y)}; }
  static Point center_of(CellCoord cell) { return {cell.x + 0.5, cell.y + 0.5}; }
  static Point offset_to(CellCoord cell, Point from) {
    return {cell.x + 0.5 - from.x, cell.y + 0.5 - from.y};
  }
  const CellGrid& cells() const { return cells_; }
  const MaterialTable& materials() const;
  const Medium& medium_of(Cell cell) const { return media_[cell]; }
  const Medium& air() const { return media_[materials().air()]; }
  const Medium& at(CellCoord cell) const { return media_[cells_[cell]]; }
  const Medium& at(Point point) const { return at(cell_at(point)); }

  // Null under the reference kernels.
  TerrainMap* map() { return map_ ? &*map_ : nullptr; }
  const TerrainMap* map() const { return map_ ? &*map_ : nullptr; }

  // Whether no solid or powder lies on the line.
  bool is_clear(Point from, Point to) const { return is_clear_but_for(from, to, {-chunk_side, 0}); }
  // A cell does not hide itself.
  bool is_in_view(Point from, CellCoord cell) const { return is_clear_but_for(from, center_of(cell), cell); }

  // Of a list such as `eats`, or nothing if it names no material.
  std::optional<MaterialSet> materials_among(const std::vector<std::string>& names) const;
  bool holds_any_of(const MaterialSet& materials) const;

  // The number of habitable cells.
  std::uint64_t room() const;
  // A place in a habitable cell, each as likely as any other, takes two steps. The first tries some at
  // random.
  std::optional<Point> try_places(auto& stream) const {
    constexpr int tries = 32;
    const bool knows_room = counted_tick_ == clock_.tick;  // Which spares a cache miss for each try.
    for (int attempt = 0; attempt < tries; ++attempt) {
      const double x = stream.draw() * cells_.width();
      const Point place{x, stream.draw() * cells_.height()};
      if ((!knows_room || room_.has_any_in(cell_at(place).chunk())) && at(place).is_habitable()) return place;
    }
    return std::nullopt;
  }
  // If that fails, a serial phase picks a cell by one more draw. There must be room.
  Point pick_place(double draw);

  std::uint64_t held_bytes() const { return room_.held_bytes() + (map_ ? map_->held_bytes() : 0); }

  // Jobs may do so in different chunks at the same time, and a serial phase must book it.
  void put(CellCoord cell, Cell material);
  void book(Source source, Cell before, Cell after, std::int64_t count);

 private:
  bool is_clear_but_for(Point from, Point to, CellCoord ignored) const {
    using sight_line::Verdict;
    const Verdict verdict = map_ ? trace_(map_->walls(), from, to, ignored) : Verdict::grazing;
    return verdict == Verdict::grazing ? walk(from, to, ignored) : verdict == Verdict::clear;
  }
  bool walk(Point from, Point to, CellCoord ignored) const;

  Terrain& terrain_;
  const Clock& clock_;
  const CellGrid& cells_;
  PerCell<Medium> media_;
  // Two columns of that, for loops over many cells.
  MaterialSet blocks_{};
  PerCell<bool> is_habitable_{};
  std::optional<TerrainMap> map_;
  sight_line::Trace* trace_;
  RoomIndex room_;
  std::optional<std::uint64_t> counted_tick_;
};

}  // namespace loam
