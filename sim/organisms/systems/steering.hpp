#pragma once

#include <cstddef>

#include "sim/organisms/senses/percepts.hpp"
#include "sim/organisms/stores/rules.hpp"
#include "sim/settings/kernel_choice.hpp"

// The built-in behaviors of species: a turn and a thrust from what an organism senses.
namespace loam::steering {

struct Selves {
  std::size_t count;
  Reads heading;
  TraitColumns traits;
};

// Each turns from a threat before anything else, if it senses threats.
using Forage = void(double dt, const Selves& selves, const Percepts& percepts, bool senses_threats,
                    Writes turn, Writes thrust);
Forage* forage(KernelChoice choice);

using Flock = void(const FlockSettings& weights, const Selves& selves, const Percepts& percepts,
                   bool senses_threats, Writes turn, Writes thrust);
Flock* flock(KernelChoice choice);

// Foragers who sense nothing drift at half thrust. Their turn is a random walk, which grows with the root of
// time. Movement would limit it in proportion to time, so it goes straight into the heading.
void wander(double dt, Dice dice, std::span<const EntityId> ids, const TraitColumns& traits,
            const Percepts& percepts, bool senses_threats, Writes heading, Writes thrust);

}  // namespace loam::steering
