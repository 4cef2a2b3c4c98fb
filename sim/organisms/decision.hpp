#pragma once

#include <optional>

#include "core/function_ref.hpp"
#include "sim/organisms/senses/bearings.hpp"
#include "sim/organisms/senses/species_plan.hpp"
#include "sim/organisms/stores/population.hpp"
#include "sim/organisms/systems/brain.hpp"
#include "sim/organisms/systems/steering.hpp"

namespace loam {

// Hands what a block senses to whatever steers its species.
class Decision {
 public:
  Decision(KernelChoice choice, const std::optional<Controller>& controller);

  void decide(const SpeciesBlock& block, const SpeciesPlan& plan, std::uint64_t tick,
              const Percepts& percepts, Writes turn, Writes thrust) const;
  // Puts it as a controller is told it.
  void with_perception(const SpeciesBlock& block, const Senses& senses, std::uint64_t tick,
                       const Percepts& percepts, FunctionRef<void(const Perception&)> use) const;

 private:
  const std::optional<Controller>& controller_;
  steering::Steer* forage_;
  steering::Steer* flock_;
  brain::Think* think_;
  bearings::Measure* measure_;
};

// What a controller is told apart from its senses.
Perception own_state_of(const SpeciesBlock& block, std::uint64_t tick);
// Throws SimulationError if it throws, or writes a number that is not finite.
void ask(const Controller& controller, std::uint32_t seed, const Perception& seen, const Steering& steering);
// For a block whose species has orders, which are finite.
void obey_orders(const SpeciesBlock& block, const Steering& steering);

}  // namespace loam
