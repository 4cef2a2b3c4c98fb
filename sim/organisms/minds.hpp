#pragma once

#include <optional>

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

 private:
  void consult(const Troop& troop, std::uint64_t tick, const Percepts& percepts,
               const Steering& steering) const;

  const std::optional<Controller>& controller_;
  steering::Forage* forage_;
  steering::Flock* flock_;
  brain::Think* think_;
  bearings::Measure* measure_;
};

}  // namespace loam
