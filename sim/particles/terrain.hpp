#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "loam/world.hpp"
#include "sim/particles/chemistry/chemistry.hpp"
#include "sim/particles/generation/painter.hpp"
#include "sim/particles/grid/particle_grid.hpp"
#include "sim/particles/motion/motion.hpp"
#include "sim/particles/pressure/pressure.hpp"
#include "sim/particles/reference/reference_kernel.hpp"
#include "sim/settings/kernel_choice.hpp"

namespace loam {

// The rules of matter chunk by chunk. sim/tick.cpp puts the stages in order.
class TunedKernels {
 public:
  // A reaction can wake the column beside an awake one, flow the next, and ejection and the organisms' map
  // look at the one after.
  static constexpr int halo = 3;

  TunedKernels(ParticleGrid& grid, Isa isa, unsigned workers)
      : components(grid, isa, workers),
        chemistry(grid, isa, workers),
        flow(grid, isa, workers),
        pressure(grid, components, workers),
        ejector(grid, isa, workers),
        grid_(grid),
        gravity_(grid, isa),
        support_(grid, isa),
        tallies_(workers) {}

  void begin_motion() {
    chemistry.prepare();
    flow.prepare();
    ejector.prepare();
  }

  bool flow_and_fall(const jobs::Visit& visit) {
    std::uint64_t& moves = tallies_[visit.worker].moves;
    moves += flow.move(visit.chunk);
    return gravity_.fall(visit.chunk, moves);
  }

  bool rise(const jobs::Visit& visit) { return gravity_.rise(visit.chunk, tallies_[visit.worker].moves); }

  // A chunk's last stage, after which it may sleep.
  bool settle(const jobs::Visit& visit) {
    const bool was_due = support_.settle(visit.chunk);
    ejector.find(visit);
    if (grid_.activity.sleep_if_settled(visit.chunk)) ++tallies_[visit.worker].awake_chunks;
    return was_due;
  }

  void eject(std::size_t job, std::size_t worker) { tallies_[worker].moves += ejector.eject(job); }

  bool presses() const { return rules::is_pressure_tick(grid_.clock.tick); }
  // Now, or after this tick's reactions.
  bool may_hold_light_gas() const {
    for (Cell cell = 0; grid_.materials.is(cell, kinds::light); ++cell) {
      if (chemistry.is_needed() || grid_.holds_any(cell)) return true;
    }
    return false;
  }

  std::uint64_t cell_moves() const { return sum_of(&Tally::moves) + pressure.moves(); }
  std::uint64_t awake_chunk_ticks() const { return sum_of(&Tally::awake_chunks); }
  std::uint64_t held_bytes() const {
    return components.held_bytes() + chemistry.held_bytes() + flow.held_bytes() + pressure.held_bytes();
  }

  ComponentTree components;
  Chemistry chemistry;
  Flow flow;
  Pressure pressure;
  Ejector ejector;

 private:
  struct alignas(128) Tally {
    std::uint64_t moves = 0;
    std::uint64_t awake_chunks = 0;
  };

  std::uint64_t sum_of(std::uint64_t Tally::* figure) const {
    std::uint64_t sum = 0;
    for (const Tally& tally : tallies_) sum += tally.*figure;
    return sum;
  }

  ParticleGrid& grid_;
  Gravity gravity_;
  Support support_;
  std::vector<Tally> tallies_;  // By worker.
};

// The particle layer: its data, and the phases that sim/tick.cpp puts in order.
class Terrain {
 public:
  // It starts as air: create or restore it next.
  Terrain(const Settings& settings, const Clock& clock, KernelChoice choice, bool may_sleep,
          jobs::Executor& executor);
  void create(const TerrainSettings& settings, jobs::Executor& executor);

  const MaterialTable& materials() const { return grid.materials; }
  // Outside the world, as far as a chunk's side, this is the wall.
  Cell at(CellCoord cell) const { return grid.cells[cell]; }
  // Rises whenever a cell of the chunk changes, and at no other time.
  std::uint64_t version(ChunkCoord chunk) const { return grid.activity[chunk].version; }
  bool is_awake(ChunkCoord chunk) const { return grid.activity.awake().contains(chunk); }
  std::size_t awake_chunks() const { return grid.activity.awake().size(); }
  std::uint64_t count(Cell material) const { return grid.ledger[material].total(); }
  std::uint64_t held_bytes() const {
    return grid.motions.held_bytes() + grid.activity.held_bytes() + (tuned ? tuned->held_bytes() : 0);
  }
  std::uint64_t cell_moves() const { return tuned ? tuned->cell_moves() : reference->cell_moves(); }
  std::uint64_t awake_chunk_ticks() const {
    return tuned ? tuned->awake_chunk_ticks() : reference->awake_chunk_ticks();
  }

  TerrainSummary summary() const;
  // cells[y * width + x], as indices into the settings' materials.
  std::vector<std::uint8_t> listed_cells() const;
  // The reverse. It wakes every chunk, so the clock must be set.
  void restore_cells(std::span<const std::uint8_t> listed);
  // The same as an edit, which the ledger counts as a fill.
  void set_cells(std::span<const std::uint8_t> listed);
  std::vector<Violation> validate(const Settings& settings) const;

  ParticleGrid grid;
  Painter painter;
  std::optional<TunedKernels> tuned;  // It has one of these two.
  std::optional<reference::Kernel> reference;
};

}  // namespace loam
