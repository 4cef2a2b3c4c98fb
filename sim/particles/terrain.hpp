#pragma once

#include <cstdint>
#include <vector>

#include "core/field_writer.hpp"
#include "core/isa.hpp"
#include "loam/world.hpp"
#include "sim/particles/chemistry.hpp"
#include "sim/particles/ground.hpp"
#include "sim/particles/mover.hpp"
#include "sim/particles/painter.hpp"
#include "sim/particles/terrain_state.hpp"

namespace loam {

// The particle layer: its data, and the phases that sim/tick.cpp puts in order.
class Terrain {
 public:
  // It starts as air: create or restore it next.
  Terrain(const Settings& settings, const Options& options, Isa isa, const Clock& clock);
  void create(const TerrainSettings& settings, jobs::Executor& executor);

  const MaterialTable& materials() const { return ground.materials; }
  // Outside the world, as far as a chunk's side, this is the wall.
  Cell at(CellCoord cell) const { return ground.cells[cell]; }
  // Rises whenever a cell of the chunk changes, and at no other time.
  std::uint64_t version(ChunkCoord chunk) const { return ground.activity[chunk].version; }
  bool is_awake(ChunkCoord chunk) const { return ground.activity.awake().contains(chunk); }
  std::size_t awake_chunks() const { return ground.activity.awake().size(); }
  std::uint64_t count(Cell material) const { return ground.ledger[material].total(); }
  std::uint64_t held_bytes() const { return chemistry.held_bytes() + mover.held_bytes(); }

  // For a serial phase: turns a cell inside the world into air, books it, and wakes what it held back.
  void dig(CellCoord cell);

  TerrainSummary summary() const;
  // cells[y * width + x], as indices into the settings' materials.
  std::vector<std::uint8_t> listed_cells() const;
  TerrainState state() const;
  // The state must fit, and the clock be set.
  void restore(const TerrainState& state);
  void hash(FieldWriter& out) const;
  std::vector<Violation> validate() const;

  Ground ground;
  Painter painter;
  Chemistry chemistry;
  Mover mover;

 private:
  Terrain(const Settings& settings, bool may_sleep, const ParticleKernel& kernel, const Clock& clock);
};

}  // namespace loam
