#pragma once

#include <cstdint>
#include <vector>

#include "sim/particles/chemistry/chemistry.hpp"
#include "sim/particles/motion/flow.hpp"
#include "sim/particles/motion/footing.hpp"
#include "sim/particles/motion/gravity.hpp"
#include "sim/particles/motion/wringer.hpp"
#include "sim/particles/pressure/pressure.hpp"

namespace loam {

// The rules of matter chunk by chunk. sim/tick.cpp puts the stages in order.
class TunedKernels {
 public:
  // A reaction can wake the column beside an awake one, flow the next, and the survey looks at the one after.
  static constexpr int rim = 3;

  TunedKernels(Ground& ground, Isa isa, unsigned hands)
      : bodies(ground, isa, hands),
        chemistry(ground, isa, hands),
        flow(ground, isa, hands),
        pressure(ground, bodies, hands),
        wringer(ground, isa, hands),
        ground_(ground),
        gravity_(ground, isa),
        footing_(ground, isa),
        tallies_(hands) {}

  // Once the edits have been surveyed.
  void begin_motion() {
    ground_.activity.edited().clear();
    chemistry.look_for_reactants();
    chemistry.prepare();
    flow.prepare();
    wringer.prepare();
  }

  bool flow_and_fall(const jobs::Visit& visit) {
    std::uint64_t& moves = tallies_[visit.hand].moves;
    moves += flow.move(visit.chunk);
    return gravity_.fall(visit.chunk, moves);
  }

  bool rise(const jobs::Visit& visit) { return gravity_.rise(visit.chunk, tallies_[visit.hand].moves); }

  bool settle(const jobs::Visit& visit) { return footing_.settle(visit.chunk); }

  // A chunk's last stage, after which it may sleep.
  bool survey(const jobs::Visit& visit) {
    wringer.find(visit);
    const bool was_due = bodies.survey(visit);
    if (ground_.activity.sleep_if_settled(visit.chunk)) ++tallies_[visit.hand].awake_chunks;
    return was_due;
  }

  void wring(std::size_t job, std::size_t hand) { tallies_[hand].moves += wringer.wring(job); }

  // Now, or after this tick's reactions.
  bool may_hold_light_gas() const {
    for (Cell cell = 0; ground_.materials.is(cell, kinds::light); ++cell) {
      if (chemistry.is_needed() || ground_.holds_any(cell)) return true;
    }
    return false;
  }

  std::uint64_t cell_moves() const { return sum_of(&Tally::moves) + pressure.moves(); }
  std::uint64_t awake_chunk_ticks() const { return sum_of(&Tally::awake_chunks); }
  std::uint64_t held_bytes() const {
    return bodies.held_bytes() + chemistry.held_bytes() + flow.held_bytes() + pressure.held_bytes();
  }

  BodyTree bodies;
  Chemistry chemistry;
  Flow flow;
  Pressure pressure;
  Wringer wringer;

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

  Ground& ground_;
  Gravity gravity_;
  Footing footing_;
  std::vector<Tally> tallies_;  // By hand.
};

}  // namespace loam
