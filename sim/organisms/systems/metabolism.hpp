#pragma once

#include "sim/organisms/coupling/surroundings.hpp"
#include "sim/organisms/stores/column.hpp"
#include "sim/organisms/stores/event_log.hpp"
#include "sim/organisms/stores/rules.hpp"
#include "sim/settings/kernel_choice.hpp"

// System 6: organisms pay for living, moving, their traits and harm, and grow older.
namespace loam::metabolism {

// What an organism's bill depends on.
struct Upkeep {
  std::size_t count;
  Reads vx, vy;
  TraitColumns traits;
};

// Returns the quanta of energy that they spent.
using Burn = std::uint64_t(const Rules& rules, const Surroundings& around, const Upkeep& upkeep,
                           Writes energy, Writes age);
Burn* burn(KernelChoice choice);

// The verbose events, from each organism's energy before and after the burn.
void record(Ids ids, std::span<const double> before, std::span<const double> after, auto& log) {
  for (std::size_t lane = 0; lane < before.size(); ++lane) {
    log.record({.type = EventType::energy_changed,
                .cause = Cause::metabolism,
                .organism = ids[lane],
                .previous = before[lane],
                .current = after[lane]});
  }
}

}  // namespace loam::metabolism
