#pragma once

#include <optional>

#include "core/function_ref.hpp"
#include "sim/organisms/senses/bearings.hpp"
#include "sim/organisms/senses/niche.hpp"
#include "sim/organisms/stores/population.hpp"
#include "sim/organisms/systems/brain.hpp"
#include "sim/organisms/systems/steering.hpp"

namespace loam {

// Hands what a block senses to whatever steers its species.
class Minds {
 public:
  Minds(KernelChoice choice, const std::optional<Controller>& controller);

  void decide(const Troop& troop, const Niche& niche, std::uint64_t tick, const Percepts& percepts,
              Writes turn, Writes thrust) const;
  // Puts it as a controller is told it.
  void brief(const Troop& troop, const Senses& senses, std::uint64_t tick, const Percepts& percepts,
             FunctionRef<void(const Perception&)> listen) const;

 private:
  const std::optional<Controller>& controller_;
  steering::Forage* forage_;
  steering::Flock* flock_;
  brain::Think* think_;
  bearings::Measure* measure_;
};

}  // namespace loam
