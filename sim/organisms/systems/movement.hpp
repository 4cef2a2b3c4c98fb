#pragma once

#include <vector>

#include "sim/organisms/coupling/stride.hpp"
#include "sim/organisms/stores/column.hpp"
#include "sim/organisms/stores/event_log.hpp"
#include "sim/organisms/stores/rules.hpp"
#include "sim/settings/kernel_choice.hpp"

// System 4: organisms turn and move.
namespace loam::movement {

// What movement reads of each organism,
struct Motives {
  Reads turn, thrust;
  Reads speed, turn_rate;
  Reads energy;  // Whether it can afford to dig.
};

// and what it writes.
struct Bodies {
  Writes x, y, vx, vy, heading;
  Writes clearance;  // Each stride may have brought other food nearer.
  std::size_t count;
};

// With terrain, it also lists the cells that they want to dig.
using Move = void(const Rules& rules, const Habitat* habitat, const Motives& motives, const Bodies& bodies,
                  std::vector<Dig>& digs);
Move* move(KernelChoice choice);

// The verbose events.
void record(Ids ids, std::span<const Point> starts, const Positions& ends, auto& log) {
  for (std::size_t lane = 0; lane < starts.size(); ++lane) {
    log.record({.type = EventType::organism_moved,
                .organism = ids[lane],
                .position = ends[lane],
                .from = starts[lane]});
  }
}

}  // namespace loam::movement
