#pragma once

#include <cstdint>
#include <vector>

#include "sim/particles/chemistry/chemistry.hpp"
#include "sim/particles/motion/ejection.hpp"
#include "sim/particles/motion/flow.hpp"
#include "sim/particles/motion/gravity.hpp"
#include "sim/particles/motion/support.hpp"
#include "sim/particles/pressure/pressure.hpp"

namespace loam {

// The rules of matter chunk by chunk. sim/tick.cpp puts the stages in order.
class TunedKernels {
 public:
  // A reaction can wake the column beside an awake one, flow the next, and the label looks at the one after.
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

  // Once the edits have been surveyed.
  void begin_motion() {
    grid_.activity.edited().clear();
    chemistry.look_for_reactants();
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

  bool settle(const jobs::Visit& visit) { return support_.settle(visit.chunk); }

  // A chunk's last stage, after which it may sleep.
  bool label(const jobs::Visit& visit) {
    ejector.find(visit);
    const bool was_due = components.label(visit);
    if (grid_.activity.sleep_if_settled(visit.chunk)) ++tallies_[visit.worker].awake_chunks;
    return was_due;
  }

  void eject(std::size_t job, std::size_t worker) { tallies_[worker].moves += ejector.eject(job); }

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

}  // namespace loam
